#define LN_ISA armv6
#include "kernels/simd/scalar.h"

#define LN_KERNEL(name) LN_FOR_ISA(name##_q8)
#define LN_ELEMENT_BYTES sizeof(uint8_t)
#include "kernels/body/sums_quantized.h"

#include "kernels/body/maps_quantized.inc"
#include "kernels/body/pool.inc"
#include "kernels/body/quantize_rows.inc"
#include "kernels/body/resize.inc"
