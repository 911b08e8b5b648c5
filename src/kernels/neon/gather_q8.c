/* ln_gather_fn for bytes, and ln_gemm_offsets_fn on what it gathers. They serve the dot-product sets too. */
#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/simd/neon.h"

#include "kernels/body/pixel_cursor.h"

/* One load of 32 bytes has a tap of four pixels that are this close. */
enum { MOST_CLOSE_STRIDE = 9, QUADS_AT_ONCE = 4 };

LN_INLINE uint32_t load_tap(const uint8_t *x) {
    uint32_t tap;
    memcpy(&tap, x, sizeof tap);
    return tap;
}

LN_INLINE void gather_taps(const ln_gemm_params *p, uint8_t **y, const uint8_t *const *starts, const uint32_t *tap,
                           size_t taps, size_t quads, bool adjacent) {
    const ln_vi places = (ln_vi){0, 1, 2, 3} * (int32_t)(p->x_pixel_stride * 0x01010101) + 0x03020100;
    const size_t offsets[2] = {tap[0], tap[taps - 1]};
    LN_UNROLLED_FOR (q, quads) {
        ln_vi loaded[2];
        LN_UNROLLED_FOR (i, taps)
            loaded[i] = adjacent ? ln_vi_load(starts[q] + offsets[i]) : pick_bytes(starts[q] + offsets[i], places);
        LN_UNROLLED_FOR (i, taps) loaded[i] ^= (int32_t)p->x_flip;
        put_vectors(&y[q], loaded, taps);
    }
}

/* For quads that each lie within a row, and whose pixels are `adjacent` or at least close. */
LN_INLINE void gather_close(const ln_gemm_params *p, ln_gemm_job *job, pixel_cursor *at, size_t quads, bool adjacent) {
    const uint8_t *starts[QUADS_AT_ONCE];
    uint8_t *y[QUADS_AT_ONCE];
    LN_UNROLLED_FOR (q, quads) {
        starts[q] = take_within_row(p, at, LN_QUAD);
        y[q] = job->y + q * p->quad_stride;
    }
    const uint32_t *tap = job->taps;
    for (const uint32_t *end = tap + (size_t)p->tap_count / 2 * 2; tap != end; tap += 2)
        gather_taps(p, y, starts, tap, 2, quads, adjacent);
    if (p->tap_count % 2) gather_taps(p, y, starts, tap, 1, quads, adjacent);
    job->y = y[quads - 1];
}

LN_INLINE void gather_any(const ln_gemm_params *p, ln_gemm_job *job, pixel_cursor *at) {
    const uint8_t *starts[LN_QUAD];
    take_quad(p, job, at, starts);
    uint32_t *y = (uint32_t *)job->y;
    if (p->taps_adjoin) {
        for (size_t tap = 0; tap < p->tap_count; tap += LN_LANES) {
            uint32x4x4_t taps;
            LN_UNROLLED_FOR (m, LN_QUAD)
                taps.val[m] = (ln_vu)ln_vi_load(starts[m] + job->taps[0] + tap * LN_TAP_BYTES) ^ p->x_flip;
            vst4q_u32(y + tap * LN_QUAD, taps);
        }
    } else {
        for (const uint32_t *tap = job->taps, *end = tap + p->tap_count; tap != end; tap++, y += LN_QUAD) {
            const size_t offset = *tap;
            ln_vu taps;
            LN_UNROLLED_FOR (m, LN_QUAD) taps[m] = load_tap(starts[m] + offset);
            vst1q_u32(y, taps ^ p->x_flip);
        }
    }
    job->y += p->quad_stride;
}

LN_INLINE void gather_quads(const ln_gemm_params *p, ln_gemm_job *job, pixel_cursor *at, bool adjacent) {
    const bool close = p->x_pixel_stride <= MOST_CLOSE_STRIDE, aligned = p->row_pixels % LN_QUAD == 0;
    while (at->index < job->pixels) {
        const size_t left = job->pixels - at->index;
        const size_t in_rows = !close ? 0 : aligned ? left : ln_min(left, pixels_in_row(p, at));
        if (in_rows >= QUADS_AT_ONCE * LN_QUAD)
            gather_close(p, job, at, QUADS_AT_ONCE, adjacent);
        else if (in_rows >= LN_QUAD)
            gather_close(p, job, at, 1, adjacent);
        else
            gather_any(p, job, at);
    }
}

LN_INLINE void gather_pixel(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at) {
    const uint8_t *x = take_within_row(p, at, 1);
    uint32_t *y = (uint32_t *)job->y;
    if (p->taps_adjoin)
        for (size_t tap = 0; tap < p->tap_count; tap += LN_LANES)
            ln_vi_store(y + tap, ln_vi_load(x + job->taps[0] + tap * LN_TAP_BYTES) ^ (int32_t)p->x_flip);
    else
        for (size_t tap = 0; tap < p->tap_count; tap++) y[tap] = load_tap(x + job->taps[tap]) ^ p->x_flip;
}

void LN_FOR_ISA(ln_gather_q8)(const ln_gemm_params *params, const ln_gemm_job *given) {
    ln_gemm_params p = *params; /* copies, which stores cannot change */
    ln_gemm_job job = *given;
    p.x_flip ^= p.x_mask;
    pixel_cursor at = first_pixel(&p, &job);
    if (job.pixels == 1)
        gather_pixel(&p, &job, &at);
    else if (p.x_pixel_stride == LN_TAP_BYTES)
        gather_quads(&p, &job, &at, true);
    else
        gather_quads(&p, &job, &at, false);
}

LN_INLINE ln_vu add_bytes(ln_vu sums, ln_vi taps, uint32_t mask) {
    return vpadalq_u16(sums, vpaddlq_u8((uint8x16_t)((ln_vu)taps ^ mask)));
}

void LN_FOR_ISA(ln_gemm_offsets_q8)(const ln_gemm_params *p, const ln_gemm_job *job) {
    const uint8_t *x = job->x;
    uint32_t *y = (uint32_t *)job->y;
    size_t pixel = 0;
    for (; pixel + 1 < job->pixels; pixel += LN_QUAD) {
        ln_vu sums = {0};
#pragma GCC unroll 4
        for (size_t tap = 0; tap < p->tap_count; tap++, x += LN_VECTOR_BYTES)
            sums = add_bytes(sums, ln_vi_load(x), p->x_mask);
        vst1q_u32(y + pixel, sums * (uint32_t)p->weight_offset);
    }
    if (pixel >= job->pixels) return;
    ln_vu sums = {0};
    for (size_t tap = 0; tap < p->tap_count; tap += LN_LANES, x += LN_VECTOR_BYTES)
        sums += add_bytes((ln_vu){0}, ln_vi_load(x), p->x_mask) & (ln_vu)ln_vi_first_lanes(p->tap_count - tap);
    y[pixel] = (sums[0] + sums[1] + sums[2] + sums[3]) * (uint32_t)p->weight_offset;
}
