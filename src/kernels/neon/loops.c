#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/loops/all.inc"
