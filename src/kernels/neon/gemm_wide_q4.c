#define LN_ISA LN_OF_THIS_WIDTH(neon)
#define LN_FOLDED_WEIGHTS
#include "kernels/neon/by_pairs.h"

#include "kernels/body/gemm_wide.inc"
