/* Where the pixels of a gemm's job start in its input. */
#ifndef LN_KERNELS_BODY_PIXEL_CURSOR_H
#define LN_KERNELS_BODY_PIXEL_CURSOR_H

/* Walks the output pixels in order. */
typedef struct pixel_cursor {
    const uint8_t *start;
    size_t left_in_row, index;
} pixel_cursor;

LN_INLINE pixel_cursor first_pixel(const ln_gemm_params *p, const ln_gemm_job *job) {
    return (pixel_cursor){job->x + job->column * p->x_pixel_stride, p->row_pixels - job->column, 0};
}

/* Those left in the next pixel's row. */
LN_INLINE size_t pixels_in_row(const ln_gemm_params *p, const pixel_cursor *at) {
    return at->left_in_row ? at->left_in_row : p->row_pixels;
}

/* Takes pixels that lie in one row, and gives the first. */
LN_INLINE const uint8_t *take_within_row(const ln_gemm_params *p, pixel_cursor *at, size_t pixels) {
    if (!at->left_in_row) {
        at->start += (ptrdiff_t)p->x_row_stride - (ptrdiff_t)((size_t)p->row_pixels * p->x_pixel_stride);
        at->left_in_row = p->row_pixels;
    }
    const uint8_t *first = at->start;
    at->start += pixels * p->x_pixel_stride;
    at->left_in_row -= pixels;
    at->index += pixels;
    return first;
}

LN_INLINE void take_pixels(const ln_gemm_params *p, pixel_cursor *at, size_t pixels, const uint8_t **starts) {
    if (__builtin_expect(at->left_in_row >= pixels, 1)) {
        const uint8_t *first = take_within_row(p, at, pixels);
        LN_UNROLLED_FOR (m, pixels) starts[m] = first + m * p->x_pixel_stride;
    } else {
        LN_UNROLLED_FOR (m, pixels) starts[m] = take_within_row(p, at, 1);
    }
}

/* For sets that gather. Pixels past the job's last repeat it. */
LN_INLINE void take_quad(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, const uint8_t **starts) {
    if (job->pixels - at->index >= LN_QUAD) {
        take_pixels(p, at, LN_QUAD, starts);
        return;
    }
    take_pixels(p, at, 1, starts);
    LN_UNROLLED_FOR (m, LN_QUAD - 1) {
        starts[m + 1] = starts[m];
        if (at->index < job->pixels) take_pixels(p, at, 1, starts + m + 1);
    }
}

#endif
