#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/neon/by_pairs.h"

#include "kernels/body/gemm.inc"
#include "kernels/body/pack.inc"
