/* AVX-512 F, BW, DQ and VL. simd/portable.h documents the functions. */
#ifndef LN_KERNELS_SIMD_AVX512_H
#define LN_KERNELS_SIMD_AVX512_H

#include <immintrin.h>

#include "kernels/simd/vector.h"

#define LN_KEEP(vector) __asm__("" : "+v"(vector))

LN_INLINE ln_vf ln_vf_muladd(ln_vf a, ln_vf b, ln_vf c) { return _mm512_fmadd_ps(a, b, c); }
LN_INLINE ln_vf ln_vf_min(ln_vf a, ln_vf b) { return _mm512_min_ps(a, b); }
LN_INLINE ln_vf ln_vf_max(ln_vf a, ln_vf b) { return _mm512_max_ps(a, b); }
LN_INLINE ln_vf ln_vf_clamp(ln_vf x, float min, float max) {
    return ln_vf_min(ln_vf_splat(max), ln_vf_max(ln_vf_splat(min), x));
}
LN_INLINE ln_vi ln_vi_max(ln_vi a, ln_vi b) { return (ln_vi)_mm512_max_epi32((__m512i)a, (__m512i)b); }
LN_INLINE ln_vi ln_vi_min(ln_vi a, ln_vi b) { return (ln_vi)_mm512_min_epi32((__m512i)a, (__m512i)b); }
LN_INLINE ln_vf ln_vf_sqrt(ln_vf x) { return _mm512_sqrt_ps(x); }
LN_INLINE bool ln_vi_any(ln_vi mask) { return _mm512_movepi32_mask((__m512i)mask); }

/* A mask of the first 1 to 64 elements. */
LN_INLINE uint64_t first_elements(size_t count) { return ~(uint64_t)0 >> (64 - count); }

LN_INLINE ln_vf ln_vf_load_upto(const void *from, size_t count) {
    return count >= LN_LANES ? ln_vf_load(from) : (ln_vf)_mm512_maskz_loadu_ps((__mmask16)first_elements(count), from);
}
LN_INLINE void ln_vf_store_upto(void *to, ln_vf v, size_t count) {
    if (count >= LN_LANES)
        ln_vf_store(to, v);
    else
        _mm512_mask_storeu_ps(to, (__mmask16)first_elements(count), v);
}

LN_INLINE __m256i load_256(const void *from) { return _mm256_loadu_si256(from); }
LN_INLINE __m128i load_128(const void *from) { return _mm_loadu_si128(from); }
LN_INLINE ln_vi ln_vi_load_u8_pairs(const uint8_t *from) { return (ln_vi)_mm512_cvtepu8_epi16(load_256(from)); }
LN_INLINE ln_vi ln_vi_load_s8_pairs(const uint8_t *from) { return (ln_vi)_mm512_cvtepi8_epi16(load_256(from)); }
LN_INLINE ln_vi ln_vi_load_u8(const uint8_t *from) { return (ln_vi)_mm512_cvtepu8_epi32(load_128(from)); }
LN_INLINE ln_vi ln_vi_load_u16(const uint8_t *from) { return (ln_vi)_mm512_cvtepu16_epi32(load_256(from)); }
LN_INLINE ln_vi ln_vi_load_s16(const uint8_t *from) { return (ln_vi)_mm512_cvtepi16_epi32(load_256(from)); }
LN_INLINE ln_vi ln_vi_load_s4_pairs(const uint8_t *from) {
    const __m256i both = _mm256_sllv_epi64(_mm256_broadcastsi128_si256(load_128(from)), _mm256_set_epi64x(0, 0, 4, 4));
    return (ln_vi)_mm512_cvtepi8_epi16(_mm256_and_si256(both, _mm256_set1_epi8((char)0xf0)));
}

