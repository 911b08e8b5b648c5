/* Float functions beyond the exponential's relatives, within 1e-6, absolute or relative. */
#ifndef LN_KERNELS_BODY_MATH_H
#define LN_KERNELS_BODY_MATH_H

#include "kernels/body/exp.h"
#include "kernels/functions.h"

/* Macros, since a function cannot pass a vector that is wider than the set's. */
typedef double ln_vd __attribute__((vector_size(2 * LN_VECTOR_BYTES)));
#define LN_DOUBLES(floats) __builtin_convertvector(floats, ln_vd)
#define LN_FLOATS(doubles) __builtin_convertvector(doubles, ln_vf)

/* The coefficients come highest power first. */
#define LN_POLYNOMIAL(x, ...)                                                                                          \
    ln_vf_polynomial(x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float) - 1)

LN_INLINE ln_vf ln_vf_polynomial(ln_vf x, const float *coefficients, size_t degree) {
    ln_vf sum = ln_vf_splat(coefficients[0]);
    LN_UNROLLED_FOR (i, degree) sum = ln_vf_muladd(sum, x, ln_vf_splat(coefficients[i + 1]));
    return sum;
}

static LN_OUTLINE ln_vf define_lanes(ln_function function, ln_vf y, ln_vi rare, ln_vf a, ln_vf b) {
    for (size_t i = 0; i < LN_LANES; i++)
        if (rare[i]) y[i] = (float)ln_evaluate(function, a[i], b[i]);
    return y;
}

/* `y`, except in the lanes where an approximation does not hold, which take the function's definition. */
LN_INLINE ln_vf ln_vf_unless(ln_vi rare, ln_vf y, ln_function function, ln_vf a, ln_vf b) {
    return __builtin_expect(ln_vi_any(rare), 0) ? define_lanes(function, y, rare, a, b) : y;
}

LN_INLINE ln_vf ln_vf_round(ln_vf x) {
    const ln_vf size = ln_vf_abs(x);
    return ln_vf_select(size < 0x1p23f, ln_vf_with_sign(size + 0x1p23f - 0x1p23f, x), x);
}

LN_INLINE ln_vf ln_vf_floor(ln_vf x) {
    const ln_vf nearest = ln_vf_round(x);
    return ln_vf_select(nearest > x, nearest - 1, nearest);
}

/* x = mantissa * 2^exponent, with the mantissa within a factor of sqrt(2) of 1, for a normal x above zero. */
typedef struct ln_log_parts {
    ln_vf mantissa, exponent;
} ln_log_parts;

LN_INLINE ln_log_parts ln_vf_log_parts(ln_vf x) {
    const ln_vi exponent = (ln_vi)((ln_vu)x - (ln_vu)ln_vf_splat(0.70710678f)) >> 23;
    return (ln_log_parts){(ln_vf)((ln_vu)x - ((ln_vu)exponent << 23)), ln_vi_to_float(exponent)};
}

/* ln m = 2 atanh((m - 1) / (m + 1)), by its series. */
LN_INLINE ln_vf ln_vf_log(ln_vf x) {
    const ln_log_parts parts = ln_vf_log_parts(x);
    const ln_vf s = (parts.mantissa - 1) / (parts.mantissa + 1);
    const ln_vf y = ln_vf_muladd(parts.exponent, ln_vf_splat(0.69314718f),
                                 s * LN_POLYNOMIAL(s * s, 2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3, 2));
    const ln_vf special = ln_vf_select(x == 0, ln_vf_splat(-INFINITY), ln_vf_select(x < 0, ln_vf_splat(NAN), x));
    return ln_vf_select((x > 0) & (x < INFINITY), y, special);
}

/* The logarithm is in doubles, since the exponent multiplies its error. */
LN_INLINE ln_vf ln_vf_power(ln_vf base, ln_vf exponent) {
    const ln_vf size = ln_vf_abs(base);
    const ln_log_parts parts = ln_vf_log_parts(size);
    const ln_vd m = LN_DOUBLES(parts.mantissa), s = (m - 1) / (m + 1), ss = s * s;
    const ln_vd series = ((((ss * (2.0 / 11) + 2.0 / 9) * ss + 2.0 / 7) * ss + 2.0 / 5) * ss + 2.0 / 3) * ss + 2;
    const ln_vd product = (LN_DOUBLES(parts.exponent) * 0.6931471805599453 + s * series) * LN_DOUBLES(exponent);
    const ln_vf high = LN_FLOATS(product), low = ln_vf_clamp(LN_FLOATS(product - LN_DOUBLES(high)), -0.5f, 0.5f);
    const ln_vf half = exponent * 0.5f, rough = ln_vf_select(size == 0, size, ln_vf_exp(high));
    const ln_vf magnitude = ln_vf_select(rough < INFINITY, ln_vf_muladd(rough, low, rough), rough);
    const ln_vi whole = ln_vf_round(exponent) == exponent, odd = whole & (ln_vf_round(half) != half);
    const ln_vf y =
        ln_vf_select((base < 0) & ~whole, ln_vf_splat(NAN), ln_vf_with_sign(magnitude, (ln_vf)((ln_vi)base & odd)));
    const ln_vi usual = (size < INFINITY) & (ln_vf_abs(exponent) < 0x1p60f) & ((size > 0) | (exponent > 0));
    return ln_vf_unless(~usual, y, LN_POWER, base, exponent);
}

