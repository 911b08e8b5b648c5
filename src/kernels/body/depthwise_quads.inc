/* ln_depthwise_quads_fn, over the including file's loads and its dot_quads(sums, x, weights).
 *
 * A "quad" is four adjacent pixels of a block, transposed so that each lane holds one channel's four bytes. Three taps
 * of a window row are then one dot product with the weights (w0, w1, w2, 0), and at stride 1 the next pixel uses the
 * same quad with (0, w0, w1, w2). */

LN_INLINE size_t row_vectors(variant v) { return (v.pixels - 1) * v.stride / 2 + 1; }

/* For even and for odd columns. */
LN_INLINE const uint8_t *load_row_weights(ln_vi *weights, const uint8_t *packed) {
    weights[0] = ln_vi_load(packed);
    weights[1] = (ln_vi)((ln_vu)weights[0] << 8);
    return packed + LN_VECTOR_BYTES;
}

LN_INLINE void add_row(ln_vi *sums, const ln_vi *quads, const ln_vi *weights, variant v) {
    LN_UNROLLED_FOR (m, v.pixels) sums[m] = dot_quads(sums[m], quads[m * v.stride / 2], weights[m * v.stride % 2]);
}

LN_INLINE void strip_any(const ln_depthwise_params *p, const ln_depthwise_job *job, const strip *s,
                         const uint8_t *packed, uint8_t *y, variant v) {
    const ln_window *window = &p->window;
    for (size_t row = job->first_row; row < job->end_row; row++) {
        const uint8_t *w = packed + LN_VECTOR_BYTES;
        ln_vi sums[MAX_STRIP_PIXELS], quads[MAX_STRIP_PIXELS];
        LN_UNROLLED_FOR (m, v.pixels) sums[m] = ln_vi_load(packed);
        for (size_t part = 0; part < p->weight_parts; part++) {
            size_t in_row = row * window->stride_y - window->pad_top;
            for (size_t tap = 0; tap < window->height; tap++, in_row += window->dilation_y) {
                ln_vu before = {0};
                for (size_t group = 0; group < ln_quad_groups(window); group++, w += LN_VECTOR_BYTES) {
                    const ln_vu even = (ln_vu)ln_vi_load(w);
                    load_row(quads, p, s, in_row, 2 * group, v);
                    add_row(sums, quads, (ln_vi[2]){(ln_vi)even, (ln_vi)(even << 8 | before >> 24)}, v);
                    before = even;
                }
            }
        }
        finish_row(p, s, sums, w, y + row * window->out_width * LN_PIXEL_BYTES, v);
    }
}

LN_INLINE void filter_strip(const ln_depthwise_params *p, const ln_depthwise_job *job, const strip *s,
                            const uint8_t *packed, uint8_t *y, variant v) {
    if (v.parts)
        strip_3x3(p, job, s, packed, y, v);
    else
        strip_any(p, job, s, packed, y, v);
}

STRIP_VARIANT(any_window, 8, 1, 0)
STRIP_VARIANT(any_window_strided, 8, 2, 0)
STRIP_VARIANT(one_part, 4, 1, 1)
STRIP_VARIANT(one_part_strided, 4, 2, 1)
STRIP_VARIANT(two_parts, 4, 1, 2)
STRIP_VARIANT(two_parts_strided, 4, 2, 2)

void LN_KERNEL(ln_depthwise_quads)(const ln_depthwise_params *p, const ln_depthwise_job *job) {
    const ln_window *w = &p->window;
    if (w->height != 3 || ln_quad_groups(w) != 1 || w->dilation_y != 1 || w->stride_y != w->stride_x)
        (w->stride_x == 1 ? any_window : any_window_strided)(p, job);
    else if (p->weight_parts == 1)
        (w->stride_x == 1 ? one_part : one_part_strided)(p, job);
    else
        (w->stride_x == 1 ? two_parts : two_parts_strided)(p, job);
}
