/* ln_depthwise_fn, for either type. A strip of output pixels in one row keeps its sums in registers. */
#include "kernels/body/window_span.h"

enum { MAX_STRIP = 8, MAX_UNROLLED_WIDTH = 5 };

/* Constants that select a variant; a `width` of 0 stands for any geometry. */
typedef struct row_variant {
    size_t width, stride;
} row_variant;

/* One output row of one block. */
typedef struct output_row {
    const uint8_t *x, *w; /* the first window row that is inside the image, and its weights */
    size_t window_rows;   /* that are inside */
    const uint8_t *bias, *scales;
    uint8_t *y;
} output_row;

/* The taps of one window row, of any geometry. `x` is at the strip's first input column, `left`, which may be negative.
 */
LN_INLINE void add_window_row(ln_sums *sums, const ln_depthwise_params *p, const uint8_t *x, const uint8_t *w,
                              size_t left, size_t pixels) {
    const ln_window *window = &p->window;
    const size_t stride = window->stride_x;
    for (size_t tap = 0; tap < window->width;
         tap++, left += window->dilation_x, x += window->dilation_x * LN_PIXEL_BYTES) {
        const ln_depthwise_w weights = ln_depthwise_load_w(w + tap * LN_DEPTHWISE_WEIGHT_BYTES);
        if (stride == 1 && left < window->in_width && left + pixels <= window->in_width) {
            LN_OPAQUE(x);
            LN_UNROLLED_FOR (m, pixels)
                sums[m] = ln_depthwise_muladd(sums[m], ln_depthwise_load_x(x, m, p->x_zero_point), weights);
            continue;
        }
        const uint8_t *pixel = x;
        size_t column = left;
        LN_UNROLLED_FOR (m, pixels) {
            LN_OPAQUE(pixel);
            LN_OPAQUE(column);
            if (__builtin_expect(column < window->in_width, 1))
                sums[m] = ln_depthwise_muladd(sums[m], ln_depthwise_load_x(pixel, 0, p->x_zero_point), weights);
            pixel += stride * LN_PIXEL_BYTES;
            column += stride;
        }
    }
}

/* The same with no dilation and at most half a window of padding. Each input is loaded once. */
LN_INLINE void add_unrolled_row(ln_sums *sums, const ln_depthwise_params *p, const uint8_t *x, const uint8_t *w,
                                size_t left, size_t pixels, row_variant v) {
    const size_t columns = (pixels - 1) * v.stride + v.width;
    ln_depthwise_w weights[MAX_UNROLLED_WIDTH];
    LN_UNROLLED_FOR (tap, v.width) weights[tap] = ln_depthwise_load_w(w + tap * LN_DEPTHWISE_WEIGHT_BYTES);
    LN_UNROLLED_FOR (i, columns) {
        if ((i < v.width / 2 || i >= columns - v.width / 2) && left + i >= p->window.in_width) continue;
        const ln_depthwise_x pixel = ln_depthwise_load_x(x, i, p->x_zero_point);
        LN_UNROLLED_FOR (tap, v.width) { /* not over the pixels, which gcc 12 miscompiles at -O1 */
            const size_t m = (i - tap) / v.stride;
            if (i >= tap && (i - tap) % v.stride == 0 && m < pixels)
                sums[m] = ln_depthwise_muladd(sums[m], pixel, weights[tap]);
        }
    }
}

LN_INLINE void depthwise_strip(const ln_depthwise_params *p, output_row r, size_t column, size_t pixels,
                               row_variant v) {
    const ln_window *window = &p->window;
    LN_OPAQUE(column);
    const size_t left = column * (v.width ? v.stride : window->stride_x) - window->pad_left;
    const size_t x_row_step = (size_t)window->dilation_y * window->in_width * LN_PIXEL_BYTES;
    const size_t w_row_step = (v.width ? v.width : window->width) * LN_DEPTHWISE_WEIGHT_BYTES;
    r.x += (ptrdiff_t)(left * LN_PIXEL_BYTES);
    r.y += column * LN_PIXEL_BYTES;
    ln_sums sums[MAX_STRIP];
    LN_UNROLLED_FOR (m, MAX_STRIP) sums[m] = (ln_sums)ln_vi_load(r.bias);
    for (; r.window_rows; r.window_rows--, r.x += x_row_step, r.w += w_row_step) {
        LN_OPAQUE(r.x);
        if (v.width)
            add_unrolled_row(sums, p, r.x, r.w, left, pixels, v);
        else
            add_window_row(sums, p, r.x, r.w, left, pixels);
    }
    LN_OPAQUE(r.y);
    LN_UNROLLED_FOR (quad, (pixels + 3) / 4) {
        const size_t vectors = ln_min(4, pixels - 4 * quad);
        ln_sums_finish(r.y + 4 * quad * LN_PIXEL_BYTES, sums + 4 * quad, vectors, vectors * LN_LANES, r.scales,
                       &p->epilogue);
    }
}

