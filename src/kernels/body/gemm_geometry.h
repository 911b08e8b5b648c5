/* A gemm walks a panel in tiles of pixels x blocks, whose sums stay in registers through the taps. */
#ifndef LN_KERNELS_BODY_GEMM_GEOMETRY_H
#define LN_KERNELS_BODY_GEMM_GEOMETRY_H

#define TILE_PIXELS ((size_t)LN_FOR_ISA(LN_TILE_PIXELS))
#define TILE_BLOCKS ((size_t)LN_FOR_ISA(LN_TILE_BLOCKS))

#endif
