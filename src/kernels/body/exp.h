/* The exponential and its relatives, within 5e-7 relative, plus 1e-37. NaNs pass through. */
#ifndef LN_KERNELS_BODY_EXP_H
#define LN_KERNELS_BODY_EXP_H

/* For |x| <= 88, e^x = power * (1 + excess), where the power of two is 0 once it would be subnormal. */
typedef struct ln_exp_parts {
    ln_vf power, excess;
} ln_exp_parts;

LN_INLINE ln_exp_parts ln_vf_exp_parts(ln_vf x) {
    /* Adding 1.5 * 2^23 rounds x / ln 2 to an integer n; the 127 leaves 2^n's exponent field in the low bits. */
    const float rounder = 0x1.8p23f + 127, ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;
    const ln_vf shifted = ln_vf_muladd(x, ln_vf_splat(0x1.715476p0f), ln_vf_splat(rounder)), n = shifted - rounder;
    const ln_vf r = ln_vf_muladd(n, ln_vf_splat(-ln2_low), ln_vf_muladd(n, ln_vf_splat(-ln2_high), x));
    /* Taylor's series for |r| <= ln 2 / 2. */
    ln_vf series = ln_vf_muladd(r, ln_vf_splat(1.0f / 5040), ln_vf_splat(1.0f / 720));
    series = ln_vf_muladd(series, r, ln_vf_splat(1.0f / 120));
    series = ln_vf_muladd(series, r, ln_vf_splat(1.0f / 24));
    series = ln_vf_muladd(series, r, ln_vf_splat(1.0f / 6));
    series = ln_vf_muladd(series, r, ln_vf_splat(0.5f));
    return (ln_exp_parts){(ln_vf)((ln_vu)shifted << 23), ln_vf_muladd(series, r * r, r)};
}

/* For x <= 0. */
LN_INLINE ln_vf ln_vf_exp_negative(ln_vf x) {
    const ln_exp_parts e = ln_vf_exp_parts(ln_vf_max(ln_vf_splat(-88), x));
    return ln_vf_muladd(e.power, e.excess, e.power);
}

/* The largest results are made at half their size, since 2^128 is no float. */
LN_INLINE ln_vf ln_vf_exp(ln_vf x) {
    const ln_exp_parts e = ln_vf_exp_parts(ln_vf_clamp(x, -88, 89));
    const ln_vu one_bit = (ln_vu)(x > 1) & 1 << 23;
    const ln_vf power = (ln_vf)((ln_vu)e.power - one_bit);
    return ln_vf_muladd(power, e.excess, power) * (ln_vf)((ln_vu)ln_vf_splat(1) + one_bit);
}

LN_INLINE ln_vf ln_vf_elu(ln_vf x) {
    const ln_exp_parts e = ln_vf_exp_parts(ln_vf_clamp(x, -88, 0));
    return ln_vf_select(x < 0, ln_vf_muladd(e.power, e.excess, e.power - 1), x);
}

LN_INLINE ln_vf ln_vf_logistic(ln_vf x) {
    const ln_vf e = ln_vf_exp_negative(-ln_vf_abs(x));
    return ln_vf_select(x > 0, ln_vf_splat(1), e) / (e + 1);
}

/* Through e^2x - 1, which keeps its precision near zero. tanh(10) rounds to 1. */
LN_INLINE ln_vf ln_vf_tanh(ln_vf x) {
    const ln_exp_parts e = ln_vf_exp_parts(2 * ln_vf_min(ln_vf_splat(10), ln_vf_abs(x)));
    const ln_vf minus_one = ln_vf_muladd(e.power, e.excess, e.power - 1);
    return ln_vf_with_sign(minus_one / (minus_one + 2), x);
}

#endif
