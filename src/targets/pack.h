/* Packers: weights in the order that kernels read them, as kernels/contracts.h lays out. They write to zeroed memory
 * of so many bytes for each block of output channels. */
#ifndef LN_TARGETS_PACK_H
#define LN_TARGETS_PACK_H

#include "base/sizes.h"
#include "targets/filter.h"
#include "targets/target.h"

/* Which weight multiplies one element of a gemm's tap. */
typedef struct ln_tap_element {
    uint32_t window_tap;
    uint32_t channel; /* of the input; LN_NO_CHANNEL for an element that the tap merely covers */
} ln_tap_element;

#define LN_NO_CHANNEL UINT32_MAX

typedef struct ln_gemm_packing {
    const ln_backend *backend;
    const ln_filter *filter;
    size_t first_block, blocks;
    size_t tap_count;
    const ln_tap_element *elements; /* ln_gemm_depth of them a tap */
} ln_gemm_packing;

/* The elements of a tap. */
static inline size_t ln_gemm_depth(const ln_backend *backend, const ln_filter *f) {
    return f->analysis ? ln_min(backend->dot_depth, LN_TAP_BYTES) : 1;
}

/* The taps that one multiply takes. Each part of a filter has a multiple of them. */
static inline size_t ln_gemm_tap_group(const ln_backend *backend, const ln_filter *f) {
    return f->analysis ? ln_divide_up(backend->dot_depth, LN_TAP_BYTES) : 1;
}

/* For so many adjacent inputs. */
static inline size_t ln_gemm_taps_for(const ln_backend *backend, const ln_filter *f, size_t inputs) {
    return ln_round_up(ln_divide_up(inputs, ln_gemm_depth(backend, f)), ln_gemm_tap_group(backend, f));
}

/* What ln_gemm_params calls weight_offset: 0 unless the true weights overflow a signed byte. */
int32_t ln_gemm_weight_offset(const ln_filter *f);
size_t ln_gemm_block_bytes(const ln_gemm_packing *packing);
void ln_pack_gemm(const ln_gemm_packing *packing, uint8_t *packed);

/* One of Winograd's 36 positions of a float 3x3 filter with no groups, for `count` output channels from `first`,
 * as weights[count][in_channels]. */
void ln_transform_winograd_weights(const ln_filter *f, size_t position, size_t first, size_t count, float *weights);

size_t ln_depthwise_block_bytes(const ln_backend *backend, const ln_filter *f);
void ln_pack_depthwise(const ln_backend *backend, const ln_filter *f, uint8_t *packed);

/* What ln_depthwise_params calls weight_parts, or 0 if two parts are too few. */
size_t ln_depthwise_quads_parts(const ln_filter *f);
size_t ln_depthwise_quads_block_bytes(const ln_backend *backend, const ln_filter *f);
void ln_pack_depthwise_quads(const ln_backend *backend, const ln_filter *f, uint8_t *packed);

#endif
