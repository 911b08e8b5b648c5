/* What the gemms share: a variant for each width of panel. A set that gathers has included gemm_quads.h by now. */
#ifndef LN_KERNELS_BODY_GEMM_TILES_H
#define LN_KERNELS_BODY_GEMM_TILES_H

#ifndef LN_KERNELS_BODY_GEMM_QUADS_H
#include "kernels/body/gemm_taps.h"
#endif

/* Takes copies, which stores to y cannot change. */
LN_INLINE void gemm_variant(ln_gemm_params p, ln_gemm_job job, size_t tile_pixels, bool wide) {
    if (!LN_FIXED_SCALES) p.epilogue.wide = wide;
    if (TILE_BLOCKS > 3 && job.blocks == 4)
        gemm_panel(&p, &job, tile_pixels, 4);
    else if (TILE_BLOCKS > 2 && job.blocks == 3)
        gemm_panel(&p, &job, tile_pixels, 3);
    else if (TILE_BLOCKS > 1 && job.blocks == 2)
        gemm_panel(&p, &job, tile_pixels, 2);
    else
        gemm_panel(&p, &job, tile_pixels, 1);
}

/* A panel is so little work for one pixel that a call for each would cost nearly as much. */
LN_INLINE void gemv_panels(ln_gemm_params p, ln_gemm_job job, bool wide) {
    const bool addend_is_like_y = job.addend && (LN_ELEMENT_BYTES > 1 || job.ranges);
    job.pixels = 1;
    for (size_t left = job.blocks; left; left -= job.blocks) {
        job.blocks = __builtin_expect(left > TILE_BLOCKS + 1, 1) ? TILE_BLOCKS : ln_panel_start(1, left, TILE_BLOCKS);
        gemm_variant(p, job, 1, wide);
        job.panel += job.blocks * p.packed_block_bytes;
        job.y += job.blocks * p.y_block_stride;
        if (addend_is_like_y) job.addend += job.blocks * p.y_block_stride;
    }
}

#endif
