#define LN_ISA LN_OF_THIS_WIDTH(neondot)
#define LN_FOLDED_WEIGHTS
#include "kernels/neondot/dot.h"

#include "kernels/body/gemm.inc"
