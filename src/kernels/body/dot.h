/* The multiply of the q8 gemms that read taps through the table. */
#ifndef LN_KERNELS_BODY_DOT_H
#define LN_KERNELS_BODY_DOT_H

#ifdef LN_FOLDED_WEIGHTS
#define LN_LOAD_WEIGHTS(lane) LN_PASTE(ln_vi_load_s4, lane)
#else
#define LN_LOAD_WEIGHTS(lane) LN_PASTE(ln_vi_load_s8, lane)
#endif

/* A set with an 8-bit dot product says `quads`. For the others, inputs come widened to 16 bits, so that no product can
 * saturate, and weights are widened as they are loaded. */
#ifndef LN_DOT_LANE
#define LN_DOT_LANE pairs
#endif

#define LN_X_MASK UINT32_C(0)

LN_INLINE ln_sums ln_gemm_load_x(const uint8_t *x) { return ln_vi_load_splat(x); }
LN_INLINE void ln_gemm_store_w(uint8_t *to, const ln_vu *words) {
    const ln_half_vi pairs = __builtin_convertvector(words[0], ln_half_vi);
    memcpy(to, LN_GEMM_DEPTH == 2 ? (const void *)&pairs : words, LN_GEMM_WEIGHT_BYTES);
}
LN_INLINE ln_sums ln_gemm_load_w(const uint8_t *w) { return LN_LOAD_WEIGHTS(LN_DOT_LANE)(w); }
LN_INLINE ln_sums ln_gemm_muladd(ln_sums sums, ln_sums x, ln_sums w) {
    return LN_PASTE(ln_vi_dot, LN_DOT_LANE)(sums, x, w);
}

#endif
