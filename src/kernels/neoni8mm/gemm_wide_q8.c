#define LN_ISA neoni8mm
#include "kernels/neoni8mm/matrices.h"

#include "kernels/body/gemm_wide.inc"
