/* 8-bit depthwise layers that go down strips of a few output columns, along which the image's left and right borders
 * are the same masks. A row of the strip's input is a few vectors, which start at every second column.
 *
 * The including file has defined strip_mask and strip_weights, and defines the functions declared here. */
#ifndef LN_KERNELS_BODY_DEPTHWISE_STRIPS_H
#define LN_KERNELS_BODY_DEPTHWISE_STRIPS_H

enum { MAX_STRIP_PIXELS = 8, MAX_STRIP_VECTORS = MAX_STRIP_PIXELS + LN_QUADS_MAX_WIDTH / 2 };

/* Constants that select a variant. `parts` is that of the 3x3 kernel, and 0 selects the one for any window. */
typedef struct variant {
    size_t pixels, stride, parts;
} variant;

typedef struct strip {
    const uint8_t *x; /* its first input column in the first row, which may lie in the slack */
    size_t stored;    /* its pixels that are within the output's width */
    strip_mask inside[MAX_STRIP_VECTORS];
} strip;

/* The vectors that one row of weights meets across a strip. */
LN_INLINE size_t row_vectors(variant v);
/* For the vector that starts at a column, which may be negative. */
LN_INLINE strip_mask inside_mask(size_t left, size_t width);
/* Whatever is outside the image counts as the zero point. */
LN_INLINE ln_vi load_outside(const ln_depthwise_params *p);
LN_INLINE ln_vi load_inside(const ln_depthwise_params *p, const uint8_t *x, size_t vector, strip_mask inside,
                            variant v);
/* One row of a 3x3 window is up to three vectors. It returns the next row's place. */
LN_INLINE const uint8_t *load_row_weights(strip_weights *weights, const uint8_t *packed);
LN_INLINE void add_row(ln_vi *sums, const ln_vi *vectors, const strip_weights *weights, variant v);
/* The work on one strip of one block. */
LN_INLINE void filter_strip(const ln_depthwise_params *p, const ln_depthwise_job *job, const strip *s,
                            const uint8_t *packed, uint8_t *y, variant v);

LN_INLINE void load_row(ln_vi *vectors, const ln_depthwise_params *p, const strip *s, size_t row, size_t first,
                        variant v) {
    if (__builtin_expect(row >= p->window.in_height, 0)) {
        LN_UNROLLED_FOR (i, row_vectors(v)) vectors[i] = load_outside(p);
        return;
    }
    const uint8_t *x = s->x + (row * p->window.in_width + 2 * first) * LN_PIXEL_BYTES;
    LN_UNROLLED_FOR (i, row_vectors(v)) vectors[i] = load_inside(p, x, i, s->inside[first + i], v);
}

LN_INLINE void finish_row(const ln_depthwise_params *p, const strip *s, const ln_vi *sums, const uint8_t *scales,
                          uint8_t *y, variant v) {
    if (v.pixels > 4) ln_sums_finish(y, sums, 4, 4 * LN_LANES, scales, &p->epilogue);
    const size_t done = v.pixels > 4 ? 4 : 0;
    ln_sums_finish(y + done * LN_PIXEL_BYTES, sums + done, v.pixels - done, (s->stored - done) * LN_LANES, scales,
                   &p->epilogue);
}

enum { ROWS = 3, MAX_PARTS = 2 };

/* What a 3x3 window keeps in registers down a strip, so that each row's vectors are built once. */
typedef struct descent {
    ln_vi bias, vectors[ROWS][5], scales[LN_SCALE_BYTES / LN_VECTOR_BYTES];
    strip_weights weights[MAX_PARTS * ROWS][3];
    size_t in_row;
    uint8_t *y;
} descent;

/* One output row. The phase says how far the rows have come round in `vectors`. */
LN_INLINE void descend(const ln_depthwise_params *p, const strip *s, descent *d, size_t phase, variant v) {
    ln_vi sums[4];
    LN_UNROLLED_FOR (m, v.pixels) sums[m] = d->bias;
    LN_UNROLLED_FOR (r, ROWS) {
        ln_vi *row = d->vectors[(phase * v.stride + r) % ROWS];
        if (r >= ROWS - v.stride) load_row(row, p, s, d->in_row++, 0, v);
        LN_UNROLLED_FOR (part, v.parts) add_row(sums, row, d->weights[part * ROWS + r], v);
    }
    finish_row(p, s, sums, (const uint8_t *)d->scales, d->y, v);
    d->y += p->window.out_width * LN_PIXEL_BYTES;
}

