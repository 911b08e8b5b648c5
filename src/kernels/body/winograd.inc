/* ln_winograd_in_fn and ln_winograd_out_fn. Each transform is one short formula, applied along both axes. The
 * points come in the order 0, a, -a, b, -b, infinity, and positions go column by column. */

/* Of one pixel. It may take several vectors. */
#define BLOCK_BYTES (LN_BLOCK_LANES * sizeof(float))

LN_INLINE ln_vf scale_add(float factor, ln_vf x, ln_vf y) { return ln_vf_muladd(ln_vf_splat(factor), x, y); }

LN_INLINE void transform_inputs(const ln_vf d[LN_WINOGRAD_IN], ln_vf out[LN_WINOGRAD_IN]) {
    const float a = LN_WINOGRAD_A, b = LN_WINOGRAD_B, aa = a * a, bb = b * b;
    const ln_vf even_a = scale_add(-bb, d[2], d[4]), odd_a = scale_add(-bb, d[1], d[3]);
    const ln_vf even_b = scale_add(-aa, d[2], d[4]), odd_b = scale_add(-aa, d[1], d[3]);
    out[0] = scale_add(aa * bb, d[0], scale_add(-aa, d[2], even_a));
    out[1] = scale_add(a, odd_a, even_a);
    out[2] = scale_add(-a, odd_a, even_a);
    out[3] = scale_add(b, odd_b, even_b);
    out[4] = scale_add(-b, odd_b, even_b);
    out[5] = scale_add(-aa, odd_a, scale_add(-bb, d[3], d[5]));
}

LN_INLINE void transform_outputs(const ln_vf m[LN_WINOGRAD_IN], ln_vf out[LN_WINOGRAD_OUT]) {
    const float a = LN_WINOGRAD_A, b = LN_WINOGRAD_B;
    const ln_vf even_a = m[1] + m[2], odd_a = m[1] - m[2], even_b = m[3] + m[4], odd_b = m[3] - m[4];
    out[0] = m[0] + even_a + even_b;
    out[1] = scale_add(a, odd_a, b * odd_b);
    out[2] = scale_add(a * a, even_a, b * b * even_b);
    out[3] = scale_add(a * a * a, odd_a, scale_add(b * b * b, odd_b, m[5]));
}

/* A tile's first row and column in an image, which for the input may be negative. */
typedef struct tile_corner {
    size_t top, left;
} tile_corner;

LN_INLINE tile_corner first_corner(const ln_winograd_params *p, size_t tile) {
    return (tile_corner){tile / p->row_tiles * LN_WINOGRAD_OUT, tile % p->row_tiles * LN_WINOGRAD_OUT};
}

LN_INLINE tile_corner next_corner(const ln_winograd_params *p, tile_corner c) {
    if (c.left + LN_WINOGRAD_OUT < p->window.out_width) return (tile_corner){c.top, c.left + LN_WINOGRAD_OUT};
    return (tile_corner){c.top + LN_WINOGRAD_OUT, 0};
}

LN_INLINE void input_tile(const ln_window *w, const uint8_t *image, tile_corner c, uint8_t *to, size_t position_stride,
                          bool inside) {
    const size_t row_bytes = w->in_width * BLOCK_BYTES;
    const uint8_t *x = image + (ptrdiff_t)(c.top * row_bytes + c.left * BLOCK_BYTES);
    ln_vf rows[LN_WINOGRAD_IN][LN_WINOGRAD_IN], line[LN_WINOGRAD_IN], out[LN_WINOGRAD_IN];
    LN_UNROLLED_FOR (i, LN_WINOGRAD_IN) {
        LN_OPAQUE(x);
        if (inside || c.top + i < w->in_height) {
            LN_UNROLLED_FOR (j, LN_WINOGRAD_IN)
                line[j] = inside || c.left + j < w->in_width ? ln_vf_load(x + j * BLOCK_BYTES) : (ln_vf){0};
            transform_inputs(line, rows[i]);
        } else {
            LN_UNROLLED_FOR (j, LN_WINOGRAD_IN) rows[i][j] = (ln_vf){0};
        }
        x += row_bytes;
    }
    LN_UNROLLED_FOR (j, LN_WINOGRAD_IN) {
        LN_UNROLLED_FOR (i, LN_WINOGRAD_IN) line[i] = rows[i][j];
        transform_inputs(line, out);
        LN_UNROLLED_FOR (i, LN_WINOGRAD_IN) {
            LN_OPAQUE(to);
            ln_vf_store(to, out[i]);
            to += position_stride;
        }
    }
}

