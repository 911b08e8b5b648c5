#define LN_ISA neoni8mm
#define LN_FOLDED_WEIGHTS
#include "kernels/neoni8mm/matrices.h"

#include "kernels/body/gemm.inc"
