/* 128-bit vectors in the compiler's own terms: SSE2 or NEON where they are the baseline, and scalar code elsewhere.
 * This header also documents the functions that every set provides. */
#ifndef LN_KERNELS_SIMD_PORTABLE_H
#define LN_KERNELS_SIMD_PORTABLE_H

#include "kernels/requantize.h"
#include "kernels/simd/vector.h"

typedef int16_t ln_vi16 __attribute__((vector_size(LN_VECTOR_BYTES)));

/* Asks that a loaded vector be kept in a register, rather than loaded again for each use. */
#define LN_KEEP(vector) (void)(vector)

/* a * b + c, fused where the set can. */
LN_INLINE ln_vf ln_vf_muladd(ln_vf a, ln_vf b, ln_vf c) { return a * b + c; }

/* Both give b when either is a NaN. */
LN_INLINE ln_vf ln_vf_min(ln_vf a, ln_vf b) {
    LN_UNROLLED_FOR (i, LN_LANES) a[i] = a[i] < b[i] ? a[i] : b[i];
    return a;
}
LN_INLINE ln_vf ln_vf_max(ln_vf a, ln_vf b) {
    LN_UNROLLED_FOR (i, LN_LANES) a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
}
/* Keeps a NaN. */
LN_INLINE ln_vf ln_vf_clamp(ln_vf x, float min, float max) {
    return ln_vf_min(ln_vf_splat(max), ln_vf_max(ln_vf_splat(min), x));
}
LN_INLINE ln_vi ln_vi_max(ln_vi a, ln_vi b) { return ln_vi_select(a > b, a, b); }

LN_INLINE ln_vi ln_vi_min(ln_vi a, ln_vi b) { return ln_vi_select(a < b, a, b); }
LN_INLINE ln_vf ln_vf_sqrt(ln_vf x) {
    LN_UNROLLED_FOR (i, LN_LANES) x[i] = __builtin_sqrtf(x[i]);
    return x;
}

/* Whether a comparison held in any lane. */
LN_INLINE bool ln_vi_any(ln_vi mask) { return mask[0] | mask[1] | mask[2] | mask[3]; }

/* Lanes past `count` are zero. */
LN_INLINE ln_vf ln_vf_load_upto(const void *from, size_t count) {
    if (count >= LN_LANES) return ln_vf_load(from);
    ln_vf v = {0};
    LN_UNROLLED_FOR (i, LN_LANES - 1)
        if (i < count) v[i] = ((const float *)from)[i];
    return v;
}
LN_INLINE void ln_vf_store_upto(void *to, ln_vf v, size_t count) {
    LN_UNROLLED_FOR (i, LN_LANES)
        if (i < count) ((float *)to)[i] = v[i];
}

/* Fills a vector's 16-bit halves from bytes, which are unsigned or signed. */
LN_INLINE ln_vi ln_vi_load_u8_pairs(const uint8_t *from) {
    typedef uint8_t narrow __attribute__((vector_size(LN_VECTOR_BYTES / 2)));
    narrow bytes;
    memcpy(&bytes, from, sizeof bytes);
    return (ln_vi) __builtin_convertvector(bytes, ln_vi16);
}
LN_INLINE ln_vi ln_vi_load_s8_pairs(const uint8_t *from) {
    return (ln_vi)(((ln_vi16)ln_vi_load_u8_pairs(from) ^ 0x80) - 0x80);
}

/* The same from weights folded as ln_gemm_wide_fn has them, times 16. */
LN_INLINE ln_vi ln_vi_load_s4_pairs(const uint8_t *from) {
    uint32_t folded;
    memcpy(&folded, from, sizeof folded);
    const uint64_t bytes = ((uint64_t)folded << 32 | (uint32_t)(folded << 4)) & UINT64_C(0xf0f0f0f0f0f0f0f0);
    return ln_vi_load_s8_pairs((const uint8_t *)&bytes);
}

/* Fills a vector's lanes from unsigned bytes, or from unsigned or signed 16-bit integers. */
LN_INLINE ln_vi ln_vi_load_u8(const uint8_t *from) { return (ln_vi){from[0], from[1], from[2], from[3]}; }
LN_INLINE ln_vi ln_vi_load_u16(const uint8_t *from) {
    typedef uint16_t narrow __attribute__((vector_size(LN_VECTOR_BYTES / 2)));
    narrow halves;
    memcpy(&halves, from, sizeof halves);
    return __builtin_convertvector(halves, ln_vi);
}

LN_INLINE ln_vi ln_vi_load_s16(const uint8_t *from) { return (ln_vi_load_u16(from) ^ 0x8000) - 0x8000; }

/* sum + x.low * w.low + x.high * w.high on each lane's signed halves, for w in -128..127 and x in 0..255. A tap
 * may cover slack, so any other x must still act as one fixed number, for its products to cancel. */
LN_INLINE ln_vi ln_vi_dot_pairs(ln_vi sum, ln_vi x, ln_vi w) {
    const ln_vi products = (ln_vi)(((ln_vi16)x & 0xff) * (ln_vi16)w);
    return ln_vi_add(sum, ((ln_vi)((ln_vu)products << 16) >> 16) + (products >> 16));
}

/* sum + x * w, for x in -255..255 and w in -255..255 as ln_vi_load_u16 gives it. */
LN_INLINE ln_vi ln_vi_muladd_small(ln_vi sum, ln_vi x, ln_vi w) { return ln_vi_add(sum, x * ((w ^ 0x8000) - 0x8000)); }

/* ln_vi_requantize is valid between these two calls, and no other float arithmetic is. */
LN_INLINE unsigned ln_requantize_begin(void) { return 0; }
LN_INLINE void ln_requantize_end(unsigned saved) { (void)saved; }

/* floor(sum * scale + 1/2) + zero_point, or any value on the same side of 0..255, or if `wide` of int16. */
static LN_OUTLINE ln_vi ln_vi_requantize(ln_vi sum, ln_vf scale, int32_t zero_point, bool wide) {
    LN_UNROLLED_FOR (i, LN_LANES) {
        const int64_t scaled = ln_scale_sum(sum[i], scale[i]);
        sum[i] = (int32_t)(wide && scaled < -0x20000 ? -0x20000 : wide && scaled > 0x20000 ? 0x20000 : scaled);
    }
    return sum + zero_point;
}

/* Clamps 1 to 4 vectors and stores their first `count` lanes as bytes. */
LN_INLINE void ln_vi_store_u8(uint8_t *to, const ln_vi *v, size_t vectors, size_t count, const ln_epilogue *e) {
    uint8_t bytes[4 * LN_LANES];
    LN_UNROLLED_FOR (n, vectors) {
        const ln_vi clamped = ln_vi_min(ln_vi_max(v[n], ln_vi_splat(e->lowest)), ln_vi_splat(e->highest));
        LN_UNROLLED_FOR (i, LN_LANES) bytes[n * LN_LANES + i] = (uint8_t)clamped[i];
    }
    if (count == vectors * LN_LANES)
        memcpy(to, bytes, vectors * LN_LANES);
    else
        memcpy(to, bytes, count);
}

#endif
