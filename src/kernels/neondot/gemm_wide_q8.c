#define LN_ISA LN_OF_THIS_WIDTH(neondot)
#include "kernels/neondot/dot.h"

#include "kernels/body/gemm_wide.inc"
