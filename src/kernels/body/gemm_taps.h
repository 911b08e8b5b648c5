/* How a gemm reads its input through the table of taps. gemm_quads.h has the same interface. */
#ifndef LN_KERNELS_BODY_GEMM_TAPS_H
#define LN_KERNELS_BODY_GEMM_TAPS_H

#include "kernels/body/gemm_geometry.h"
#include "kernels/body/pixel_cursor.h"

enum { GEMV_TAPS = 4, PREFETCH_BYTES = 2048 };

/* What a tile has yet to multiply, and those of its pixels that are there. */
typedef struct tile_input {
    const uint8_t *starts[TILE_PIXELS];
    const uint32_t *tap;
    size_t pixels;
} tile_input;

LN_INLINE void take_tile(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, size_t pixels,
                         tile_input *input) {
    take_pixels(p, at, pixels, input->starts);
    input->tap = job->taps;
    input->pixels = pixels;
}

/* Sets the sums to a row of biases. A set may also add some of the `count` taps, whose weights are
 * at `w`, and returns how many. */
LN_INLINE size_t start_sums(ln_sums sums[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                            const uint8_t *w, size_t pixels, size_t blocks) {
    (void)input, (void)count, (void)w;
    LN_UNROLLED_FOR (b, blocks)
        LN_UNROLLED_FOR (m, pixels) sums[b][m] = (ln_sums)ln_vi_load(bias + b * LN_VECTOR_BYTES);
    return 0;
}

LN_INLINE const uint8_t *add_taps_tile(ln_sums sums[][TILE_PIXELS], const uint8_t *const *starts, const uint32_t *tap,
                                       const uint32_t *end, const uint8_t *w, size_t pixels, size_t blocks) {
    do {
        const size_t offset = *tap;
        ln_sums weights[TILE_BLOCKS];
        LN_UNROLLED_FOR (b, blocks) weights[b] = ln_gemm_load_w(w + b * LN_GEMM_WEIGHT_BYTES);
        /* One block is bound by its loads already. */
        if (blocks > 1)
            LN_UNROLLED_FOR (line, (blocks * LN_GEMM_WEIGHT_BYTES + 63) / 64)
                __builtin_prefetch(w + PREFETCH_BYTES + 64 * line);
        w += blocks * LN_GEMM_WEIGHT_BYTES;
        LN_UNROLLED_FOR (m, pixels) {
            const ln_sums x = ln_gemm_load_x(starts[m] + offset);
            LN_UNROLLED_FOR (b, blocks) sums[b][m] = ln_gemm_muladd(sums[b][m], x, weights[b]);
        }
    } while (++tap != end);
    return w;
}

/* The same for one pixel, whose taps are dealt to several chains of sums to hide the multiply's latency. */
LN_INLINE const uint8_t *add_taps_gemv(ln_sums sums[][TILE_PIXELS], const uint8_t *start, const uint32_t *tap,
                                       const uint32_t *end, const uint8_t *w, size_t blocks) {
    const size_t chains = blocks > 2 ? 2 : 4;
    LN_UNROLLED_FOR (b, blocks)
        LN_UNROLLED_FOR (chain, chains - 1) sums[b][chain + 1] = (ln_sums){0};
    for (; end - tap >= GEMV_TAPS; tap += GEMV_TAPS) {
        LN_UNROLLED_FOR (i, GEMV_TAPS) {
            const ln_sums x = ln_gemm_load_x(start + tap[i]);
            LN_UNROLLED_FOR (b, blocks)
                sums[b][i % chains] =
                    ln_gemm_muladd(sums[b][i % chains], x, ln_gemm_load_w(w + b * LN_GEMM_WEIGHT_BYTES));
            w += blocks * LN_GEMM_WEIGHT_BYTES;
        }
    }
    LN_UNROLLED_FOR (b, blocks) {
        sums[b][0] = ln_sums_add(sums[b][0], sums[b][1]);
        if (chains > 2) sums[b][0] = ln_sums_add(sums[b][0], ln_sums_add(sums[b][2], sums[b][3]));
    }
    return tap == end ? w : add_taps_tile(sums, &start, tap, end, w, 1, blocks);
}

/* Adds the next `count` taps to sums[block][pixel], and returns the end of their weights. */
LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    const uint32_t *tap = input->tap;
    input->tap += count;
    return pixels == 1 ? add_taps_gemv(sums, input->starts[0], tap, input->tap, w, blocks)
                       : add_taps_tile(sums, input->starts, tap, input->tap, w, pixels, blocks);
}

/* Each gemm has its own. */
LN_INLINE void gemm_tile(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, size_t pixels,
                         size_t blocks);

LN_INLINE void gemm_panel(const ln_gemm_params *p, const ln_gemm_job *job, size_t tile_pixels, size_t blocks) {
    pixel_cursor at = first_pixel(p, job);
    while (job->pixels - at.index >= tile_pixels) gemm_tile(p, job, &at, tile_pixels, blocks);
    if (tile_pixels > 4 && job->pixels - at.index >= 4) gemm_tile(p, job, &at, 4, blocks);
    if (tile_pixels > 2 && job->pixels - at.index >= 2) gemm_tile(p, job, &at, 2, blocks);
    if (tile_pixels > 1 && job->pixels - at.index >= 1) gemm_tile(p, job, &at, 1, blocks);
}

#endif
