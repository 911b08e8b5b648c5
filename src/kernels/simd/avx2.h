/* AVX2 with FMA and F16C. simd/portable.h documents the functions. */
#ifndef LN_KERNELS_SIMD_AVX2_H
#define LN_KERNELS_SIMD_AVX2_H

#include <immintrin.h>

#include "kernels/simd/vector.h"

#define LN_KEEP(vector) __asm__("" : "+x"(vector))

LN_INLINE ln_vf ln_vf_muladd(ln_vf a, ln_vf b, ln_vf c) { return _mm256_fmadd_ps(a, b, c); }
LN_INLINE ln_vf ln_vf_min(ln_vf a, ln_vf b) { return _mm256_min_ps(a, b); }
LN_INLINE ln_vf ln_vf_max(ln_vf a, ln_vf b) { return _mm256_max_ps(a, b); }
LN_INLINE ln_vf ln_vf_clamp(ln_vf x, float min, float max) {
    return ln_vf_min(ln_vf_splat(max), ln_vf_max(ln_vf_splat(min), x));
}
LN_INLINE ln_vi ln_vi_max(ln_vi a, ln_vi b) { return (ln_vi)_mm256_max_epi32((__m256i)a, (__m256i)b); }
LN_INLINE ln_vi ln_vi_min(ln_vi a, ln_vi b) { return (ln_vi)_mm256_min_epi32((__m256i)a, (__m256i)b); }
LN_INLINE ln_vf ln_vf_sqrt(ln_vf x) { return _mm256_sqrt_ps(x); }
LN_INLINE bool ln_vi_any(ln_vi mask) { return _mm256_movemask_ps((__m256)mask); }

LN_INLINE ln_vf ln_vf_load_upto(const void *from, size_t count) {
    return count >= LN_LANES ? ln_vf_load(from) : (ln_vf)_mm256_maskload_ps(from, (__m256i)ln_vi_first_lanes(count));
}
LN_INLINE void ln_vf_store_upto(void *to, ln_vf v, size_t count) {
    if (count >= LN_LANES)
        ln_vf_store(to, v);
    else
        _mm256_maskstore_ps(to, (__m256i)ln_vi_first_lanes(count), v);
}

LN_INLINE __m128i load_128(const void *from) { return _mm_loadu_si128(from); }
LN_INLINE ln_vi ln_vi_load_u8_pairs(const uint8_t *from) { return (ln_vi)_mm256_cvtepu8_epi16(load_128(from)); }
LN_INLINE ln_vi ln_vi_load_s8_pairs(const uint8_t *from) { return (ln_vi)_mm256_cvtepi8_epi16(load_128(from)); }
LN_INLINE ln_vi ln_vi_load_u8(const uint8_t *from) { return (ln_vi)_mm256_cvtepu8_epi32(_mm_loadu_si64(from)); }
LN_INLINE ln_vi ln_vi_load_u16(const uint8_t *from) { return (ln_vi)_mm256_cvtepu16_epi32(load_128(from)); }
LN_INLINE ln_vi ln_vi_load_s16(const uint8_t *from) { return (ln_vi)_mm256_cvtepi16_epi32(load_128(from)); }
LN_INLINE ln_vi ln_vi_load_s4_pairs(const uint8_t *from) {
    const __m128i both = _mm_sllv_epi64(_mm_broadcastq_epi64(_mm_loadu_si64(from)), _mm_set_epi64x(0, 4));
    return (ln_vi)_mm256_cvtepi8_epi16(_mm_and_si128(both, _mm_set1_epi8((char)0xf0)));
}

/* Fills a vector from float16s, or from signed bytes. */
LN_INLINE ln_vf ln_vf_load_f16(const uint8_t *from) { return _mm256_cvtph_ps(load_128(from)); }
LN_INLINE ln_vf ln_vf_load_s8(const uint8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
}

