#define LN_ISA avx2
#include "kernels/simd/avx2.h"

#include "kernels/body/sums_q8.h"

#include "kernels/body/dot.h"

#include "kernels/body/gemm.inc"
#include "kernels/body/gemm_offsets.inc"
#include "kernels/body/pack.inc"
#include "kernels/body/widen.inc"
