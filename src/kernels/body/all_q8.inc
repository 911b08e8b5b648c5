/* Every 8-bit and byte kernel that a vector header is enough for, apart from the gemms. */
#include "kernels/body/sums_q8.h"

#include "kernels/body/bytes.inc"
#include "kernels/body/depthwise.inc"
#include "kernels/body/maps_quantized.inc"
#include "kernels/body/pool.inc"
#include "kernels/body/quantize_rows.inc"
#include "kernels/body/resize.inc"
#include "kernels/body/transpose.inc"
