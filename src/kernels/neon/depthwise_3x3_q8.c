/* ln_depthwise_3x3_fn. A vector of a strip is two pixels, less their zero point, in 16 bits. */
#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/simd/neon_q8.h"

typedef int16x8_t strip_mask;
typedef ln_depthwise_w strip_weights;

#include "kernels/body/depthwise_strips.h"

LN_INLINE size_t row_vectors(variant v) { return (v.pixels - 1) * v.stride / 2 + 2; }

LN_INLINE strip_mask inside_mask(size_t left, size_t width) {
    return vcombine_s16(vdup_n_s16(left < width ? -1 : 0), vdup_n_s16(left + 1 < width ? -1 : 0));
}

LN_INLINE ln_vi load_outside(const ln_depthwise_params *p) {
    (void)p;
    return (ln_vi){0};
}

LN_INLINE ln_vi load_inside(const ln_depthwise_params *p, const uint8_t *x, size_t vector, strip_mask inside,
                            variant v) {
    const int16x8_t pair = ln_depthwise_load_x(x, 2 * vector, p->x_zero_point).pair;
    return (ln_vi)(vector == 0 || vector + 1 == row_vectors(v) ? vandq_s16(pair, inside) : pair);
}

LN_INLINE const uint8_t *load_row_weights(strip_weights *weights, const uint8_t *packed) {
    LN_UNROLLED_FOR (tap, 3) weights[tap] = ln_depthwise_load_w(packed + tap * LN_DEPTHWISE_WEIGHT_BYTES);
    return packed + 3 * LN_DEPTHWISE_WEIGHT_BYTES;
}

LN_INLINE void add_row(ln_vi *sums, const ln_vi *pairs, const strip_weights *weights, variant v) {
    LN_UNROLLED_FOR (tap, 3)
        LN_UNROLLED_FOR (m, v.pixels) {
            const size_t column = m * v.stride + tap;
            sums[m] = muladd_half(sums[m], (int16x8_t)pairs[column / 2], weights[tap], column % 2);
        }
}

LN_INLINE void filter_strip(const ln_depthwise_params *p, const ln_depthwise_job *job, const strip *s,
                            const uint8_t *packed, uint8_t *y, variant v) {
    strip_3x3(p, job, s, packed, y, v);
}

STRIP_VARIANT(unstrided, 4, 1, 1)
STRIP_VARIANT(strided, 4, 2, 1)

void LN_KERNEL(ln_depthwise_3x3)(const ln_depthwise_params *p, const ln_depthwise_job *job) {
    (p->window.stride_x == 1 ? unstrided : strided)(p, job);
}