void LN_KERNEL(ln_winograd_in)(const ln_winograd_params *params, const ln_winograd_job *given) {
    const ln_winograd_params p = *params; /* copies, which stores cannot change */
    const ln_winograd_job job = *given;
    const ln_window *w = &p.window;
    tile_corner corner = first_corner(&p, job.first_tile);
    for (size_t tile = 0; tile < job.tiles; tile++, corner = next_corner(&p, corner)) {
        const tile_corner c = {corner.top - w->pad_top, corner.left - w->pad_left};
        uint8_t *to = job.transformed + tile * BLOCK_BYTES;
        const bool inside = c.left < w->in_width && c.left + LN_WINOGRAD_IN <= w->in_width && c.top < w->in_height &&
                            c.top + LN_WINOGRAD_IN <= w->in_height;
        for (size_t lane = 0; lane < BLOCK_BYTES; lane += LN_VECTOR_BYTES) {
            if (inside)
                input_tile(w, job.image + lane, c, to + lane, job.position_stride, true);
            else
                input_tile(w, job.image + lane, c, to + lane, job.position_stride, false);
        }
    }
}

LN_INLINE void output_tile(const ln_winograd_params *p, const ln_winograd_job *job, tile_corner c, const uint8_t *from,
                           size_t lane) {
    const ln_window *w = &p->window;
    ln_vf columns[LN_WINOGRAD_IN][LN_WINOGRAD_OUT], line[LN_WINOGRAD_IN], out[LN_WINOGRAD_OUT];
    LN_UNROLLED_FOR (j, LN_WINOGRAD_IN) {
        LN_UNROLLED_FOR (i, LN_WINOGRAD_IN) {
            LN_OPAQUE(from);
            line[i] = ln_vf_load(from);
            LN_KEEP(line[i]);
            from += job->position_stride;
        }
        transform_outputs(line, columns[j]);
    }
    size_t at = (c.top * w->out_width + c.left) * BLOCK_BYTES + lane;
    LN_UNROLLED_FOR (i, LN_WINOGRAD_OUT) {
        if (c.top + i >= w->out_height) break;
        LN_UNROLLED_FOR (j, LN_WINOGRAD_IN) line[j] = columns[j][i];
        transform_outputs(line, out);
        LN_OPAQUE(at);
        LN_UNROLLED_FOR (j, LN_WINOGRAD_OUT) {
            if (c.left + j >= w->out_width) break;
            out[j] += ln_vf_load(job->bias + lane);
            if (job->addend) out[j] += ln_vf_load(job->addend + at + j * BLOCK_BYTES);
            ln_sums_store(job->image + at + j * BLOCK_BYTES, &out[j], 1, LN_LANES, &p->epilogue);
        }
        at += w->out_width * BLOCK_BYTES;
    }
}

void LN_KERNEL(ln_winograd_out)(const ln_winograd_params *params, const ln_winograd_job *given) {
    const ln_winograd_params p = *params; /* copies, which stores cannot change */
    const ln_winograd_job job = *given;
    tile_corner corner = first_corner(&p, job.first_tile);
    for (size_t tile = 0; tile < job.tiles; tile++, corner = next_corner(&p, corner))
        for (size_t lane = 0; lane < BLOCK_BYTES; lane += LN_VECTOR_BYTES)
            output_tile(&p, &job, corner, job.transformed + tile * BLOCK_BYTES + lane, lane);
}
