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

/* Makes the products of `count` taps of x from `first`, which all meet the same weights. */
LN_INLINE void multiply_taps(products made, const tap_pairs *x, const ln_vi *weights, size_t first, size_t count,
                             size_t blocks) {
    LN_UNROLLED_FOR (i, count)
        LN_UNROLLED_FOR (b, blocks) LN_MULTIPLY_FIRST(made[first + i][b], x[first + i], weights[b]);
    LN_UNROLLED_FOR (i, count)
        LN_UNROLLED_FOR (b, blocks) LN_SUBTRACT_SECOND(made[first + i][b], x[first + i], weights[b]);
}

LN_INLINE void add_products(ln_sums sums[][TILE_PIXELS], products made, size_t pixel, size_t which, size_t blocks) {
    LN_UNROLLED_FOR (b, blocks) LN_ADD_PAIRS(sums[b][pixel], made[which][b]);
}

/* Each half of a tap adds the products of the half before, if there is one, while its loads are under way. */
LN_INLINE void add_quad_tap(ln_sums sums[][TILE_PIXELS], products made, const uint8_t *const *halves, const uint8_t *w,
                            bool is_first, size_t blocks) {
    ln_vi weights[TILE_BLOCKS];
    load_weights(weights, w, blocks);
    LN_UNROLLED_FOR (half, 2) {
        tap_pairs x[2];
        if (half || !is_first) add_products(sums, made, 2 - 2 * half, 0, blocks);
        load_tap_pairs(x, halves[half], 2);
        if (half || !is_first) add_products(sums, made, 3 - 2 * half, 1, blocks);
        multiply_taps(made, x, weights, 0, 2, blocks);
    }
}

/* The loads have a pointer each, since an in-order core stalls to move one between vector instructions. */
LN_INLINE const uint8_t *add_quad_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                       size_t blocks) {
    const size_t tap_bytes = blocks * LN_GEMM_WEIGHT_BYTES;
    const uint8_t *halves[2] = {input->x, input->x + LN_VECTOR_BYTES / 2}, *end = w + count * tap_bytes;
    products made;
    add_quad_tap(sums, made, halves, w, true, blocks);
    for (;;) {
        __asm__ volatile("" : "+r"(halves[0]), "+r"(halves[1]), "+r"(w));
        LN_UNROLLED_FOR (half, 2) halves[half] += LN_VECTOR_BYTES;
        w += tap_bytes;
        if (w == end) break;
        add_quad_tap(sums, made, halves, w, false, blocks);
    }
    LN_UNROLLED_FOR (i, 2) add_products(sums, made, 2 + i, i, blocks);
    input->x = halves[0];
    return w;
}

LN_INLINE void add_pixel_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, const uint8_t **w, size_t taps,
                              size_t blocks) {
    tap_pairs x[2];
    ln_vi weights[TILE_BLOCKS];
    products made;
    load_tap_pairs(x, input->x, taps);
    input->x += taps * LN_TAP_BYTES;
    LN_UNROLLED_FOR (i, taps) {
        take_weights(weights, w, blocks);
        multiply_taps(made, x, weights, i, 1, blocks);
    }
    LN_UNROLLED_FOR (i, taps) add_products(sums, made, 0, i, blocks);
}

LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    if (pixels > 1) return count ? add_quad_taps(sums, input, count, w, blocks) : w;
    for (size_t turns = count / 4; turns; turns--) {
        LN_UNROLLED_FOR (half, 2) add_pixel_taps(sums, input, &w, 2, blocks);
        __builtin_prefetch(w + PREFETCH_BYTES);
    }
    for (size_t rest = count % 4; rest; rest--) add_pixel_taps(sums, input, &w, 1, blocks);
    return w;
}

#endif
