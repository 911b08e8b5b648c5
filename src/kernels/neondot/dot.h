/* add_taps by the signed 8-bit dot product. */
#ifndef LN_KERNELS_NEONDOT_DOT_H
#define LN_KERNELS_NEONDOT_DOT_H

#include "kernels/simd/neon_q8.h"

#define LN_X_MASK LN_SIGNED_MASK

LN_INLINE void ln_gemm_store_w(uint8_t *to, const ln_vu *words) { ln_vi_store(to, (ln_vi)words[0]); }

LN_INLINE ln_sums multiply(ln_sums sums, ln_vi weights, ln_vi x, size_t lane) {
    LN_DOT_BY_LANE(sums, weights, x, lane)
    return sums;
}

#include "kernels/neon/by_lane.h"

#endif
