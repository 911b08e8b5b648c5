/* ARMv6's tile is a quad of one block, whose sums are in memory between its loops. */
#ifndef LN_KERNELS_ARMV6_GEMM_START_H
#define LN_KERNELS_ARMV6_GEMM_START_H

#include "kernels/body/gemm_quads.h"

LN_INLINE size_t start_sums(ln_sums sums[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                            const uint8_t *w, size_t pixels, size_t blocks) {
    (void)input, (void)count, (void)w, (void)blocks;
    if (pixels == 1) {
        memcpy(sums[0], __builtin_assume_aligned(bias, sizeof(ln_sum)), sizeof(ln_sums));
        return 0;
    }
    /* gcc would take sixty instructions. */
    ln_sums *to = sums[0];
    __asm__("ldm %2, {r0-r3}\n stm %1!, {r0-r3}\n stm %1!, {r0-r3}\n stm %1!, {r0-r3}\n stm %1, {r0-r3}"
            : "=m"(sums[0]), "+r"(to)
            : "r"(bias)
            : "r0", "r1", "r2", "r3");
    return 0;
}

#endif
