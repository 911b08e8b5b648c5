/* What all vector headers share. A kernel file defines LN_ISA, includes its set's header, then the bodies.
 *
 * The vector types are the compiler's own, so + - * / & | ^ << >> work on them. A set's header adds what has no
 * operator. In every function, `count` is at least 1 and says how many elements are really there. */
#ifndef LN_KERNELS_SIMD_VECTOR_H
#define LN_KERNELS_SIMD_VECTOR_H

#include "kernels/isa.h"

#define LN_BLOCK_LANES ((size_t)LN_PASTE(LN, LN_PASTE(LANES, LN_ISA)))
/* A kernel that takes blocks of any width may have narrower vectors than its set. */
#ifndef LN_LANES
#define LN_LANES LN_BLOCK_LANES
#endif
#define LN_VECTOR_BYTES (4 * LN_LANES)

/* A set that packs ln_fixed_scales says so before it includes this. Its wide epilogue is nearly as quick as the other.
 */
#ifndef LN_FIXED_SCALES
#define LN_FIXED_SCALES 0
#endif
#define LN_SCALE_BYTES ((1 + LN_FIXED_SCALES) * LN_VECTOR_BYTES) /* of one block */

typedef float ln_vf __attribute__((vector_size(LN_VECTOR_BYTES)));
typedef int32_t ln_vi __attribute__((vector_size(LN_VECTOR_BYTES)));
typedef uint32_t ln_vu __attribute__((vector_size(LN_VECTOR_BYTES)));

/* A vector of one lane is never unaligned, which lets ARM load it straight into a float register. */
#define LN_ALIGNED(address) __builtin_assume_aligned(address, LN_LANES == 1 ? sizeof(float) : 1)

LN_INLINE ln_vi ln_vi_splat(int32_t value) { return value + (ln_vi){0}; }
LN_INLINE ln_vf ln_vf_splat(float value) { return value - (ln_vf){0}; }

LN_INLINE ln_vi ln_vi_load(const void *from) {
    ln_vi v;
    memcpy(&v, LN_ALIGNED(from), sizeof v);
    return v;
}
LN_INLINE ln_vf ln_vf_load(const void *from) { return (ln_vf)ln_vi_load(from); }
LN_INLINE void ln_vi_store(void *to, ln_vi v) { memcpy(LN_ALIGNED(to), &v, sizeof v); }
LN_INLINE void ln_vf_store(void *to, ln_vf v) { memcpy(LN_ALIGNED(to), &v, sizeof v); }

LN_INLINE ln_vi ln_vi_load_splat(const void *from) {
    int32_t value;
    memcpy(&value, from, sizeof value);
    return ln_vi_splat(value);
}
LN_INLINE ln_vf ln_vf_load_splat(const void *from) {
    float value;
    memcpy(&value, from, sizeof value);
    return ln_vf_splat(value);
}

/* A mask of the first `count` lanes. */
LN_INLINE ln_vi ln_vi_first_lanes(size_t count) {
    static const int32_t places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ln_vi_load(places) < (int32_t)count;
}

typedef int16_t ln_half_vi __attribute__((vector_size(LN_VECTOR_BYTES / 2)));

/* Sums wrap modulo 2^32. */
LN_INLINE ln_vi ln_vi_add(ln_vi a, ln_vi b) { return (ln_vi)((ln_vu)a + (ln_vu)b); }
LN_INLINE ln_vi ln_vi_select(ln_vi mask, ln_vi a, ln_vi b) { return (a & mask) | (b & ~mask); }
LN_INLINE ln_vf ln_vf_select(ln_vi mask, ln_vf a, ln_vf b) { return (ln_vf)ln_vi_select(mask, (ln_vi)a, (ln_vi)b); }
LN_INLINE ln_vf ln_vi_to_float(ln_vi v) { return __builtin_convertvector(v, ln_vf); }
LN_INLINE ln_vi ln_vf_truncate(ln_vf v) { return __builtin_convertvector(v, ln_vi); }

LN_INLINE ln_vf ln_vf_abs(ln_vf x) { return (ln_vf)((ln_vi)x & INT32_MAX); }

/* To the nearest integer, with ties away from zero, for |x| < 2^23. It adds the float just below one half: one half
 * itself would carry that float up to 1. */
LN_INLINE ln_vi ln_vf_round_away(ln_vf x) {
    return ln_vf_truncate(x + (ln_vf)((ln_vi)ln_vf_splat(0x1.fffffep-2f) | ((ln_vi)x & INT32_MIN)));
}

/* `magnitude`, which is not negative, with the sign of `sign`. */
LN_INLINE ln_vf ln_vf_with_sign(ln_vf magnitude, ln_vf sign) {
    return (ln_vf)((ln_vi)magnitude | ((ln_vi)sign & INT32_MIN));
}

#endif
