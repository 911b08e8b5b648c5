#define LN_ISA LN_OF_THIS_WIDTH(neon)
#ifdef __arm__
#include "kernels/neon/full_panel_q8_32.h"
#endif

#include "kernels/neon/by_pairs.h"

#include "kernels/body/gemm.inc"
#include "kernels/body/pack.inc"
