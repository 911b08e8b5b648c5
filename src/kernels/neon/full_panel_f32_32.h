/* The float gemm's main loops in 32 bits, four taps a turn. Compilers have no way to load several vectors at once. */
#ifndef LN_KERNELS_NEON_FULL_PANEL_F32_32_H
#define LN_KERNELS_NEON_FULL_PANEL_F32_32_H

#define LN_FULL_PANEL
#include "kernels/neon/panel.h"

/* clang-format off */
/* Operands 0 to 7 are the sums, pixel by pixel. q0-3 hold x, and q4-7 the weights of two taps. */
#define PIXEL(a, b, x, w0, w1) "vmla.f32 %q" #a ", " #w0 ", " #x "\n vmla.f32 %q" #b ", " #w1 ", " #x "\n"
#define TAP(x0, x1, x2, x3, ...)                                                                                       \
    PIXEL(0, 1, x0, __VA_ARGS__) PIXEL(2, 3, x1, __VA_ARGS__) PIXEL(4, 5, x2, __VA_ARGS__) PIXEL(6, 7, x3, __VA_ARGS__)
#define NEXT_WEIGHTS "vldmia %[w]!, {d8-d15}\n pld [%[w], #256]\n"
#define NEXT_TURN "add %[x], %[x], %[stride]\n subs %[turns], %[turns], #1\n bne 1b"
#define OPERANDS(...)                                                                                                  \
    : __VA_ARGS__, [x] "+&r"(input->x), [w] "+&r"(w), [turns] "+&r"(turns)                                             \
    : [stride] "r"(input->run_stride)                                                                                  \
    : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "cc", "memory"

LN_INLINE size_t start_full_panel(ln_sums s[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                                  const uint8_t *w, size_t pixels) {
    size_t turns = count / 4;
    load_bias(s, bias, pixels, TILE_BLOCKS);
    if (!turns) return 0;
    if (pixels == 1)
        __asm__("1: vldmia %[x], {d0-d1}\n"
                NEXT_WEIGHTS PIXEL(0, 1, d0[0], q4, q5) PIXEL(0, 1, d0[1], q6, q7)
                NEXT_WEIGHTS PIXEL(0, 1, d1[0], q4, q5) PIXEL(0, 1, d1[1], q6, q7)
                NEXT_TURN OPERANDS("+w"(s[0][0]), "+w"(s[1][0])));
    else
        __asm__("1: vldmia %[x], {d0-d7}\n"
                NEXT_WEIGHTS TAP(d0[0], d2[0], d4[0], d6[0], q4, q5) TAP(d0[1], d2[1], d4[1], d6[1], q6, q7)
                NEXT_WEIGHTS TAP(d1[0], d3[0], d5[0], d7[0], q4, q5) TAP(d1[1], d3[1], d5[1], d7[1], q6, q7)
                NEXT_TURN OPERANDS("+w"(s[0][0]), "+w"(s[1][0]), "+w"(s[0][1]), "+w"(s[1][1]),
                                   "+w"(s[0][2]), "+w"(s[1][2]), "+w"(s[0][3]), "+w"(s[1][3])));
    return count / 4 * 4;
}
/* clang-format on */

#endif
