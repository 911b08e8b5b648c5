/* The arithmetic that makes a type-neutral body an 8-bit kernel. sums_f32.h documents the names. Those of the gemm's
 * multiply come from dot.h, or from the set's own folder. */
#ifndef LN_KERNELS_BODY_SUMS_Q8_H
#define LN_KERNELS_BODY_SUMS_Q8_H

/* With this defined, a gemm is for "q4", whose weights load as 16 times themselves. */
#ifdef LN_FOLDED_WEIGHTS
#define LN_KERNEL(name) LN_FOR_ISA(name##_q4)
#define LN_WEIGHT_SHIFT 4
#else
#define LN_KERNEL(name) LN_FOR_ISA(name##_q8)
#define LN_WEIGHT_SHIFT 0
#endif
#define LN_ELEMENT_BYTES sizeof(uint8_t)
#define LN_GEMM_DEPTH ((size_t)LN_FOR_ISA(LN_DOT_DEPTH))
#define LN_GEMM_WEIGHT_BYTES (LN_GEMM_DEPTH * LN_LANES / (LN_WEIGHT_SHIFT ? 2 : 1))
#define LN_DEPTHWISE_WEIGHT_BYTES (sizeof(int16_t) * LN_LANES)

#include "kernels/body/sums_quantized.h"

LN_INLINE ln_sums ln_gemm_load_addend(const uint8_t *addend, size_t pixel, size_t block_offset) {
    (void)block_offset;
    return ln_vi_load_splat(addend + pixel * sizeof(int32_t));
}

/* ARM's headers have the rest themselves. */
#if !LN_FIXED_SCALES
typedef ln_vi ln_depthwise_x, ln_depthwise_w;

LN_INLINE ln_depthwise_x ln_depthwise_load_x(const uint8_t *x, size_t pixel, int32_t zero_point) {
    ln_depthwise_x loaded = ln_sums_load_pixel(x + pixel * LN_PIXEL_BYTES, zero_point);
    LN_KEEP(loaded);
    return loaded;
}
LN_INLINE ln_depthwise_w ln_depthwise_load_w(const uint8_t *w) { return ln_vi_load_u16(w); }
LN_INLINE ln_sums ln_depthwise_muladd(ln_sums sums, ln_depthwise_x x, ln_depthwise_w w) {
    return ln_vi_muladd_small(sums, x, w);
}

LN_INLINE void ln_sums_finish(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, const uint8_t *scales,
                              const ln_epilogue *e) {
    ln_sums_requantize(y, sums, vectors, count, ln_vf_load(scales), e);
}
#endif

#endif
