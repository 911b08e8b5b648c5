/* The one rule that requantizes a sum, in integer arithmetic alone. */
#ifndef LN_KERNELS_REQUANTIZE_H
#define LN_KERNELS_REQUANTIZE_H

#include <string.h>

#include "kernels/contracts.h"

/* A scale as mantissa / 2^shift. */
typedef struct ln_scale_parts {
    int64_t mantissa;
    uint32_t shift;
} ln_scale_parts;

static inline ln_scale_parts ln_split_scale(float scale) {
    uint32_t bits;
    memcpy(&bits, &scale, sizeof bits);
    return (ln_scale_parts){(bits & 0x7fffff) | 0x800000, 150 - (bits >> 23)};
}

/* A scale as multiplier * 2^(shift - 31), where the multiplier has 31 bits. */
typedef struct ln_fixed_scale {
    int32_t multiplier, shift;
} ln_fixed_scale;

enum { LN_GREATEST_QUICK_SHIFT = -2 };

/* Any sum rounds to zero at the least shift, as it would at less. */
static inline ln_fixed_scale ln_fix_scale(float scale) {
    const ln_scale_parts s = ln_split_scale(scale);
    return (ln_fixed_scale){(int32_t)s.mantissa << 7, s.shift < 57 ? 24 - (int32_t)s.shift : -33};
}

/* floor(2 * sum * scale), for a quick shift. Adding one and halving that rounds it. */
static inline int32_t ln_scale_sum_doubled(int32_t sum, ln_fixed_scale s) {
    return (int32_t)((int64_t)sum * s.multiplier >> 32) >> (LN_GREATEST_QUICK_SHIFT - s.shift);
}

/* floor(sum * scale + 1/2) with the product exact, for 0 <= scale < 2^23. */
static inline int64_t ln_scale_sum(int32_t sum, float scale) {
    const ln_scale_parts s = ln_split_scale(scale);
    const uint32_t shift = s.shift < 62 ? s.shift : 62;
    return (sum * s.mantissa + ((int64_t)1 << (shift - 1))) >> shift;
}

/* The same for |sum| <= 2^52 and scale < 2^9. The product's 14 lowest bits cannot change the result, and without them
 * it fits. */
static inline int64_t ln_scale_long_sum(int64_t sum, float scale) {
    const ln_scale_parts s = ln_split_scale(scale);
    const int64_t product = (sum >> 14) * s.mantissa + ((sum & 0x3fff) * s.mantissa >> 14);
    return ((product >> (int64_t)(s.shift < 78 ? s.shift - 15 : 63)) + 1) >> 1;
}

static inline int64_t ln_clamp_integer(int64_t value, int64_t lowest, int64_t highest) {
    const int64_t raised = value < lowest ? lowest : value;
    return raised > highest ? highest : raised;
}

static __attribute__((noinline, unused)) int32_t ln_scale_sum_slowly(int32_t sum, int32_t multiplier, int32_t shift) {
    return (int32_t)ln_clamp_integer((((int64_t)sum * multiplier >> (30 - shift)) + 1) >> 1, -(1 << 29), 1 << 29);
}

/* ln_scale_sum, or any value on the same side of +-2^29. */
static inline int32_t ln_scale_sum_fixed(int32_t sum, ln_fixed_scale s) {
    return s.shift <= LN_GREATEST_QUICK_SHIFT ? (ln_scale_sum_doubled(sum, s) + 1) >> 1
                                              : ln_scale_sum_slowly(sum, s.multiplier, s.shift);
}

static inline int32_t ln_saturate(int64_t value, const ln_epilogue *e) {
    return (int32_t)ln_clamp_integer(value, e->lowest, e->highest);
}

static inline int32_t ln_requantize(int32_t sum, float scale, const ln_epilogue *e) {
    return ln_saturate(ln_scale_sum(sum, scale) + e->zero_point, e);
}

/* A q16 add takes each input times a multiplier of up to 2^28, over 2^14. In two halves, no product overflows. */
#define LN_Q16_TERM(x, multiplier) ((x) * ((multiplier) >> 14) + ((x) * ((multiplier)&0x3fff) >> 14))

/* The range that covers least..greatest, which include zero. Zeros alone have a scale of 0. */
static inline ln_row_range ln_choose_range(float least, float greatest, uint32_t symmetric) {
    if (!(least < greatest)) return (ln_row_range){0, 128};
    if (symmetric) return (ln_row_range){(greatest > -least ? greatest : -least) / 127, 128};
    const double scale = ((double)greatest - least) / 255, zero = -least / scale;
    return (ln_row_range){(float)scale, zero < 255 ? (float)(int32_t)(zero + 0.5) : 255};
}

static inline float ln_range_reciprocal(ln_row_range range) { return range.scale > 0 ? 1 / range.scale : 0; }

#endif
