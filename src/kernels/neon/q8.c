#define LN_ISA LN_OF_THIS_WIDTH(neon)
#include "kernels/simd/neon_q8.h"

#include "kernels/body/all_q8.inc"

#ifdef __aarch64__
LN_INLINE ln_vi look_up(const uint8_t table[256], ln_vi bytes) {
    uint8x16_t found = vqtbl4q_u8(vld1q_u8_x4(table), (uint8x16_t)bytes);
    LN_UNROLLED_FOR (i, 3)
        found = vqtbx4q_u8(found, vld1q_u8_x4(table + 64 * (i + 1)), (uint8x16_t)bytes ^ (uint8_t)(64 * (i + 1)));
    return (ln_vi)found;
}

#include "kernels/body/lookup.inc"
#else
#include "kernels/body/lookup_bytes.inc"
#endif
