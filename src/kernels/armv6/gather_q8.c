/* ln_gather_fn for bytes, which it widens as taps_q8.h describes, and ln_gemm_offsets_fn on what it gathers. */
#define LN_ISA armv6
#include "kernels/simd/armv6_q8.h"

#include "kernels/body/pixel_cursor.h"

LN_INLINE int32_t *gather(int32_t *y, const uint8_t *const *starts, const uint32_t *tap, const uint32_t *end,
                          uint32_t flip, size_t pixels) {
    for (; tap != end; tap++, y += 2 * pixels) {
        const size_t offset = *tap;
        uint32_t words[LN_QUAD];
        LN_UNROLLED_FOR (m, pixels) words[m] = load_word(starts[m] + offset) ^ flip;
        LN_UNROLLED_FOR (i, pixels) /* a pair of words is one store */
            ((uint64_t *)y)[i] = (uint32_t)widen_unsigned(words[2 * i % pixels], 2 * i / pixels) |
                                 (uint64_t)(uint32_t)widen_unsigned(words[(2 * i + 1) % pixels], (2 * i + 1) / pixels)
                                     << 32;
    }
    return y;
}

/* A function of its own, so that it has the registers to itself. */
static LN_OUTLINE int32_t *gather_quad(int32_t *y, const uint8_t *const *given, const uint32_t *tap,
                                       const ln_gemm_params *p) {
    const uint8_t *starts[LN_QUAD] = {given[0], given[1], given[2], given[3]};
    return p->x_flip ? gather(y, starts, tap, tap + p->tap_count, p->x_flip, LN_QUAD)
                     : gather(y, starts, tap, tap + p->tap_count, 0, LN_QUAD);
}

void ln_gather_q8_armv6(const ln_gemm_params *p, const ln_gemm_job *job) {
    int32_t *y = (int32_t *)job->y;
    for (pixel_cursor at = first_pixel(p, job); at.index < job->pixels;) {
        const uint8_t *starts[LN_QUAD];
        take_quad(p, job, &at, starts);
        y = job->pixels > 1 ? gather_quad(y, starts, job->taps, p)
                            : gather(y, starts, job->taps, job->taps + p->tap_count, p->x_flip, 1);
    }
}

LN_INLINE void sum_pixels(const ln_gemm_params *p, const int32_t *x, uint32_t *y, size_t pixels) {
    int32_t sums[LN_QUAD] = {0};
    for (const int32_t *end = x + 2 * pixels * p->tap_count; x != end; x += 2 * pixels)
        LN_UNROLLED_FOR (m, pixels) sums[m] = __smlad(x[m] + x[pixels + m], 0x10001, sums[m]);
    LN_UNROLLED_FOR (m, pixels) y[m] = (uint32_t)sums[m] * (uint32_t)p->weight_offset;
}

void ln_gemm_offsets_q8_armv6(const ln_gemm_params *p, const ln_gemm_job *job) {
    uint32_t *y = (uint32_t *)job->y;
    if (job->pixels == 1)
        sum_pixels(p, (const int32_t *)job->x, y, 1);
    else
        for (size_t quad = 0; quad * LN_QUAD < job->pixels; quad++)
            sum_pixels(p, (const int32_t *)(job->x + quad * p->quad_stride), y + quad * LN_QUAD, LN_QUAD);
}
