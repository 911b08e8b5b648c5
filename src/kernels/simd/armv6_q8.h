/* ARMv6's SIMD32, which works on the two halves of a register, and what sums_q8.h leaves to a set with fixed scales. */
#ifndef LN_KERNELS_SIMD_ARMV6_Q8_H
#define LN_KERNELS_SIMD_ARMV6_Q8_H

#define LN_FIXED_SCALES 1

#include <arm_acle.h>

#include "kernels/simd/portable.h"

#include "kernels/body/sums_q8.h"

/* Widen a word's even bytes, or its odd ones. In assembly because gcc leaves the rotation an instruction of its own. */
#define LN_WIDEN(name, instruction)                                                                                    \
    LN_INLINE int32_t name(uint32_t word, bool odd) {                                                                  \
        int32_t halves;                                                                                                \
        if (odd)                                                                                                       \
            __asm__(instruction " %0, %1, ror #8" : "=r"(halves) : "r"(word));                                         \
        else                                                                                                           \
            __asm__(instruction " %0, %1" : "=r"(halves) : "r"(word));                                                 \
        return halves;                                                                                                 \
    }
LN_WIDEN(widen_unsigned, "uxtb16")
LN_WIDEN(widen_signed, "sxtb16")

LN_INLINE uint32_t load_word(const uint8_t *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static LN_OUTLINE void finish_wide(uint8_t *y, const int32_t *sums, size_t count, const int32_t *scales,
                                   int32_t zero_point, int32_t lowest, int32_t highest) {
    for (size_t lane = 0; lane < LN_LANES; lane++) {
        const ln_fixed_scale scale = {scales[lane], scales[LN_LANES + lane]};
        for (size_t i = lane; i < count; i += LN_LANES) {
            const int32_t value = ln_scale_sum_fixed(sums[i], scale) + zero_point;
            y[i] = (uint8_t)(value < lowest ? lowest : value > highest ? highest : value);
        }
    }
}

/* A channel at a time, so that its scale stays in registers. */
LN_INLINE void ln_sums_finish(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, const uint8_t *scales,
                              const ln_epilogue *e) {
    const int32_t *words = (const int32_t *)scales, *each = (const int32_t *)sums;
    if (e->wide) {
        finish_wide(y, each, count, words, e->zero_point, e->lowest, e->highest);
        return;
    }
    const int32_t rounder = 2 * e->zero_point + 1;
    LN_UNROLLED_FOR (lane, LN_LANES) {
        const ln_fixed_scale scale = {words[lane], words[LN_LANES + lane]};
        LN_UNROLLED_FOR (n, vectors) {
            const size_t i = n * LN_LANES + lane;
            if (n && n * LN_LANES >= count) break;
            int32_t value = ln_scale_sum_doubled(each[i], scale) + rounder;
            __asm__("usat %0, #8, %0, asr #1" : "+r"(value));
            y[i] = (uint8_t)value;
        }
    }
}

#endif
