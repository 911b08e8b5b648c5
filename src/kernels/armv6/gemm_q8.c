#define LN_ISA armv6
#include "kernels/armv6/taps_q8.h"

#include "kernels/body/gemm.inc"
#include "kernels/body/pack.inc"
