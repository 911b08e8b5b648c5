/* add_taps by `smmla`, which multiplies two taps of two pixels by those of two channels. So a block's weights for a
 * pair of taps are two vectors, and within add_taps its sums are four 2x2 matrices. */
#ifndef LN_KERNELS_NEONI8MM_MATRICES_H
#define LN_KERNELS_NEONI8MM_MATRICES_H

#include "kernels/simd/neon_q8.h"

#include "kernels/neon/panel.h"

#define LN_X_MASK LN_SIGNED_MASK

LN_INLINE void ln_gemm_store_w(uint8_t *to, const ln_vu *words) {
    const uint32x4x2_t taps = {{words[0], words[1]}};
    vst2q_u32((uint32_t *)to, taps);
}

/* Between two pixels' sums, and their matrices for the first and the second two channels. */
LN_INLINE void exchange_halves(ln_sums *pair) {
    const int64x2_t a = (int64x2_t)pair[0], b = (int64x2_t)pair[1];
    pair[0] = (ln_sums)vzip1q_s64(a, b);
    pair[1] = (ln_sums)vzip2q_s64(a, b);
}

/* A block's first vector is folded into the low bits, and its second into the high ones. */
LN_INLINE void take_matrices(ln_vi *v, const uint8_t **w, size_t vectors) {
    if (!LN_WEIGHT_SHIFT) {
        take_vectors(v, w, vectors);
        return;
    }
    LN_UNROLLED_FOR (b, vectors / 2) {
        const uint8x16_t folded = vld1q_u8(*w + b * LN_VECTOR_BYTES);
        v[2 * b] = (ln_vi)(folded << 4);
        v[2 * b + 1] = (ln_vi)(folded & 0xf0);
    }
    *w += vectors / 2 * LN_VECTOR_BYTES;
}

/* `rows` has two taps of each two pixels. */
LN_INLINE void add_tap_pair(ln_sums sums[][TILE_PIXELS], const ln_vi *rows, const uint8_t **w, size_t pairs,
                            size_t blocks) {
    LN_UNROLLED_FOR (group, (blocks + 1) / 2) {
        const size_t vectors = 2 * ln_min(2, blocks - 2 * group);
        ln_vi weights[4];
        take_matrices(weights, w, vectors);
        LN_UNROLLED_FOR (i, vectors)
            LN_UNROLLED_FOR (pair, pairs)
                __asm__ volatile("smmla %0.4s, %1.16b, %2.16b"
                                 : "+w"(sums[2 * group + i / 2][2 * pair + i % 2])
                                 : "w"(rows[pair]), "w"(weights[i]));
    }
}

/* A lone pixel's second row is of no use, but costs nothing. */
LN_INLINE void add_tap_pairs(ln_sums sums[][TILE_PIXELS], tile_input *input, const uint8_t **w, size_t count,
                             size_t pixels, size_t blocks) {
    ln_vi x[4];
    load_vectors(x, input->x, pixels == 1 ? 1 : 2 * count);
    input->x += count * pixels * 2 * LN_TAP_BYTES;
    LN_UNROLLED_FOR (i, count) {
        ln_vi rows[2];
        if (pixels == 1) {
            rows[0] = x[0];
            if (i) rows[0] = vextq_s32(x[0], x[0], 2);
        } else {
            rows[0] = vzip1q_s32(x[2 * i], x[2 * i + 1]);
            rows[1] = vzip2q_s32(x[2 * i], x[2 * i + 1]);
        }
        add_tap_pair(sums, rows, w, (pixels + 1) / 2, blocks);
    }
}

LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    LN_UNROLLED_FOR (b, blocks) {
        if (pixels == 1) sums[b][1] = sums[b][0];
        LN_UNROLLED_FOR (pair, (pixels + 1) / 2) exchange_halves(&sums[b][2 * pair]);
    }
    for (size_t turns = count / 4; turns; turns--) {
        add_tap_pairs(sums, input, &w, 2, pixels, blocks);
        __builtin_prefetch(w + PREFETCH_BYTES);
    }
    if (count % 4) add_tap_pairs(sums, input, &w, 1, pixels, blocks);
    LN_UNROLLED_FOR (b, blocks)
        LN_UNROLLED_FOR (pair, (pixels + 1) / 2) exchange_halves(&sums[b][2 * pair]);
    return w;
}

#endif
