/* The loop of every elementwise kernel. */
#ifndef LN_KERNELS_BODY_EACH_VECTOR_H
#define LN_KERNELS_BODY_EACH_VECTOR_H

/* Up to a vector of an operand's elements. One that repeats has `element_bytes` 0. */
typedef struct ln_operand {
    const uint8_t *at;
    size_t element_bytes, count;
} ln_operand;

LN_INLINE ln_vf ln_operand_f32(ln_operand x) {
    return x.element_bytes ? ln_vf_load_upto(x.at, x.count) : ln_vf_load_splat(x.at);
}

/* Reads a whole vector: lanes past the count come from the slack, and are not stored. */
LN_INLINE ln_vi ln_operand_quantized(ln_operand x, size_t bytes) {
    if (bytes == 1) return x.element_bytes ? ln_vi_load_u8(x.at) : ln_vi_splat(*x.at);
    return x.element_bytes ? ln_vi_load_s16(x.at) : ln_vi_splat(*(const int16_t *)x.at);
}

/* As ln_vi_store_u8, for elements of one or two bytes. */
LN_INLINE void ln_vi_store_quantized(uint8_t *to, const ln_vi *v, size_t vectors, size_t count, size_t bytes,
                                     const ln_epilogue *e) {
    if (bytes == 1) {
        ln_vi_store_u8(to, v, vectors, count, e);
        return;
    }
    LN_UNROLLED_FOR (n, vectors) {
        const ln_vi clamped = ln_vi_min(ln_vi_max(v[n], ln_vi_splat(e->lowest)), ln_vi_splat(e->highest));
        const ln_half_vi narrow = __builtin_convertvector(clamped, ln_half_vi);
        if (count >= (n + 1) * LN_LANES)
            memcpy(to + n * sizeof narrow, &narrow, sizeof narrow);
        else if (count > n * LN_LANES)
            memcpy(to + n * sizeof narrow, &narrow, (count - n * LN_LANES) * bytes);
    }
}

/* Gives a vector of results: the bits of floats, or integers that are yet to be clamped. */
typedef ln_vi ln_vector_fn(const ln_map_params *p, ln_operand a, ln_operand b);

typedef struct ln_element_bytes {
    size_t a, b, y;
} ln_element_bytes;

/* The vectors follow each other along a row, or else go `down` rows that adjoin in y. */
LN_INLINE void ln_map_vectors(const ln_map_params *p, const ln_rows *r, ln_vector_fn *compute, ln_element_bytes size,
                              size_t first, size_t vectors, size_t count, bool down) {
    ln_vi results[4];
    LN_UNROLLED_FOR (n, vectors) {
        const size_t at = first + n * LN_LANES;
        const uint8_t *a = down ? r->a + (ptrdiff_t)n * r->a_stride : r->a + at * size.a;
        const uint8_t *b = down ? r->b + (ptrdiff_t)n * r->b_stride : size.b ? r->b + at * size.b : r->b;
        results[n] = compute(p, (ln_operand){a, size.a, count}, (ln_operand){b, size.b, count});
    }
    uint8_t *y = r->y + first * size.y;
    if (size.y < sizeof(float))
        ln_vi_store_quantized(y, results, vectors, vectors * count, size.y, &p->epilogue);
    else
        LN_UNROLLED_FOR (n, vectors) ln_vf_store_upto(y + n * LN_VECTOR_BYTES, (ln_vf)results[n], count);
}

/* Takes copies, which stores to y cannot change. */
LN_INLINE void ln_each_vector(ln_map_params p, ln_rows r, ln_vector_fn *compute, ln_element_bytes size) {
    /* A value for each channel meets a blocked image in rows of one vector. */
    if (LN_LANES > 1 && size.a && size.b && r.count == LN_LANES && r.y_stride == (ptrdiff_t)(LN_LANES * size.y))
        for (; r.rows >= 4; ln_skip_rows(&r, 4)) ln_map_vectors(&p, &r, compute, size, 0, 4, LN_LANES, true);
    for (; r.rows; ln_skip_rows(&r, 1)) {
        size_t at = 0;
        for (; at + 4 * LN_LANES <= r.count; at += 4 * LN_LANES)
            ln_map_vectors(&p, &r, compute, size, at, 4, LN_LANES, false);
        for (; at + LN_LANES <= r.count; at += LN_LANES) ln_map_vectors(&p, &r, compute, size, at, 1, LN_LANES, false);
        if (at < r.count) ln_map_vectors(&p, &r, compute, size, at, 1, r.count - at, false);
    }
}

/* The same with one copy of `compute`, for float functions that are too long to gain from unrolling. */
LN_INLINE void ln_each_vector_compactly(ln_map_params p, ln_rows r, ln_vector_fn *compute) {
    const ln_element_bytes size = {p.a_repeats ? 0 : sizeof(float), p.b_repeats ? 0 : sizeof(float), sizeof(float)};
    for (; r.rows; r.rows--, r.a += r.a_stride, r.b += r.b_stride, r.y += r.y_stride)
        for (size_t at = 0; at < r.count; at += LN_LANES)
            ln_map_vectors(&p, &r, compute, size, at, 1, r.count - at, false);
}

/* For a binary kernel, either of whose operands may repeat. */
LN_INLINE void ln_each_pair(const ln_map_params *p, const ln_rows *r, ln_vector_fn *compute, size_t bytes) {
    if (p->a_repeats)
        ln_each_vector(*p, *r, compute, (ln_element_bytes){0, bytes, bytes});
    else if (p->b_repeats)
        ln_each_vector(*p, *r, compute, (ln_element_bytes){bytes, 0, bytes});
    else
        ln_each_vector(*p, *r, compute, (ln_element_bytes){bytes, bytes, bytes});
}

#endif
