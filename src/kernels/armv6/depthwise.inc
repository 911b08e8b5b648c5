/* ln_depthwise_fn for either type, a pixel at a time, over the including file's add_tap. That adds one tap of a block
 * to its four sums, which is all that the registers hold. */
#include "kernels/body/window_span.h"

enum { BATCH_PIXELS = 32 };

/* Output pixels of one row whose windows are clipped alike. */
typedef struct run {
    const uint8_t *x, *w, *bias;
    size_t pixels, rows, columns;
    size_t x_pixel_step, x_row_step, x_tap_step, w_row_step;
    int32_t zero_point;
} run;

/* Constant `columns` are adjacent ones of a window of three; 0 stands for any. */
LN_INLINE void filter_run(ln_sums *out, const run *r, size_t columns) {
    const int32_t zero_point = r->zero_point;
    const uint8_t *first = r->x;
    for (const ln_sums *end = out + r->pixels; out != end; out++, first += r->x_pixel_step) {
        const uint8_t *x = first, *w = r->w;
        ln_sum sums[LN_LANES];
        LN_UNROLLED_FOR (lane, LN_LANES) sums[lane] = ((const ln_sum *)r->bias)[lane];
        for (size_t left = r->rows; left; left--) {
            LN_UNROLLED_FOR (tap, columns)
                add_tap(sums, x + tap * LN_PIXEL_BYTES, w + tap * LN_DEPTHWISE_WEIGHT_BYTES, zero_point);
            for (size_t tap = 0; !columns && tap < r->columns; tap++)
                add_tap(sums, x + tap * r->x_tap_step, w + tap * LN_DEPTHWISE_WEIGHT_BYTES, zero_point);
            x += r->x_row_step;
            w += columns ? 3 * LN_DEPTHWISE_WEIGHT_BYTES : r->w_row_step;
        }
        LN_UNROLLED_FOR (lane, LN_LANES) ((ln_sum *)out)[lane] = sums[lane];
    }
}

/* Separate functions, so that each has the registers to itself. */
static LN_OUTLINE void filter_three(ln_sums *out, const run *r) { filter_run(out, r, 3); }
static LN_OUTLINE void filter_two(ln_sums *out, const run *r) { filter_run(out, r, 2); }
static LN_OUTLINE void filter_any(ln_sums *out, const run *r) { filter_run(out, r, 0); }

static LN_OUTLINE void finish(uint8_t *y, const ln_sums *sums, size_t pixels, const uint8_t *scales,
                              const ln_epilogue *e) {
    for (; pixels >= LN_QUAD; pixels -= LN_QUAD, sums += LN_QUAD, y += LN_QUAD * LN_PIXEL_BYTES)
        ln_sums_finish(y, sums, LN_QUAD, LN_QUAD * LN_LANES, scales, e);
    for (; pixels; pixels--, sums++, y += LN_PIXEL_BYTES) ln_sums_finish(y, sums, 1, LN_LANES, scales, e);
}

/* How a run differs from the others of its row. */
typedef struct columns {
    void (*filter)(ln_sums *out, const run *r);
    size_t pixels, count, x_offset, w_offset;
} columns;

/* Divides some output columns into runs, and returns their end. */
static columns *find_runs(const ln_window *w, size_t first, size_t pixels, columns *runs) {
    const bool three = w->width == 3 && w->dilation_x == 1;
    columns *end = runs;
    for (size_t column = first; column < first + pixels; column++) {
        const window_span s = clip_window(column * w->stride_x - w->pad_left, w->width, w->dilation_x, w->in_width);
        if (end != runs && s.count == w->width && end[-1].count == w->width)
            end[-1].pixels++;
        else
            *end++ = (columns){three && s.count == 3   ? filter_three
                               : three && s.count == 2 ? filter_two
                                                       : filter_any,
                               1, s.count, s.start * LN_PIXEL_BYTES, s.first * LN_DEPTHWISE_WEIGHT_BYTES};
    }
    return end;
}

static void filter_columns(const ln_depthwise_params *p, const ln_depthwise_job *job, size_t first, size_t pixels) {
    const ln_window *window = &p->window;
    const size_t x_row_bytes = window->in_width * LN_PIXEL_BYTES;
    columns runs[BATCH_PIXELS];
    const columns *end = find_runs(window, first, pixels, runs);
    run r = {.x_pixel_step = window->stride_x * LN_PIXEL_BYTES,
             .x_row_step = window->dilation_y * x_row_bytes,
             .x_tap_step = window->dilation_x * LN_PIXEL_BYTES,
             .w_row_step = window->width * LN_DEPTHWISE_WEIGHT_BYTES,
             .zero_point = prepare_zero_point(p->x_zero_point)};
    for (size_t block = 0; block < job->blocks; block++) {
        r.bias = job->w + block * p->w_block_stride;
        const uint8_t *weights = r.bias + LN_VECTOR_BYTES, *scales = weights + window->height * r.w_row_step;
        const uint8_t *image = job->x + block * p->x_block_stride;
        uint8_t *y = job->y + block * p->y_block_stride + (job->first_row * window->out_width + first) * LN_PIXEL_BYTES;
        for (size_t row = job->first_row; row < job->end_row; row++, y += window->out_width * LN_PIXEL_BYTES) {
            const window_span rows = clip_window(row * window->stride_y - window->pad_top, window->height,
                                                 window->dilation_y, window->in_height);
            const uint8_t *x = image + rows.start * x_row_bytes, *w = weights + rows.first * r.w_row_step;
            ln_sums sums[BATCH_PIXELS], *out = sums;
            r.rows = rows.count;
            for (const columns *c = runs; c != end; out += c++->pixels) {
                r.x = x + c->x_offset, r.w = w + c->w_offset, r.pixels = c->pixels, r.columns = c->count;
                c->filter(out, &r);
            }
            finish(y, sums, pixels, scales, &p->epilogue);
        }
    }
}

void LN_KERNEL(ln_depthwise)(const ln_depthwise_params *p, const ln_depthwise_job *job) {
    for (size_t first = 0; first < p->window.out_width; first += BATCH_PIXELS)
        filter_columns(p, job, first, ln_min(BATCH_PIXELS, p->window.out_width - first));
}
