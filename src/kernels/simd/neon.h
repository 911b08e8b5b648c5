/* NEON, in 32 or 64 bits. simd/portable.h documents the functions. */
#ifndef LN_KERNELS_SIMD_NEON_H
#define LN_KERNELS_SIMD_NEON_H

#define LN_FIXED_SCALES 1

#include <arm_neon.h>

#include "kernels/simd/vector.h"

#ifdef __aarch64__
#include "kernels/simd/neon64.h"
#else
#include "kernels/simd/neon32.h"
#endif

#define LN_KEEP(vector) (void)(vector)

/* NEON's own minimum and maximum give a NaN if either is one. */
LN_INLINE ln_vf ln_vf_min(ln_vf a, ln_vf b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
LN_INLINE ln_vf ln_vf_max(ln_vf a, ln_vf b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
LN_INLINE ln_vf ln_vf_clamp(ln_vf x, float min, float max) {
    return vminq_f32(vmaxq_f32(x, vdupq_n_f32(min)), vdupq_n_f32(max));
}
LN_INLINE ln_vi ln_vi_max(ln_vi a, ln_vi b) { return vmaxq_s32(a, b); }
LN_INLINE ln_vi ln_vi_min(ln_vi a, ln_vi b) { return vminq_s32(a, b); }
LN_INLINE bool ln_vi_any(ln_vi mask) { return (uint64_t)vmovn_s32(mask); }

LN_INLINE ln_vf ln_vf_load_upto(const void *from, size_t count) {
    const ln_vi whole = ln_vi_load(from);
    return (ln_vf)(count >= LN_LANES ? whole : whole & ln_vi_first_lanes(count));
}

/* Stores a vector's first 1 to 16 bytes. */
LN_INLINE void store_bytes(uint8_t *to, uint8x16_t v, size_t count) {
    if (count >= 16) {
        vst1q_u8(to, v);
        return;
    }
    uint8x8_t rest = vget_low_u8(v);
    if (count & 8) {
        vst1_u8(to, rest);
        rest = vget_high_u8(v);
    }
    if (count & 4) {
        const uint32_t word = vget_lane_u32((uint32x2_t)rest, 0);
        memcpy(to + (count & 8), &word, sizeof word);
        rest = vext_u8(rest, rest, 4);
    }
    if (count & 2) {
        const uint16_t pair = vget_lane_u16((uint16x4_t)rest, 0);
        memcpy(to + (count & 12), &pair, sizeof pair);
        rest = vext_u8(rest, rest, 2);
    }
    if (count & 1) vst1_lane_u8(to + (count & 14), rest, 0);
}

LN_INLINE void ln_vf_store_upto(void *to, ln_vf v, size_t count) {
    store_bytes(to, (uint8x16_t)v, ln_min(count, LN_LANES) * sizeof(float));
}

LN_INLINE ln_vi ln_vi_load_s16(const uint8_t *from) { return vmovl_s16((int16x4_t)vld1_u8(from)); }

LN_INLINE unsigned ln_requantize_begin(void) { return 0; }
LN_INLINE void ln_requantize_end(unsigned saved) { (void)saved; }

/* The multiply rounds down, which cannot change what a rounding shift to the right then gives. A scale of one half or
 * more needs the `wide` form, which shifts the sum to the left first. */
LN_INLINE ln_vi scale_sum(ln_vi sum, ln_vi multiplier, ln_vi shift, bool wide) {
    if (!wide) return vrshlq_s32(vqdmulhq_s32(sum, multiplier), shift);
    const ln_vi right = vminq_s32(shift, ln_vi_splat(-1));
    return vrshlq_s32(vqdmulhq_s32(vqshlq_s32(sum, shift - right), multiplier), right);
}

LN_INLINE ln_vi ln_vi_requantize(ln_vi sum, ln_vf scale, int32_t zero_point, bool wide) {
    (void)wide;
    const ln_vu bits = (ln_vu)scale;
    return scale_sum(sum, (ln_vi)((bits << 8 | 1u << 31) >> 1), (ln_vi)(bits >> 23) - 126, true) + zero_point;
}

/* Saturates 1 to 4 vectors to bytes. */
LN_INLINE uint8x16_t narrow(const ln_vi *v, size_t vectors, const int32_t *zero_point) {
    int16x8_t halves[2];
    LN_UNROLLED_FOR (i, (vectors + 1) / 2) {
        halves[i] = 2 * i + 1 < vectors ? narrow_words(v[2 * i], v[2 * i + 1]) : narrow_word(v[2 * i]);
        if (zero_point) halves[i] = vqaddq_s16(halves[i], vdupq_n_s16((int16_t)*zero_point));
    }
    return vectors > 2 ? narrow_halves(halves[0], halves[1]) : narrow_half(halves[0]);
}

LN_INLINE uint8x16_t clamp_bytes(uint8x16_t bytes, const ln_epilogue *e) {
    return vminq_u8(vmaxq_u8(bytes, vdupq_n_u8((uint8_t)e->lowest)), vdupq_n_u8((uint8_t)e->highest));
}

LN_INLINE void ln_vi_store_u8(uint8_t *to, const ln_vi *v, size_t vectors, size_t count, const ln_epilogue *e) {
    store_bytes(to, clamp_bytes(narrow(v, vectors, NULL), e), count);
}

#endif
