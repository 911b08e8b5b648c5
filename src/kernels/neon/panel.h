/* How the NEON gemms load their panel. */
#ifndef LN_KERNELS_NEON_PANEL_H
#define LN_KERNELS_NEON_PANEL_H

#include "kernels/body/gemm_quads.h"

enum { PREFETCH_BYTES = 512 };

LN_INLINE void load_bias(ln_sums sums[][TILE_PIXELS], const uint8_t *bias, size_t pixels, size_t blocks) {
    LN_UNROLLED_FOR (m, pixels) {
        ln_vi loaded[TILE_BLOCKS] = {{0}};
        LN_UNROLLED_FOR (b, blocks) {
            if (b % 2) continue;
            if (b + 1 < blocks && pixels > 1)
                reload_two(loaded + b, bias + b * LN_VECTOR_BYTES);
            else
                LN_UNROLLED_FOR (i, ln_min(2, blocks - b)) loaded[b + i] = ln_vi_load(bias + (b + i) * LN_VECTOR_BYTES);
        }
        LN_UNROLLED_FOR (b, blocks) sums[b][m] = (ln_sums)loaded[b];
    }
}

#ifdef LN_FULL_PANEL
/* start_sums for a panel of TILE_BLOCKS. A file that has its main loops in assembly defines LN_FULL_PANEL, and this. */
LN_INLINE size_t start_full_panel(ln_sums sums[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                                  const uint8_t *w, size_t pixels);
#endif

LN_INLINE size_t start_sums(ln_sums sums[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                            const uint8_t *w, size_t pixels, size_t blocks) {
#ifdef LN_FULL_PANEL
    if (blocks == TILE_BLOCKS) return start_full_panel(sums, bias, input, count, w, pixels);
#endif
    (void)input, (void)count, (void)w;
    load_bias(sums, bias, pixels, blocks);
    return 0;
}

/* One tap's weights. */
LN_INLINE void load_weights(ln_vi *v, const uint8_t *w, size_t blocks) {
    if (!LN_WEIGHT_SHIFT) {
        load_vectors(v, w, blocks);
        return;
    }
    LN_UNROLLED_FOR (b, blocks) {
        const uint8x8_t folded = vld1_u8(w + b * LN_GEMM_WEIGHT_BYTES);
        v[b] = (ln_vi)vcombine_u8(vshl_n_u8(folded, 4), vand_u8(folded, vdup_n_u8(0xf0)));
    }
}

LN_INLINE void take_weights(ln_vi *v, const uint8_t **w, size_t blocks) {
    if (!LN_WEIGHT_SHIFT) {
        take_vectors(v, w, blocks);
        return;
    }
    load_weights(v, *w, blocks);
    *w += blocks * LN_GEMM_WEIGHT_BYTES;
}

#endif
