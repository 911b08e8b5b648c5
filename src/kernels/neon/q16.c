#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/simd/neon.h"

#include "kernels/body/all_q16.inc"
