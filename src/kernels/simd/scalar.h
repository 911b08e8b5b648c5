/* Vectors of one lane, for elementwise kernels on CPUs with no vector registers. simd/portable.h documents them. */
#ifndef LN_KERNELS_SIMD_SCALAR_H
#define LN_KERNELS_SIMD_SCALAR_H

#define LN_LANES ((size_t)1)

#include "kernels/requantize.h"
#include "kernels/simd/vector.h"

#define LN_KEEP(vector) (void)(vector)

LN_INLINE ln_vf ln_vf_muladd(ln_vf a, ln_vf b, ln_vf c) { return a * b + c; }
LN_INLINE ln_vf ln_vf_min(ln_vf a, ln_vf b) { return (ln_vf){a[0] < b[0] ? a[0] : b[0]}; }
LN_INLINE ln_vf ln_vf_max(ln_vf a, ln_vf b) { return (ln_vf){a[0] > b[0] ? a[0] : b[0]}; }
LN_INLINE ln_vf ln_vf_clamp(ln_vf x, float min, float max) {
    return ln_vf_min(ln_vf_splat(max), ln_vf_max(ln_vf_splat(min), x));
}
LN_INLINE ln_vi ln_vi_min(ln_vi a, ln_vi b) { return (ln_vi){a[0] < b[0] ? a[0] : b[0]}; }
LN_INLINE ln_vi ln_vi_max(ln_vi a, ln_vi b) { return (ln_vi){a[0] > b[0] ? a[0] : b[0]}; }
LN_INLINE ln_vf ln_vf_sqrt(ln_vf x) { return (ln_vf){__builtin_sqrtf(x[0])}; }
LN_INLINE bool ln_vi_any(ln_vi mask) { return mask[0]; }

LN_INLINE ln_vf ln_vf_load_upto(const void *from, size_t count) {
    (void)count;
    return (ln_vf){*(const float *)from};
}
LN_INLINE void ln_vf_store_upto(void *to, ln_vf v, size_t count) {
    (void)count;
    *(float *)to = v[0];
}

LN_INLINE ln_vi ln_vi_load_u8(const uint8_t *from) { return (ln_vi){*from}; }
LN_INLINE ln_vi ln_vi_load_s16(const uint8_t *from) { return (ln_vi){*(const int16_t *)from}; }

LN_INLINE unsigned ln_requantize_begin(void) { return 0; }
LN_INLINE void ln_requantize_end(unsigned saved) { (void)saved; }

LN_INLINE ln_vi ln_vi_requantize(ln_vi sum, ln_vf scale, int32_t zero_point, bool wide) {
    (void)wide;
    return (ln_vi){ln_scale_sum_fixed(sum[0], ln_fix_scale(scale[0])) + zero_point};
}

LN_INLINE void ln_vi_store_u8(uint8_t *to, const ln_vi *v, size_t vectors, size_t count, const ln_epilogue *e) {
    (void)count;
    LN_UNROLLED_FOR (n, vectors)
        to[n] = (uint8_t)ln_vi_min(ln_vi_max(v[n], ln_vi_splat(e->lowest)), ln_vi_splat(e->highest))[0];
}

#endif
