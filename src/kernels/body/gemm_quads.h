/* How a gemm reads gathered input. gemm_taps.h documents the interface; the set defines add_taps. */
#ifndef LN_KERNELS_BODY_GEMM_QUADS_H
#define LN_KERNELS_BODY_GEMM_QUADS_H

#include "kernels/body/gemm_geometry.h"
#include "kernels/body/pixel_cursor.h"

typedef struct tile_input {
    const uint8_t *x;
    size_t run_stride, pixels;
} tile_input;

LN_INLINE void take_tile(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, size_t pixels,
                         tile_input *input) {
    *input = (tile_input){at->start, p->run_stride, pixels == 1 ? 1 : ln_min(LN_QUAD, job->pixels - at->index)};
    at->start += p->quad_stride;
    at->index += pixels;
}

LN_INLINE void gemm_tile(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, size_t pixels,
                         size_t blocks);

/* The last quad may be partly there. */
LN_INLINE void gemm_panel(const ln_gemm_params *p, const ln_gemm_job *job, size_t tile_pixels, size_t blocks) {
    pixel_cursor at = first_pixel(p, job);
    do gemm_tile(p, job, &at, tile_pixels, blocks);
    while (at.index < job->pixels);
}

#endif