/* In assembly because gcc otherwise moves every multiply ahead of the adds, and spills the products. */
LN_INLINE ln_vi ln_vi_dot_pairs(ln_vi sum, ln_vi x, ln_vi w) {
    ln_vi products;
    __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum), "=&v"(products) : "v"(x), "v"(w));
    return sum;
}
LN_INLINE ln_vi ln_vi_muladd_small(ln_vi sum, ln_vi x, ln_vi w) { return ln_vi_dot_pairs(sum, x, w); }

/* simd/avx2.h documents these four. */
LN_INLINE ln_vf ln_vf_load_f16(const uint8_t *from) { return _mm512_cvtph_ps(load_256(from)); }
LN_INLINE ln_vf ln_vf_load_s8(const uint8_t *from) { return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(load_128(from))); }
LN_INLINE ln_vi ln_vi_lookup16(const uint8_t table[16], ln_vi indices) {
    return (ln_vi)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_128(table)), (__m512i)indices);
}
LN_INLINE ln_vi ln_vi_add_bytes_saturating(ln_vi a, ln_vi b) { return (ln_vi)_mm512_adds_epu8((__m512i)a, (__m512i)b); }

/* The instructions carry their own rounding mode. */
LN_INLINE unsigned ln_requantize_begin(void) { return 0; }
LN_INLINE void ln_requantize_end(unsigned saved) { (void)saved; }

#define LN_ROUND_DOWN (_MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)

LN_INLINE __m256i requantize_wide(__m256i sum, __m256 scale, int32_t zero_point) {
    const __m512d value = _mm512_fmadd_round_pd(_mm512_cvtepi32_pd(sum), _mm512_cvtps_pd(scale),
                                                _mm512_set1_pd(zero_point + 0.5), LN_ROUND_DOWN);
    return _mm512_cvt_roundpd_epi32(_mm512_min_pd(value, _mm512_set1_pd(INT16_MAX)), LN_ROUND_DOWN);
}

/* A fused multiply-add that rounds down cannot cross an integer, so its floor is exact. */
LN_INLINE ln_vi ln_vi_requantize(ln_vi sum, ln_vf scale, int32_t zero_point, bool wide) {
    if (!wide) {
        const ln_vf offset = ln_vf_splat((float)zero_point + 0.5f);
        const ln_vf value = _mm512_fmadd_round_ps(ln_vi_to_float(sum), scale, offset, LN_ROUND_DOWN);
        return (ln_vi)_mm512_cvt_roundps_epi32(value, LN_ROUND_DOWN);
    }
    const __m256i low =
        requantize_wide(_mm512_castsi512_si256((__m512i)sum), _mm512_castps512_ps256(scale), zero_point);
    const __m256i high =
        requantize_wide(_mm512_extracti32x8_epi32((__m512i)sum, 1), _mm512_extractf32x8_ps(scale, 1), zero_point);
    return (ln_vi)_mm512_inserti32x8(_mm512_castsi256_si512(low), high, 1);
}

LN_INLINE void ln_vi_store_u8(uint8_t *to, const ln_vi *v, size_t vectors, size_t count, const ln_epilogue *e) {
    const __m512i low = _mm512_packs_epi32((__m512i)v[0], (__m512i)v[vectors > 1]);
    const __m512i high = vectors > 2 ? _mm512_packs_epi32((__m512i)v[2], (__m512i)v[vectors - 1]) : low;
    const ln_vi in_order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    __m512i bytes = _mm512_permutexvar_epi32((__m512i)in_order, _mm512_packus_epi16(low, high));
    bytes = _mm512_max_epu8(bytes, _mm512_set1_epi8((char)e->lowest));
    bytes = _mm512_min_epu8(bytes, _mm512_set1_epi8((char)e->highest));
    if (count != vectors * LN_LANES || vectors == 3)
        _mm512_mask_storeu_epi8(to, first_elements(count), bytes);
    else if (vectors == 4)
        _mm512_storeu_si512(to, bytes);
    else if (vectors == 2)
        _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(bytes));
    else
        _mm_storeu_si128((void *)to, _mm512_castsi512_si128(bytes));
}

#endif
