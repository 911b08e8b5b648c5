/* The constant weights of a convolution or dense layer, as the packers read them. */
#ifndef LN_TARGETS_FILTER_H
#define LN_TARGETS_FILTER_H

#include <stdbool.h>

#include "kernels/requantize.h"
#include "targets/target.h"

/* One output channel of a q8 filter. One whose output cannot change is `constant`: its weights count as zero, and its
 * bias and scale give that output. */
typedef struct ln_channel {
    int32_t bias;
    float scale;
    int32_t weight_sum; /* of its true weights, modulo 2^32 */
    bool constant;
} ln_channel;

typedef struct ln_filter_analysis {
    int32_t least_weight, greatest_weight; /* true weights, zero included */
    bool wide;                             /* see ln_epilogue */
    bool foldable;                         /* a q4 gemm can take it */
    ln_channel channels[];
} ln_filter_analysis;

typedef struct ln_filter {
    const ln_conv_params *conv; /* with zero points for unsigned bytes */
    const void *weights;
    const void *bias;                   /* may be NULL */
    uint8_t weight_flip;                /* q8: makes a stored weight unsigned */
    const ln_filter_analysis *analysis; /* NULL for a float input */
    bool folded;                        /* for a q4 gemm */
    const float *real_scales;           /* gemm_wide to floats: [channel][part], and the bias is float */
    uint8_t narrow_bytes;               /* if not 0, the input is float but a weight has just so many bytes */
} ln_filter;

static inline size_t ln_filter_taps(const ln_filter *f) {
    return (size_t)f->conv->window.height * f->conv->window.width;
}

/* The true value of q8 weight `index`. */
static inline int32_t ln_filter_weight(const ln_filter *f, size_t index) {
    return (((const uint8_t *)f->weights)[index] ^ f->weight_flip) - f->conv->w_zero_point;
}

/* What ln_epilogue calls wide, for sums within `bound`. */
static inline bool ln_needs_wide(const ln_backend *backend, const ln_epilogue *e, double bound, float scale) {
    const int32_t shift = ln_fix_scale(scale).shift;
    return backend->fixed_scales ? shift > LN_GREATEST_QUICK_SHIFT || e->lowest > 0 || e->highest < 255
                                 : bound * scale >= 0x1p30 || (bound > 0x1p24 && scale < 0x1p-16f);
}

static inline size_t ln_filter_analysis_bytes(const ln_filter *f) {
    return sizeof(ln_filter_analysis) + f->conv->out_channels * sizeof(ln_channel);
}

/* Bounds each channel's sums over all inputs, to find the constant channels and the cheapest exact requantization.
 * With no scales, the sums are not requantized, and no channel is constant. */
void ln_analyze_filter(const ln_backend *backend, const ln_filter *f, const float *scales,
                       ln_filter_analysis *analysis);

#endif
