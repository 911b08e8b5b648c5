/* What sums_q8.h leaves to a set with fixed scales. */
#ifndef LN_KERNELS_SIMD_NEON_Q8_H
#define LN_KERNELS_SIMD_NEON_Q8_H

#include "kernels/simd/neon.h"

#include "kernels/body/sums_q8.h"

/* A pixel is one half of a vector of 16-bit values. */
typedef struct ln_depthwise_x {
    int16x8_t pair;
    bool second;
} ln_depthwise_x;
typedef half_weights ln_depthwise_w;

LN_INLINE ln_depthwise_x ln_depthwise_load_x(const uint8_t *x, size_t pixel, int32_t zero_point) {
    const uint8x16_t quad = vld1q_u8(x + pixel / 4 * 16), zero = vdupq_n_u8((uint8_t)zero_point);
    return (ln_depthwise_x){subtract_half(quad, zero, pixel & 2), pixel & 1};
}
LN_INLINE ln_depthwise_w ln_depthwise_load_w(const uint8_t *w) { return load_half_weights(w); }
LN_INLINE ln_sums ln_depthwise_muladd(ln_sums sums, ln_depthwise_x x, ln_depthwise_w w) {
    return muladd_half(sums, x.pair, w, x.second);
}

LN_INLINE void ln_sums_finish(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, const uint8_t *scales,
                              const ln_epilogue *e) {
    const ln_vi multiplier = ln_vi_load(scales), shift = ln_vi_load(scales + LN_VECTOR_BYTES);
    ln_vi scaled[4];
    uint8x16_t bytes;
    if (__builtin_expect(e->wide != 0, 0)) {
        LN_UNROLLED_FOR (n, vectors) scaled[n] = scale_sum(sums[n], multiplier, shift, true);
        bytes = clamp_bytes(narrow(scaled, vectors, &e->zero_point), e);
    } else {
        LN_UNROLLED_FOR (n, vectors) scaled[n] = scale_sum(sums[n], multiplier, shift, false);
        bytes = narrow(scaled, vectors, &e->zero_point);
    }
    store_bytes(y, bytes, count);
}

#endif
