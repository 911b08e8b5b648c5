/* The part of simd/neon.h that is for 64 bits.
 *
 * The gemms' multiplies are volatile assembly, which keeps them and the loads between them in the order written. That
 * order suits the in-order Cortex-A53, and needs no more registers than there are. */
#ifndef LN_KERNELS_SIMD_NEON64_H
#define LN_KERNELS_SIMD_NEON64_H

LN_INLINE ln_vf ln_vf_muladd(ln_vf a, ln_vf b, ln_vf c) { return vfmaq_f32(c, a, b); }
LN_INLINE ln_vf ln_vf_sqrt(ln_vf x) { return vsqrtq_f32(x); }

/* These saturate. With one argument, the upper half holds anything. */
LN_INLINE int16x8_t narrow_words(ln_vi a, ln_vi b) { return vqmovn_high_s32(vqmovn_s32(a), b); }
LN_INLINE int16x8_t narrow_word(ln_vi a) { return vcombine_s16(vqmovn_s32(a), vdup_n_s16(0)); }
LN_INLINE uint8x16_t narrow_halves(int16x8_t a, int16x8_t b) { return vqmovun_high_s16(vqmovun_s16(a), b); }
LN_INLINE uint8x16_t narrow_half(int16x8_t a) { return vcombine_u8(vqmovun_s16(a), vdup_n_u8(0)); }

/* a - b in 16 bits, on the first or the second halves. */
LN_INLINE int16x8_t subtract_half(uint8x16_t a, uint8x16_t b, bool second) {
    return (int16x8_t)(second ? vsubl_high_u8(a, b) : vsubl_u8(vget_low_u8(a), vget_low_u8(b)));
}

/* Four 16-bit weights, for either half of a vector. */
typedef int16x8_t half_weights;
LN_INLINE half_weights load_half_weights(const uint8_t *w) { return (half_weights)vld1q_dup_s64((const int64_t *)w); }

/* sums + x * w, on the first or the second half of x. */
LN_INLINE ln_vi muladd_half(ln_vi sums, int16x8_t x, half_weights w, bool second) {
    if (second)
        __asm__("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(x), "w"(w));
    else
        __asm__("smlal %0.4s, %1.4h, %2.4h" : "+w"(sums) : "w"(x), "w"(w));
    return sums;
}

/* Loads 1 to 4 adjacent vectors with one instruction. Their registers must be neighbours, and gcc copies those that a
 * loop carries from one turn to the next. */
LN_INLINE void load_vectors(ln_vi *v, const uint8_t *from, size_t count) {
#define LN_LOAD_AS(type, load)                                                                                         \
    do {                                                                                                               \
        const type loaded = load((const int32_t *)from);                                                               \
        LN_UNROLLED_FOR (i, sizeof loaded / sizeof *v) v[i] = (ln_vi)loaded.val[i];                                    \
    } while (0)
    if (count == 4) LN_LOAD_AS(int32x4x4_t, vld1q_s32_x4);
    if (count == 3) LN_LOAD_AS(int32x4x3_t, vld1q_s32_x3);
    if (count == 2) LN_LOAD_AS(int32x4x2_t, vld1q_s32_x2);
    if (count == 1) v[0] = ln_vi_load(from);
#undef LN_LOAD_AS
}

/* The same, moving past them. */
LN_INLINE void take_vectors(ln_vi *v, const uint8_t **from, size_t count) {
    load_vectors(v, *from, count);
    *from += count * LN_VECTOR_BYTES;
    __asm__ volatile("" : "+r"(*from));
}

/* Stores one or two vectors, and moves past them. */
LN_INLINE void put_vectors(uint8_t **to, const ln_vi *v, size_t count) {
    if (count == 2)
        __asm__ volatile("stp %q1, %q2, [%0], #32" : "+r"(*to) : "w"(v[0]), "w"(v[1]) : "memory");
    else
        __asm__ volatile("str %q1, [%0], #16" : "+r"(*to) : "w"(v[0]) : "memory");
}

/* One instruction, where widening twice takes two. */
LN_INLINE ln_vi ln_vi_load_u8(const uint8_t *from) {
    const ln_vu places = (ln_vu){0, 1, 2, 3} | 0xffffff00;
    return (ln_vi)vqtbl1q_u8(vld1q_u8(from), (uint8x16_t)places);
}

/* Loads two vectors again, where the compiler would copy those that it has. */
LN_INLINE void reload_two(ln_vi *v, const uint8_t *from) {
    __asm__ volatile("ldp %q0, %q1, %2" : "=w"(v[0]), "=w"(v[1]) : "Q"(*(const uint8_t(*)[32])from));
}

/* The bytes at the given places among the 32 at `from`. */
LN_INLINE ln_vi pick_bytes(const uint8_t *from, ln_vi places) {
    return (ln_vi)vqtbl2q_u8(vld1q_u8_x2(from), (uint8x16_t)places);
}

/* A switch, since assembly needs its lane as a literal. */
#define LN_BY_LANE(before, after, sums, weights, x, lane)                                                              \
    switch (lane) {                                                                                                    \
    case 0: __asm__ volatile(before "%2." after "[0]" : "+w"(sums) : "w"(weights), "w"(x)); break;                     \
    case 1: __asm__ volatile(before "%2." after "[1]" : "+w"(sums) : "w"(weights), "w"(x)); break;                     \
    case 2: __asm__ volatile(before "%2." after "[2]" : "+w"(sums) : "w"(weights), "w"(x)); break;                     \
    default: __asm__ volatile(before "%2." after "[3]" : "+w"(sums) : "w"(weights), "w"(x)); break;                    \
    }
#define LN_FLOAT_BY_LANE(...) LN_BY_LANE("fmla %0.4s, %1.4s, ", "s", __VA_ARGS__)
#define LN_DOT_BY_LANE(...) LN_BY_LANE("sdot %0.4s, %1.16b, ", "4b", __VA_ARGS__)

/* One 8-bit tap, with its first pair of bytes repeated along `first`, and its second along `second`. */
typedef struct tap_pairs {
    int16x8_t first, second;
} tap_pairs;

/* Loads one or two adjacent taps. */
LN_INLINE void load_tap_pairs(tap_pairs *taps, const uint8_t *from, size_t count) {
    if (count == 2) {
        const int16x8x4_t pairs = vld4q_dup_s16((const int16_t *)from);
        LN_UNROLLED_FOR (i, 2) taps[i] = (tap_pairs){pairs.val[2 * i], pairs.val[2 * i + 1]};
    } else {
        const int16x8x2_t pairs = vld2q_dup_s16((const int16_t *)from);
        taps[0] = (tap_pairs){pairs.val[0], pairs.val[1]};
    }
}

#define LN_MULTIPLY_FIRST(products, x, weights)                                                                        \
    __asm__ volatile("smull %0.8h, %1.8b, %2.8b" : "=&w"(products) : "w"((x).first), "w"(weights))
#define LN_SUBTRACT_SECOND(products, x, weights)                                                                       \
    __asm__ volatile("smlsl2 %0.8h, %1.16b, %2.16b" : "+w"(products) : "w"((x).second), "w"(weights))
#define LN_ADD_PAIRS(sums, products) __asm__ volatile("sadalp %0.4s, %1.8h" : "+w"(sums) : "w"(products))

#endif
