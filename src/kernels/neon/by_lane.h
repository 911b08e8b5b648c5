/* add_taps, over the including file's multiply(sums, weights, x, lane), which takes one tap from a lane of x. */
#ifndef LN_KERNELS_NEON_BY_LANE_H
#define LN_KERNELS_NEON_BY_LANE_H

#include "kernels/neon/panel.h"

enum { RUN_TAPS = 4 };

/* A vector holds four taps of a pixel, except that in an 8-bit quad it holds one tap of each pixel. */
LN_INLINE void add_tap(ln_sums sums[][TILE_PIXELS], const ln_vi *weights, const ln_vi *x, size_t tap, size_t pixels,
                       size_t blocks) {
    const bool across_pixels = LN_ELEMENT_BYTES == 1 && pixels > 1;
    LN_UNROLLED_FOR (m, pixels)
        LN_UNROLLED_FOR (b, blocks)
            sums[b][m] = multiply(sums[b][m], weights[b], x[across_pixels ? tap : m], across_pixels ? m : tap);
}

LN_INLINE void load_run(ln_vi *x, tile_input *input, size_t pixels) {
    const uint8_t *from = input->x;
    take_vectors(x, &from, pixels);
    input->x = LN_ELEMENT_BYTES == 1 ? from : input->x + input->run_stride;
}

LN_INLINE void add_run(ln_sums sums[][TILE_PIXELS], tile_input *input, const uint8_t **w, size_t pixels,
                       size_t blocks) {
    ln_vi x[LN_QUAD], weights[TILE_BLOCKS];
    load_run(x, input, pixels);
    LN_UNROLLED_FOR (tap, RUN_TAPS) {
        take_weights(weights, w, blocks);
        add_tap(sums, weights, x, tap, pixels, blocks);
    }
}

LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    const size_t turn_runs = blocks > 2 ? 2 : 1, rest = count % RUN_TAPS;
    ln_vi x[LN_QUAD], weights[TILE_BLOCKS];
    for (size_t turns = count / RUN_TAPS / turn_runs; turns; turns--) {
        LN_UNROLLED_FOR (run, turn_runs) add_run(sums, input, &w, pixels, blocks);
        __builtin_prefetch(w + PREFETCH_BYTES);
    }
    if (count % (RUN_TAPS * turn_runs) == 0) return w;
    if (count / RUN_TAPS % turn_runs) add_run(sums, input, &w, pixels, blocks);
    if (!rest) return w;
    const uint8_t *end = input->x + rest * pixels * LN_TAP_BYTES;
    load_run(x, input, pixels);
    input->x = end;
    LN_UNROLLED_FOR (tap, RUN_TAPS - 1) {
        if (tap == rest) break;
        take_weights(weights, &w, blocks);
        add_tap(sums, weights, x, tap, pixels, blocks);
    }
    return w;
}

#endif
