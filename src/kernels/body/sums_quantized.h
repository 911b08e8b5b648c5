/* The arithmetic that makes a type-neutral body a kernel for integers of LN_ELEMENT_BYTES. sums_f32.h documents the
 * names. */
#ifndef LN_KERNELS_BODY_SUMS_QUANTIZED_H
#define LN_KERNELS_BODY_SUMS_QUANTIZED_H

#include "kernels/body/each_vector.h"

#define LN_PIXEL_BYTES (LN_LANES * LN_ELEMENT_BYTES)

typedef ln_vi ln_sums;
typedef int32_t ln_sum;

LN_INLINE unsigned ln_sums_begin(void) { return ln_requantize_begin(); }
LN_INLINE void ln_sums_end(unsigned saved) { ln_requantize_end(saved); }

LN_INLINE ln_sums ln_sums_add(ln_sums a, ln_sums b) { return ln_vi_add(a, b); }
LN_INLINE ln_sums ln_sums_max(ln_sums a, ln_sums b) { return ln_vi_max(a, b); }

LN_INLINE ln_sum ln_sums_total(ln_sums v) {
    ln_sum total = 0;
    for (size_t i = 0; i < LN_LANES; i++) total += v[i];
    return total;
}

LN_INLINE ln_sums ln_sums_load_pixel(const uint8_t *x, int32_t zero_point) {
    return (LN_ELEMENT_BYTES == 1 ? ln_vi_load_u8(x) : ln_vi_load_s16(x)) - zero_point;
}
LN_INLINE ln_sum ln_sum_load_element(const uint8_t *x, int32_t zero_point) {
    return (LN_ELEMENT_BYTES == 1 ? *x : *(const int16_t *)x) - zero_point;
}

LN_INLINE void ln_sums_store(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, const ln_epilogue *e) {
    ln_vi_store_quantized(y, sums, vectors, count, LN_ELEMENT_BYTES, e);
}

LN_INLINE void ln_sums_requantize(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, ln_vf scale,
                                  const ln_epilogue *e) {
    ln_vi scaled[4];
    if (LN_ELEMENT_BYTES > 1 || __builtin_expect(e->wide != 0, 0)) {
        LN_UNROLLED_FOR (n, vectors) scaled[n] = ln_vi_requantize(sums[n], scale, e->zero_point, true);
    } else {
        LN_UNROLLED_FOR (n, vectors) scaled[n] = ln_vi_requantize(sums[n], scale, e->zero_point, false);
    }
    ln_sums_store(y, scaled, vectors, count, e);
}

LN_INLINE void ln_sums_store_scaled(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, float scale,
                                    const ln_epilogue *e) {
    ln_sums_requantize(y, sums, vectors, count, ln_vf_splat(scale), e);
}

#endif
