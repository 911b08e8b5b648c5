#define LN_ISA armv6
#include "kernels/simd/scalar.h"

#include "kernels/body/sums_f32.h"

#include "kernels/body/fft.inc"
#include "kernels/body/maps_f32.inc"
#include "kernels/body/pool.inc"
#include "kernels/body/resize.inc"
#include "kernels/body/softmax_f32.inc"
#include "kernels/body/winograd.inc"
