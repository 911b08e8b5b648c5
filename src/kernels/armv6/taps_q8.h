/* add_taps for 8 bits, by `smlad`, which does two multiplies. Gathering widens x: a tap of a quad is four words of
 * inputs 0 and 2, then four of inputs 1 and 3. A word of weights has those two inputs of two channels. */
#ifndef LN_KERNELS_ARMV6_TAPS_Q8_H
#define LN_KERNELS_ARMV6_TAPS_Q8_H

#include "kernels/simd/armv6_q8.h"

#include "kernels/armv6/gemm_start.h"

#define LN_X_MASK UINT32_C(0)

LN_INLINE void ln_gemm_store_w(uint8_t *to, const ln_vu *words) {
    LN_UNROLLED_FOR (i, LN_LANES) {
        const size_t lane = i / 2 * 2, shift = i % 2 * 8;
        ((uint32_t *)to)[i] = (words[0][lane] >> shift & 0xff00ff) | (words[0][lane + 1] >> shift & 0xff00ff) << 8;
    }
}

/* clang-format off */
#define TWO_PIXELS(a, b, c, d)                                                                                         \
    "smlad " #a ", r2, ip, " #a "\n smlad " #b ", r2, lr, " #b "\n smlad " #c ", r3, ip, " #c "\n smlad " #d ", r3, lr, " #d "\n"
#define HALF_TAP(advance)                                                                                              \
    "ldr lr, [r1], #" #advance "\n ldrd r2, r3, [r0], #8\n sxtb16 ip, lr\n sxtb16 lr, lr, ror #8\n"                    \
    TWO_PIXELS(r4, r5, r6, r7) "ldrd r2, r3, [r0], #8\n" TWO_PIXELS(r8, r9, r10, r11)
#define TAP HALF_TAP(4) HALF_TAP(12)
#define EACH_PIXEL(move)                                                                                               \
    move " r4, r5, [r2]\n" move " r6, r7, [r2, #16]\n" move " r8, r9, [r2, #32]\n" move " r10, r11, [r2, #48]\n"
#define ARGUMENT __attribute__((unused))
/* What gcc adds to a function for hardening or coverage would overwrite the arguments. */
#if __has_attribute(no_stack_protector)
#define UNINSTRUMENTED no_instrument_function, no_profile_instrument_function, no_stack_protector
#else
#define UNINSTRUMENTED no_instrument_function, no_profile_instrument_function, optimize("no-stack-protector")
#endif

/* Adds the taps from x to `end` to two channels of a quad. It needs every register, so it is a function of its own.
 * Each label says how many taps are left of the turn. */
static __attribute__((naked, noinline, UNINSTRUMENTED)) void add_channel_pair(
    ARGUMENT const uint8_t *x, ARGUMENT const uint8_t *w, ARGUMENT int32_t *sums, ARGUMENT const uint8_t *end) {
    __asm__("push {r2-r11, lr}\n" EACH_PIXEL("ldrd")
            "sub r3, r3, r0\n and r3, r3, #96\n cmp r3, #64\n bhi 3f\n beq 2f\n cmp r3, #0\n bne 1f\n"
            "4: pld [r1, #96]\n" TAP "3:" TAP "2: pld [r1, #96]\n" TAP "1:" TAP
            "ldr r2, [sp, #4]\n cmp r0, r2\n bne 4b\n"
            "ldr r2, [sp]\n" EACH_PIXEL("strd") "pop {r2-r11, pc}");
}
/* clang-format on */

LN_INLINE void add_pixel_taps(ln_sums *sums, const int32_t *x, const uint32_t *w, size_t count) {
    int32_t each[LN_LANES];
    LN_UNROLLED_FOR (lane, LN_LANES) each[lane] = (*sums)[lane];
    for (; count; count--, x += 2, w += LN_LANES) {
        __builtin_prefetch(w + 32);
        LN_UNROLLED_FOR (i, LN_LANES)
            LN_UNROLLED_FOR (odd, 2)
                each[i / 2 * 2 + odd] = __smlad(x[i % 2], widen_signed(w[i], odd), each[i / 2 * 2 + odd]);
    }
    LN_UNROLLED_FOR (lane, LN_LANES) (*sums)[lane] = each[lane];
}

LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    (void)blocks;
    const uint8_t *x = input->x;
    input->x += count * pixels * 2 * LN_TAP_BYTES;
    if (pixels == 1)
        add_pixel_taps(sums[0], (const int32_t *)x, (const uint32_t *)w, count);
    else
        LN_UNROLLED_FOR (pair, 2) add_channel_pair(x, w + 8 * pair, (int32_t *)sums[0] + 2 * pair, input->x);
    return w + count * LN_GEMM_WEIGHT_BYTES;
}

#endif
