/* The part of simd/neon.h that is for 32 bits. simd/neon64.h documents it. */
#ifndef LN_KERNELS_SIMD_NEON32_H
#define LN_KERNELS_SIMD_NEON32_H

LN_INLINE ln_vf ln_vf_muladd(ln_vf a, ln_vf b, ln_vf c) { return vmlaq_f32(c, a, b); }
LN_INLINE ln_vf ln_vf_sqrt(ln_vf x) {
    LN_UNROLLED_FOR (i, LN_LANES) x[i] = __builtin_sqrtf(x[i]);
    return x;
}

/* In assembly, because gcc joins two halves by copying them. */
LN_INLINE int16x8_t narrow_words(ln_vi a, ln_vi b) {
    int16x8_t both;
    __asm__("vqmovn.s32 %e0, %q1\n\tvqmovn.s32 %f0, %q2" : "=&w"(both) : "w"(a), "w"(b));
    return both;
}
LN_INLINE int16x8_t narrow_word(ln_vi a) {
    int16x8_t lower;
    __asm__("vqmovn.s32 %e0, %q1" : "=w"(lower) : "w"(a));
    return lower;
}
LN_INLINE uint8x16_t narrow_halves(int16x8_t a, int16x8_t b) {
    uint8x16_t both;
    __asm__("vqmovun.s16 %e0, %q1\n\tvqmovun.s16 %f0, %q2" : "=&w"(both) : "w"(a), "w"(b));
    return both;
}
LN_INLINE uint8x16_t narrow_half(int16x8_t a) {
    uint8x16_t lower;
    __asm__("vqmovun.s16 %e0, %q1" : "=w"(lower) : "w"(a));
    return lower;
}

LN_INLINE int16x8_t subtract_half(uint8x16_t a, uint8x16_t b, bool second) {
    return (int16x8_t)vsubl_u8(second ? vget_high_u8(a) : vget_low_u8(a), vget_low_u8(b));
}

typedef int16x4_t half_weights;
LN_INLINE half_weights load_half_weights(const uint8_t *w) { return *(const half_weights *)w; }

LN_INLINE ln_vi muladd_half(ln_vi sums, int16x8_t x, half_weights w, bool second) {
    return vmlal_s16(sums, second ? vget_high_s16(x) : vget_low_s16(x), w);
}

LN_INLINE void take_vectors(ln_vi *v, const uint8_t **from, size_t count) {
    LN_UNROLLED_FOR (i, count) __asm__ volatile("vld1.8 {%e0, %f0}, [%1]!" : "=w"(v[i]), "+r"(*from) : : "memory");
}
LN_INLINE void load_vectors(ln_vi *v, const uint8_t *from, size_t count) { take_vectors(v, &from, count); }
LN_INLINE void put_vectors(uint8_t **to, const ln_vi *v, size_t count) {
    LN_UNROLLED_FOR (i, count) __asm__ volatile("vst1.8 {%e1, %f1}, [%0]!" : "+r"(*to) : "w"(v[i]) : "memory");
}
LN_INLINE ln_vi ln_vi_load_u8(const uint8_t *from) { return (ln_vi)vmovl_u16(vget_low_u16(vmovl_u8(vld1_u8(from)))); }
LN_INLINE void reload_two(ln_vi *v, const uint8_t *from) {
    LN_UNROLLED_FOR (i, 2) v[i] = ln_vi_load(from + i * LN_VECTOR_BYTES);
}

LN_INLINE ln_vi pick_bytes(const uint8_t *from, ln_vi places) {
    const uint8x16_t first = vld1q_u8(from), second = vld1q_u8(from + 16);
    const uint8x8x4_t table = {{vget_low_u8(first), vget_high_u8(first), vget_low_u8(second), vget_high_u8(second)}};
    return (ln_vi)vcombine_u8(vtbl4_u8(table, vget_low_u8((uint8x16_t)places)),
                              vtbl4_u8(table, vget_high_u8((uint8x16_t)places)));
}

/* Only the first eight vectors, "t", can give a lane. */
#define LN_BY_LANE(instruction, sums, weights, x, lane)                                                                \
    switch (lane) {                                                                                                    \
    case 0: __asm__ volatile(instruction " %q0, %q1, %e2[0]" : "+w"(sums) : "w"(weights), "t"(x)); break;              \
    case 1: __asm__ volatile(instruction " %q0, %q1, %e2[1]" : "+w"(sums) : "w"(weights), "t"(x)); break;              \
    case 2: __asm__ volatile(instruction " %q0, %q1, %f2[0]" : "+w"(sums) : "w"(weights), "t"(x)); break;              \
    default: __asm__ volatile(instruction " %q0, %q1, %f2[1]" : "+w"(sums) : "w"(weights), "t"(x)); break;             \
    }
#define LN_FLOAT_BY_LANE(...) LN_BY_LANE("vmla.f32", __VA_ARGS__)
#define LN_DOT_BY_LANE(...) LN_BY_LANE("vsdot.s8", __VA_ARGS__)

/* The pairs are in the halves of one vector. */
typedef int16x8_t tap_pairs;

LN_INLINE void load_tap_pairs(tap_pairs *taps, const uint8_t *from, size_t count) {
    LN_UNROLLED_FOR (i, count)
        __asm__ volatile("vld2.16 {%e0[], %f0[]}, [%1]!" : "=w"(taps[i]), "+r"(from) : : "memory");
}

#define LN_MULTIPLY_FIRST(products, x, weights)                                                                        \
    __asm__ volatile("vmull.s8 %q0, %e1, %e2" : "=w"(products) : "w"(x), "w"(weights))
#define LN_SUBTRACT_SECOND(products, x, weights)                                                                       \
    __asm__ volatile("vmlsl.s8 %q0, %f1, %f2" : "+w"(products) : "w"(x), "w"(weights))
#define LN_ADD_PAIRS(sums, products) __asm__ volatile("vpadal.s16 %q0, %q1" : "+w"(sums) : "w"(products))

#endif
