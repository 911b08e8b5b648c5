/* The arithmetic that makes a type-neutral body (gemm, depthwise, pool) a float32 kernel. */
#ifndef LN_KERNELS_BODY_SUMS_F32_H
#define LN_KERNELS_BODY_SUMS_F32_H

#include "kernels/body/lanes.h"

/* A gemm may define this as f16 or s8, and its weights are then converted as they are loaded. */
#ifndef LN_WEIGHT_TYPE
#define LN_WEIGHT_TYPE f32
#define ln_vf_load_f32 ln_vf_load
#endif

enum { LN_BYTES_f32 = 4, LN_BYTES_f16 = 2, LN_BYTES_s8 = 1 };

#define LN_KERNEL(name) LN_FOR_ISA(LN_PASTE(name, LN_WEIGHT_TYPE))
#define LN_ELEMENT_BYTES sizeof(float)
#define LN_PIXEL_BYTES LN_VECTOR_BYTES /* of one block */
#define LN_GEMM_DEPTH ((size_t)1)      /* the inputs in a tap */
#define LN_WEIGHT_SHIFT 0              /* weights load as 2^shift times themselves */
#define LN_X_MASK UINT32_C(0)
/* Of one tap of one block. */
#define LN_GEMM_WEIGHT_BYTES (LN_LANES * LN_PASTE(LN_BYTES, LN_WEIGHT_TYPE))
#define LN_DEPTHWISE_WEIGHT_BYTES LN_VECTOR_BYTES

typedef ln_vf ln_sums;
typedef float ln_sum;

/* A kernel's arithmetic goes between these two. */
LN_INLINE unsigned ln_sums_begin(void) { return 0; }
LN_INLINE void ln_sums_end(unsigned saved) { (void)saved; }

LN_INLINE ln_sums ln_sums_add(ln_sums a, ln_sums b) { return a + b; }
LN_INLINE ln_sums ln_sums_max(ln_sums a, ln_sums b) { return ln_vf_max(a, b); }

LN_INLINE ln_sum ln_sums_total(ln_sums v) { return ln_vf_total(v)[0]; }

/* A block's elements, as real values up to their scale. */
LN_INLINE ln_sums ln_sums_load_pixel(const uint8_t *x, int32_t zero_point) {
    (void)zero_point;
    return ln_vf_load(x);
}
LN_INLINE ln_sum ln_sum_load_element(const uint8_t *x, int32_t zero_point) {
    (void)zero_point;
    return *(const float *)x;
}

LN_INLINE ln_sums ln_gemm_load_x(const uint8_t *x) { return ln_vf_load_splat(x); }
LN_INLINE ln_sums ln_gemm_load_w(const uint8_t *w) { return LN_PASTE(ln_vf_load, LN_WEIGHT_TYPE)(w); }
LN_INLINE ln_sums ln_gemm_muladd(ln_sums sums, ln_sums x, ln_sums w) { return ln_vf_muladd(x, w, sums); }
LN_INLINE ln_sums ln_gemm_load_addend(const uint8_t *addend, size_t pixel, size_t block_offset) {
    return ln_vf_load(addend + block_offset + pixel * LN_PIXEL_BYTES);
}

/* For ln_pack_fn: a tap's weights, as LN_GEMM_DEPTH elements in each lane's words. */
LN_INLINE void ln_gemm_store_w(uint8_t *to, const ln_vu *words) { ln_vi_store(to, (ln_vi)words[0]); }

typedef ln_vf ln_depthwise_x, ln_depthwise_w;

/* `pixel` is a constant, so that a set can serve neighbours from one load. */
LN_INLINE ln_depthwise_x ln_depthwise_load_x(const uint8_t *x, size_t pixel, int32_t zero_point) {
    ln_depthwise_x loaded = ln_sums_load_pixel(x + pixel * LN_PIXEL_BYTES, zero_point);
    LN_KEEP(loaded);
    return loaded;
}
LN_INLINE ln_depthwise_w ln_depthwise_load_w(const uint8_t *w) { return ln_vf_load(w); }
LN_INLINE ln_sums ln_depthwise_muladd(ln_sums sums, ln_depthwise_x x, ln_depthwise_w w) {
    return ln_vf_muladd(x, w, sums);
}

/* Clamps 1 to 4 vectors and stores their first `count` elements. */
LN_INLINE void ln_sums_store(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, const ln_epilogue *e) {
    LN_UNROLLED_FOR (n, vectors)
        if (n * LN_LANES < count)
            ln_vf_store_upto(y + n * LN_PIXEL_BYTES, ln_vf_clamp(sums[n], e->min, e->max), count - n * LN_LANES);
}

/* As ln_sums_store, after one scale for all lanes. */
LN_INLINE void ln_sums_store_scaled(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, float scale,
                                    const ln_epilogue *e) {
    ln_sums scaled[4];
    LN_UNROLLED_FOR (n, vectors) scaled[n] = sums[n] * scale;
    ln_sums_store(y, scaled, vectors, count, e);
}

/* As ln_sums_store, for a layer whose packed scales, if its type has any, are at `scales`. */
LN_INLINE void ln_sums_finish(uint8_t *y, const ln_sums *sums, size_t vectors, size_t count, const uint8_t *scales,
                              const ln_epilogue *e) {
    (void)scales;
    ln_sums_store(y, sums, vectors, count, e);
}

#endif
