/* ln_average_pool_fn, ln_max_pool_fn and ln_mean_fn, for either type. */

LN_INLINE ln_sums pool_combine(ln_sums a, ln_sums b, bool average) {
    return average ? ln_sums_add(a, b) : ln_sums_max(a, b);
}

/* Pools `vectors` vectors at once, `x_step` apart and adjacent in y, whose independent chains hide the latency of
 * combining. `count` of their elements are stored. */
LN_INLINE void pool_vectors(const ln_epilogue *e, const ln_pool_job *job, const uint8_t *x, size_t x_step, uint8_t *y,
                            size_t vectors, size_t count, bool average) {
    const size_t pixel_bytes = job->lanes * LN_ELEMENT_BYTES;
    ln_sums sums[4];
    LN_UNROLLED_FOR (m, vectors) sums[m] = average ? (ln_sums){0} : ln_sums_load_pixel(x + m * x_step, 0);
    for (size_t row = 0; row < job->rows; row++, x += job->x_row_stride) {
        const uint8_t *pixel = x;
        for (size_t turns = vectors == 1 ? job->columns / 4 : 0; turns; turns--)
            LN_UNROLLED_FOR (i, 4) {
                sums[0] = pool_combine(sums[0], ln_sums_load_pixel(pixel, 0), average);
                pixel += pixel_bytes;
            }
        for (const uint8_t *end = x + job->columns * pixel_bytes; pixel != end; pixel += pixel_bytes)
            LN_UNROLLED_FOR (m, vectors)
                sums[m] = pool_combine(sums[m], ln_sums_load_pixel(pixel + m * x_step, 0), average);
    }
    if (!average) {
        ln_sums_store(y, sums, vectors, count, e);
        return;
    }
    const ln_sum of_zero_point = (ln_sum)(int32_t)((uint32_t)(job->rows * job->columns) * -(uint32_t)job->x_zero_point);
    LN_UNROLLED_FOR (m, vectors) sums[m] = ln_sums_add(sums[m], of_zero_point + (ln_sums){0});
    ln_sums_store_scaled(y, sums, vectors, count, job->scale, e);
}

/* Takes copies, which stores to y cannot change. A block of one vector goes four pixels at a time, and any other four
 * vectors of a pixel at a time. */
LN_INLINE void pool(ln_epilogue e, ln_pool_job job, bool average) {
    for (; job.lanes == LN_LANES && job.pixels >= 4;
         job.pixels -= 4, job.x += 4 * job.x_pixel_stride, job.y += 4 * LN_PIXEL_BYTES)
        pool_vectors(&e, &job, job.x, job.x_pixel_stride, job.y, 4, 4 * LN_LANES, average);
    for (; job.pixels; job.pixels--, job.x += job.x_pixel_stride, job.y += job.lanes * LN_ELEMENT_BYTES) {
        size_t at = 0;
        for (; job.lanes - at / LN_ELEMENT_BYTES >= 4 * LN_LANES; at += 4 * LN_PIXEL_BYTES)
            pool_vectors(&e, &job, job.x + at, LN_PIXEL_BYTES, job.y + at, 4, 4 * LN_LANES, average);
        for (; at / LN_ELEMENT_BYTES < job.lanes; at += LN_PIXEL_BYTES)
            pool_vectors(&e, &job, job.x + at, 0, job.y + at, 1, ln_min(LN_LANES, job.lanes - at / LN_ELEMENT_BYTES),
                         average);
    }
}

void LN_KERNEL(ln_average_pool)(const ln_epilogue *epilogue, const ln_pool_job *job) {
    const unsigned saved = ln_sums_begin();
    pool(*epilogue, *job, true);
    ln_sums_end(saved);
}

void LN_KERNEL(ln_max_pool)(const ln_epilogue *epilogue, const ln_pool_job *job) { pool(*epilogue, *job, false); }

LN_INLINE ln_sum sum_row(const uint8_t *x, size_t count, int32_t zero_point) {
    ln_sum sum = 0;
    size_t i = 0;
    if (count >= LN_LANES) {
        ln_sums even = {0}, odd = {0};
        for (; i + 2 * LN_LANES <= count; i += 2 * LN_LANES) {
            even += ln_sums_load_pixel(x + i * LN_ELEMENT_BYTES, zero_point);
            odd += ln_sums_load_pixel(x + (i + LN_LANES) * LN_ELEMENT_BYTES, zero_point);
        }
        for (; i + LN_LANES <= count; i += LN_LANES) even += ln_sums_load_pixel(x + i * LN_ELEMENT_BYTES, zero_point);
        sum = ln_sums_total(even + odd);
    }
    for (; i < count; i++) sum += ln_sum_load_element(x + i * LN_ELEMENT_BYTES, zero_point);
    return sum;
}

void LN_KERNEL(ln_mean)(const ln_map_params *p, const ln_rows *r) {
    const unsigned saved = ln_sums_begin();
    for (size_t first = 0; first < r->rows; first += LN_LANES) {
        const size_t rows = ln_min(LN_LANES, r->rows - first);
        ln_sum sums[LN_LANES] = {0};
        for (size_t row = 0; row < rows; row++)
            sums[row] = sum_row(r->a + (first + row) * r->a_stride, r->count, p->a_zero_point);
        ln_sums vector = (ln_sums)ln_vi_load(sums);
        ln_sums_store_scaled(r->y + first * LN_ELEMENT_BYTES, &vector, 1, rows, p->scale, &p->epilogue);
    }
    ln_sums_end(saved);
}