/* The commonest window has a strip of every length; the others make up their rows from powers of two. */
LN_INLINE void depthwise_row(const ln_depthwise_params *p, output_row r, row_variant v) {
    const size_t width = p->window.out_width, rest = width % MAX_STRIP;
    size_t column = 0;
    for (; column < width - rest; column += MAX_STRIP) depthwise_strip(p, r, column, MAX_STRIP, v);
    if (v.width == 3) {
        LN_UNROLLED_FOR (shorter, MAX_STRIP - 1)
            if (rest == shorter + 1) depthwise_strip(p, r, column, shorter + 1, v);
    } else {
        LN_UNROLLED_FOR (halvings, 3) {
            const size_t pixels = MAX_STRIP / 2 >> halvings;
            if (rest & pixels) depthwise_strip(p, r, column, pixels, v);
            column += rest & pixels;
        }
    }
}

/* Takes copies, which stores to y cannot change. */
LN_INLINE void depthwise_blocks(ln_depthwise_params p, ln_depthwise_job job, row_variant v) {
    const ln_window *window = &p.window;
    const size_t w_row_bytes = window->width * LN_DEPTHWISE_WEIGHT_BYTES;
    if (v.width && !LN_FIXED_SCALES) p.epilogue.wide = false;
    for (; job.blocks; job.blocks--, job.x += p.x_block_stride, job.w += p.w_block_stride, job.y += p.y_block_stride) {
        for (size_t row = job.first_row; row < job.end_row; row++) {
            const window_span rows = clip_window(row * window->stride_y - window->pad_top, window->height,
                                                 window->dilation_y, window->in_height);
            depthwise_row(&p,
                          (output_row){.x = job.x + rows.start * window->in_width * LN_PIXEL_BYTES,
                                       .w = job.w + LN_VECTOR_BYTES + rows.first * w_row_bytes,
                                       .window_rows = rows.count,
                                       .bias = job.w,
                                       .scales = job.w + LN_VECTOR_BYTES + window->height * w_row_bytes,
                                       .y = job.y + row * window->out_width * LN_PIXEL_BYTES},
                          v);
        }
    }
}

/* Separate functions, so that each has the registers to itself. */
#define DEPTHWISE_VARIANT(name, width, stride)                                                                         \
    static LN_OUTLINE void name(const ln_depthwise_params *p, const ln_depthwise_job *job) {                           \
        depthwise_blocks(*p, *job, (row_variant){width, stride});                                                      \
    }
DEPTHWISE_VARIANT(depthwise_any, 0, 0)
DEPTHWISE_VARIANT(depthwise_3, 3, 1)
DEPTHWISE_VARIANT(depthwise_3_strided, 3, 2)
DEPTHWISE_VARIANT(depthwise_5, 5, 1)
DEPTHWISE_VARIANT(depthwise_5_strided, 5, 2)

void LN_KERNEL(ln_depthwise)(const ln_depthwise_params *p, const ln_depthwise_job *job) {
    const ln_window *w = &p->window;
    const size_t reach = (size_t)(w->out_width - 1) * w->stride_x + w->width, margin = w->width / 2;
    const bool regular = w->dilation_x == 1 && w->stride_x <= 2 && w->pad_left <= margin &&
                         reach <= w->pad_left + w->in_width + margin && (LN_FIXED_SCALES || !p->epilogue.wide);
    const unsigned saved = ln_sums_begin();
    if (regular && w->width == 3)
        (w->stride_x == 1 ? depthwise_3 : depthwise_3_strided)(p, job);
    else if (regular && w->width == 5)
        (w->stride_x == 1 ? depthwise_5 : depthwise_5_strided)(p, job);
    else
        depthwise_any(p, job);
    ln_sums_end(saved);
}
