#define LN_ISA armv6
#include "kernels/simd/scalar.h"

#include "kernels/body/all_q16.inc"
