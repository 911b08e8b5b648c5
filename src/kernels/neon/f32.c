#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/simd/neon.h"

#include "kernels/body/sums_f32.h"

LN_INLINE ln_sums multiply(ln_sums sums, ln_vi weights, ln_vi x, size_t lane) {
    LN_FLOAT_BY_LANE(sums, weights, x, lane)
    return sums;
}

#ifdef __aarch64__
#include "kernels/neon/full_panel_f32_64.h"
#else
#include "kernels/neon/full_panel_f32_32.h"
#endif

#include "kernels/neon/by_lane.h"

#include "kernels/body/all_f32.inc"
#include "kernels/body/gather_f32.inc"
