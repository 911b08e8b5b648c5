#define LN_ISA LN_OF_THIS_WIDTH(neondot)
#include "kernels/neondot/dot.h"

#include "kernels/body/gemm.inc"
#include "kernels/body/pack.inc"