/* In assembly because gcc otherwise moves every multiply ahead of the adds, and spills the products. */
LN_INLINE ln_vi ln_vi_dot_pairs(ln_vi sum, ln_vi x, ln_vi w) {
    ln_vi products;
    __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sum), "=&x"(products) : "x"(x), "x"(w));
    return sum;
}
LN_INLINE ln_vi ln_vi_muladd_small(ln_vi sum, ln_vi x, ln_vi w) { return ln_vi_dot_pairs(sum, x, w); }

/* Each 16 bytes of `indices` look up in `table`; an index with its top bit set gives 0. */
LN_INLINE ln_vi ln_vi_lookup16(const uint8_t table[16], ln_vi indices) {
    return (ln_vi)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_128(table)), (__m256i)indices);
}
LN_INLINE ln_vi ln_vi_add_bytes_saturating(ln_vi a, ln_vi b) { return (ln_vi)_mm256_adds_epu8((__m256i)a, (__m256i)b); }

/* The memory clobber keeps the kernel's loads and stores, and so its arithmetic, on their side of the switch. */
LN_INLINE void set_float_mode(unsigned mode) { __asm__ volatile("vldmxcsr %0" : : "m"(mode) : "memory"); }

LN_INLINE unsigned ln_requantize_begin(void) {
    const unsigned saved = _mm_getcsr();
    set_float_mode((saved & ~(unsigned)_MM_ROUND_MASK) | _MM_ROUND_DOWN);
    return saved;
}
LN_INLINE void ln_requantize_end(unsigned saved) { set_float_mode(saved); }

LN_INLINE __m128i requantize_wide(__m128i sum, __m128 scale, int32_t zero_point) {
    const __m256d value =
        _mm256_fmadd_pd(_mm256_cvtepi32_pd(sum), _mm256_cvtps_pd(scale), _mm256_set1_pd(zero_point + 0.5));
    return _mm256_cvtpd_epi32(_mm256_min_pd(value, _mm256_set1_pd(INT16_MAX)));
}

/* A fused multiply-add that rounds down cannot cross an integer, so its floor is exact. */
LN_INLINE ln_vi ln_vi_requantize(ln_vi sum, ln_vf scale, int32_t zero_point, bool wide) {
    if (!wide)
        return (ln_vi)_mm256_cvtps_epi32(
            ln_vf_muladd(ln_vi_to_float(sum), scale, ln_vf_splat((float)zero_point + 0.5f)));
    return (ln_vi)_mm256_set_m128i(
        requantize_wide(_mm256_extracti128_si256((__m256i)sum, 1), _mm256_extractf128_ps(scale, 1), zero_point),
        requantize_wide(_mm256_castsi256_si128((__m256i)sum), _mm256_castps256_ps128(scale), zero_point));
}

LN_INLINE void ln_vi_store_u8(uint8_t *to, const ln_vi *v, size_t vectors, size_t count, const ln_epilogue *e) {
    const __m256i low = _mm256_packs_epi32((__m256i)v[0], (__m256i)v[vectors > 1]);
    const __m256i high = vectors > 2 ? _mm256_packs_epi32((__m256i)v[2], (__m256i)v[vectors - 1]) : low;
    __m256i bytes =
        _mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), (__m256i)(ln_vi){0, 4, 1, 5, 2, 6, 3, 7});
    bytes = _mm256_max_epu8(bytes, _mm256_set1_epi8((char)e->lowest));
    bytes = _mm256_min_epu8(bytes, _mm256_set1_epi8((char)e->highest));
    if (count == vectors * LN_LANES) {
        memcpy(to, &bytes, vectors * LN_LANES);
        return;
    }
    uint8_t spilled[sizeof bytes];
    memcpy(spilled, &bytes, sizeof bytes);
    size_t at = 0;
    for (; at + LN_LANES <= count; at += LN_LANES) memcpy(to + at, spilled + at, LN_LANES);
    for (; at < count; at++) to[at] = spilled[at];
}

#endif