/* For x >= 0, by formula 7.1.26 of Abramowitz and Stegun. */
LN_INLINE ln_vf ln_vf_erfc(ln_vf x) {
    const ln_vf t = 1 / ln_vf_muladd(x, ln_vf_splat(0.3275911f), ln_vf_splat(1));
    return t * LN_POLYNOMIAL(t, 1.061405429f, -1.453152027f, 1.421413741f, -0.284496736f, 0.254829592f) *
           ln_vf_exp_negative(-x * x);
}

LN_INLINE ln_vf ln_vf_erf(ln_vf x) {
    const ln_vf size = ln_vf_abs(x);
    const ln_vf near_zero = size * 1.12837917f * LN_POLYNOMIAL(x * x, 1.0f / 216, -1.0f / 42, 1.0f / 10, -1.0f / 3, 1);
    return ln_vf_with_sign(ln_vf_select(size < 0.4f, near_zero, 1 - ln_vf_erfc(size)), x);
}

LN_INLINE ln_vf ln_vf_gelu(ln_vf x) {
    const ln_vf tail = 0.5f * ln_vf_erfc(ln_vf_abs(x) * 0.70710678f);
    return x * ln_vf_select(x < 0, tail, 1 - tail);
}

LN_INLINE ln_vf ln_vf_gelu_tanh(ln_vf x) {
    return x * ln_vf_logistic(x * LN_POLYNOMIAL(x * x, 0.044715f * 1.59576912f, 1.59576912f));
}

/* The sine of x plus `turn` times pi. Whole multiples of pi come off in doubles, and then Taylor's series holds. */
LN_INLINE ln_vf ln_vf_sine(ln_vf x, float turn, ln_function function) {
    const ln_vi usual = ln_vf_abs(x) < 0x1p18f;
    const ln_vf shifted = ln_vf_muladd(x, ln_vf_splat(0.31830989f), ln_vf_splat(turn)) + 0x1.8p23f;
    const ln_vf r = LN_FLOATS(LN_DOUBLES(x) - LN_DOUBLES(shifted - 0x1.8p23f - turn) * 3.141592653589793);
    const ln_vf y = r * LN_POLYNOMIAL(r * r, -1.0f / 39916800, 1.0f / 362880, -1.0f / 5040, 1.0f / 120, -1.0f / 6, 1);
    return ln_vf_unless(~usual, (ln_vf)((ln_vu)y ^ (ln_vu)shifted << 31), function, x, x);
}

/* Folds the angle to within pi / 8 of zero, where Taylor's series holds. */
LN_INLINE ln_vf ln_vf_atan2(ln_vf y, ln_vf x) {
    const float pi = 3.14159265f;
    const ln_vf rise = ln_vf_abs(y), run = ln_vf_abs(x), less = ln_vf_min(rise, run), more = ln_vf_max(rise, run);
    const ln_vi steep = less > more * 0.41421356f;
    const ln_vf t = ln_vf_select(steep, less - more, less) /
                    ln_vf_select(steep, less + more, ln_vf_select(more == 0, ln_vf_splat(1), more));
    ln_vf angle =
        t * LN_POLYNOMIAL(t * t, -1.0f / 15, 1.0f / 13, -1.0f / 11, 1.0f / 9, -1.0f / 7, 1.0f / 5, -1.0f / 3, 1);
    angle = ln_vf_select(steep, angle + pi / 4, angle);
    angle = ln_vf_select(rise > run, pi / 2 - angle, angle);
    angle = ln_vf_select((ln_vi)x < 0, pi - angle, angle);
    return ln_vf_unless(~(rise + run < INFINITY), ln_vf_with_sign(angle, y), LN_ATAN2, y, x);
}

/* In doubles, where a quotient cannot round up to a whole number. */
LN_INLINE ln_vf ln_vf_floor_divide(ln_vf a, ln_vf b) {
    const ln_vd quotient = LN_DOUBLES(a) / LN_DOUBLES(b);
    const ln_vf whole = ln_vf_floor(LN_FLOATS(quotient));
    const ln_vf rest = LN_FLOATS((quotient - LN_DOUBLES(whole)) * 0x1p200); /* scaled so that it cannot vanish */
    return ln_vf_select((rest < 0) & (ln_vf_abs(whole) <= 0x1p24f), whole - 1, whole);
}

LN_INLINE ln_vf ln_vf_floor_modulo(ln_vf a, ln_vf b) {
    const ln_vf whole = ln_vf_floor_divide(a, b), y = LN_FLOATS(LN_DOUBLES(a) - LN_DOUBLES(whole) * LN_DOUBLES(b));
    return ln_vf_unless(~((ln_vf_abs(whole) < 0x1p24f) & (ln_vf_abs(b) < INFINITY)), y, LN_FLOOR_MODULO, a, b);
}

/* The squares of very large or small sides would leave the floats. */
LN_INLINE ln_vf ln_vf_hypotenuse(ln_vf a, ln_vf b) {
    const ln_vf squares = a * a + b * b;
    const ln_vi usual = ((squares > 0x1p-100f) & (squares < INFINITY)) | ((a == 0) & (b == 0));
    return ln_vf_unless(~usual, ln_vf_sqrt(squares), LN_HYPOTENUSE, a, b);
}

#endif
