/* add_taps for 8 bits with no dot product. Three instructions do a tap of a block: a multiply of its first pair of
 * bytes, one of its second, and a pairwise add to the sums. That is a third more than 16-bit multiplies can do.
 *
 * Two products of -128 would overflow 16 bits when added, but not when subtracted. So the second pair is gathered as
 * 127 less each byte. A tap's weights are w[pair][lanes][2]. */
#ifndef LN_KERNELS_NEON_BY_PAIRS_H
#define LN_KERNELS_NEON_BY_PAIRS_H

#include "kernels/simd/neon_q8.h"

#include "kernels/neon/panel.h"

#define LN_X_MASK LN_SUBTRACTING_MASK

LN_INLINE void ln_gemm_store_w(uint8_t *to, const ln_vu *words) {
    vst1q_u8(to, (uint8x16_t)vcombine_u16(vmovn_u32(words[0]), vshrn_n_u32(words[0], 16)));
}

/* Two taps' products are under way at once, to hide the latency. */
typedef int16x8_t products[2][TILE_BLOCKS];

LN_INLINE void multiply_taps(products made, const tap_pairs *x, const ln_vi *first_weights, const ln_vi *second_weights,
                             size_t taps, size_t blocks) {
    LN_UNROLLED_FOR (i, taps)
        LN_UNROLLED_FOR (b, blocks) LN_MULTIPLY_FIRST(made[i][b], x[i], (i ? second_weights : first_weights)[b]);
    LN_UNROLLED_FOR (i, taps)
        LN_UNROLLED_FOR (b, blocks) LN_SUBTRACT_SECOND(made[i][b], x[i], (i ? second_weights : first_weights)[b]);
}

LN_INLINE void add_products(ln_sums sums[][TILE_PIXELS], products made, size_t pixel, size_t which, size_t blocks) {
    LN_UNROLLED_FOR (b, blocks) LN_ADD_PAIRS(sums[b][pixel], made[which][b]);
}

/* Each half of a tap adds the products of the half before, while its loads are under way. The loads have a pointer
 * each, since on an in-order core it stalls to move one between vector instructions. */
LN_INLINE const uint8_t *add_quad_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                       size_t blocks) {
    const uint8_t *halves[2] = {input->x, input->x + 2 * LN_TAP_BYTES},
                  *end = w + count * blocks * LN_GEMM_WEIGHT_BYTES;
    products made;
    LN_UNROLLED_FOR (later, 2) {
        while (!later || w != end) {
            ln_vi weights[TILE_BLOCKS];
            load_weights(weights, w, blocks);
            LN_UNROLLED_FOR (half, 2) {
                tap_pairs x[2];
                if (later || half) add_products(sums, made, 2 - 2 * half, 0, blocks);
                load_tap_pairs(x, halves[half], 2);
                if (later || half) add_products(sums, made, 3 - 2 * half, 1, blocks);
                multiply_taps(made, x, weights, weights, 2, blocks);
            }
            __asm__ volatile("" : "+r"(halves[0]), "+r"(halves[1]), "+r"(w));
            LN_UNROLLED_FOR (half, 2) halves[half] += LN_QUAD * LN_TAP_BYTES;
            w += blocks * LN_GEMM_WEIGHT_BYTES;
            if (!later) break;
        }
    }
    LN_UNROLLED_FOR (i, 2) add_products(sums, made, 2 + i, i, blocks);
    input->x = halves[0];
    return w;
}

LN_INLINE void add_pixel_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, const uint8_t **w, size_t taps,
                              size_t blocks) {
    tap_pairs x[2];
    ln_vi weights[2][TILE_BLOCKS];
    products made;
    load_tap_pairs(x, input->x, taps);
    input->x += taps * LN_TAP_BYTES;
    LN_UNROLLED_FOR (i, taps) take_weights(weights[i], w, blocks);
    multiply_taps(made, x, weights[0], weights[taps - 1], taps, blocks);
    LN_UNROLLED_FOR (i, taps) add_products(sums, made, 0, i, blocks);
}

LN_INLINE size_t start_sums(ln_sums sums[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                            const uint8_t *w, size_t pixels, size_t blocks) {
    (void)input, (void)count, (void)w;
    load_bias(sums, bias, pixels, blocks);
    return 0;
}

LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    if (pixels > 1) return add_quad_taps(sums, input, count, w, blocks);
    for (size_t turns = count / 4; turns; turns--) {
        __builtin_prefetch(w + PREFETCH_BYTES);
        LN_UNROLLED_FOR (half, 2) add_pixel_taps(sums, input, &w, 2, blocks);
    }
    for (size_t rest = count % 4; rest; rest--) add_pixel_taps(sums, input, &w, 1, blocks);
    return w;
}

#endif