LN_INLINE void strip_3x3(const ln_depthwise_params *p, const ln_depthwise_job *job, const strip *s,
                         const uint8_t *packed, uint8_t *y, variant v) {
    descent d;
    d.bias = ln_vi_load(packed);
    packed += LN_VECTOR_BYTES;
    LN_UNROLLED_FOR (i, v.parts * ROWS) packed = load_row_weights(d.weights[i], packed);
    LN_UNROLLED_FOR (i, LN_SCALE_BYTES / LN_VECTOR_BYTES) d.scales[i] = ln_vi_load(packed + i * LN_VECTOR_BYTES);
    d.in_row = job->first_row * v.stride - p->window.pad_top;
    d.y = y + job->first_row * p->window.out_width * LN_PIXEL_BYTES;
    LN_UNROLLED_FOR (r, ROWS - v.stride) load_row(d.vectors[r], p, s, d.in_row++, 0, v);
    /* In three phases the rows come round to the registers that they began in. The phases are no LN_UNROLLED_FOR, whose
     * request gcc would apply to this loop. */
    for (const size_t end = d.in_row + (job->end_row - job->first_row) * v.stride; d.in_row != end;) {
        descend(p, s, &d, 0, v);
        if (d.in_row == end) return;
        descend(p, s, &d, 1, v);
        if (d.in_row == end) return;
        descend(p, s, &d, 2, v);
    }
}

LN_INLINE void strip_of_each_block(const ln_depthwise_params *p, const ln_depthwise_job *job, size_t column,
                                   size_t stored, variant v) {
    const size_t left = column * v.stride - p->window.pad_left;
    const size_t vectors = row_vectors(v) + (v.parts ? 0 : 2 * (ln_quad_groups(&p->window) - 1));
    strip s;
    s.stored = stored;
    for (size_t i = 0; i < vectors; i++) s.inside[i] = inside_mask(left + 2 * i, p->window.in_width);
    for (size_t block = 0; block < job->blocks; block++) {
        s.x = job->x + block * p->x_block_stride + (ptrdiff_t)(left * LN_PIXEL_BYTES);
        filter_strip(p, job, &s, job->w + block * p->w_block_stride,
                     job->y + block * p->y_block_stride + column * LN_PIXEL_BYTES, v);
    }
}

/* Takes copies, which stores to y cannot change. The 3x3 kernel has a strip of every width. */
LN_INLINE void each_strip(ln_depthwise_params p, ln_depthwise_job job, variant v) {
    if (!LN_FIXED_SCALES) p.epilogue.wide = false;
    const size_t width = p.window.out_width, half = v.pixels / 2;
    size_t column = 0;
    if (v.parts) {
        for (; column + v.pixels <= width; column += v.pixels) strip_of_each_block(&p, &job, column, v.pixels, v);
        if (v.pixels > 3 && width - column == 3)
            strip_of_each_block(&p, &job, column, 3, (variant){3, v.stride, v.parts});
        if (v.pixels > 2 && width - column == 2)
            strip_of_each_block(&p, &job, column, 2, (variant){2, v.stride, v.parts});
        if (width - column == 1) strip_of_each_block(&p, &job, column, 1, (variant){1, v.stride, v.parts});
        return;
    }
    for (; column + half < width; column += v.pixels)
        strip_of_each_block(&p, &job, column, ln_min(v.pixels, width - column), v);
    if (column < width) strip_of_each_block(&p, &job, column, width - column, (variant){half, v.stride, 0});
}

/* Separate functions, so that each has the registers to itself. */
#define STRIP_VARIANT(name, pixels, stride, parts)                                                                     \
    static LN_OUTLINE void name(const ln_depthwise_params *p, const ln_depthwise_job *job) {                           \
        each_strip(*p, *job, (variant){pixels, stride, parts});                                                        \
    }

#endif
