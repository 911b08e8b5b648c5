#define LN_ISA avx512
#include "kernels/simd/avx512.h"

#include "kernels/body/sums_q8.h"

#include "kernels/body/dot.h"

#include "kernels/body/gemm.inc"
#include "kernels/body/gemm_offsets.inc"
#include "kernels/body/pack.inc"
#include "kernels/body/widen.inc"
