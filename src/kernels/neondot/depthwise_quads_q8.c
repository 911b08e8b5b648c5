#define LN_ISA LN_OF_THIS_WIDTH(neondot)
#include "kernels/simd/neon_q8.h"

#ifdef __aarch64__
/* The places that transpose a quad, or past the end for a pixel that is outside. */
typedef uint8x16_t strip_mask;
typedef ln_vi strip_weights;

#include "kernels/body/depthwise_strips.h"

LN_INLINE strip_mask inside_mask(size_t left, size_t width) {
    uint32_t places = 0x0c080400;
    LN_UNROLLED_FOR (i, 4)
        if (left + i >= width) places |= UINT32_C(0x80) << 8 * i;
    return (strip_mask)((ln_vu){0, 1, 2, 3} * 0x01010101 + places);
}

/* Quads are signed. */
LN_INLINE ln_vi load_outside(const ln_depthwise_params *p) {
    return (ln_vi)vdupq_n_u8((uint8_t)(p->x_zero_point ^ 0x80));
}

LN_INLINE ln_vi load_inside(const ln_depthwise_params *p, const uint8_t *x, size_t vector, strip_mask inside,
                            variant v) {
    (void)v;
    return (ln_vi)vqtbx1q_u8((uint8x16_t)load_outside(p), vld1q_u8(x + 2 * vector * LN_PIXEL_BYTES) ^ 0x80, inside);
}

LN_INLINE ln_vi dot_quads(ln_vi sums, ln_vi x, ln_vi weights) {
    return vdotq_s32(sums, (int8x16_t)x, (int8x16_t)weights);
}

#include "kernels/body/depthwise_quads.inc"
#endif
