#define LN_ISA armv6
#include "kernels/armv6/taps_q8.h"

#include "kernels/body/gemm_wide.inc"
