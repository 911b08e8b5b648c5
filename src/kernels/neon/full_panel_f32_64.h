/* The float gemm's main loop in 64 bits, sixteen taps a turn.
 *
 * An in-order core stalls where a quick instruction follows a multiply. So each load fills four registers a tap or more
 * before their use and has a pointer of its own, and the pointers are all made together. No compiler keeps that order
 * without copying registers. */
#ifndef LN_KERNELS_NEON_FULL_PANEL_F32_64_H
#define LN_KERNELS_NEON_FULL_PANEL_F32_64_H

#define LN_FULL_PANEL
#include "kernels/neon/panel.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"

/* clang-format off */
/* Operands 0 to 15 are the sums, pixel by pixel. Two banks of registers take turns with x, and two with the weights. */
#define X_A 0, 1, 2, 3
#define X_B 12, 13, 14, 15
#define W_A 4, 5, 6, 7
#define W_B 8, 9, 10, 11

#define BIAS(a, b, c, d) "ldp %q" #a ", %q" #b ", [%[bias]]\n ldp %q" #c ", %q" #d ", [%[bias], #32]\n"
#define POINT(pointer, tap) "add " #pointer ", %[w], #64 * " #tap "\n"
#define LOAD_(pointer, a, b, c, d) "ld1 {v" #a ".4s-v" #d ".4s}, [" #pointer "]\n"
#define LOAD(...) LOAD_(__VA_ARGS__)
#define MULTIPLY(sum, w, x, tap) "fmla %" #sum ".4s, v" #w ".4s, v" #x ".s[" #tap "]\n"
#define PIXEL(a, b, c, d, x, tap, w0, w1, w2, w3)                                                                      \
    MULTIPLY(a, w0, x, tap) MULTIPLY(b, w1, x, tap) MULTIPLY(c, w2, x, tap) MULTIPLY(d, w3, x, tap)
/* `midway` comes after two of the pixels. */
#define TAP_(midway, x0, x1, x2, x3, ...)                                                                              \
    PIXEL(0, 1, 2, 3, x0, __VA_ARGS__) PIXEL(4, 5, 6, 7, x1, __VA_ARGS__) midway                                       \
    PIXEL(8, 9, 10, 11, x2, __VA_ARGS__) PIXEL(12, 13, 14, 15, x3, __VA_ARGS__)
#define TAP(...) TAP_(__VA_ARGS__)

LN_INLINE size_t start_full_panel(ln_sums s[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                                 const uint8_t *w, size_t pixels) {
    if (pixels == 1) {
        load_bias(s, bias, pixels, TILE_BLOCKS);
        return 0;
    }
    size_t turns = count / 16;
    __asm__(BIAS(0, 1, 2, 3) BIAS(4, 5, 6, 7) BIAS(8, 9, 10, 11) BIAS(12, 13, 14, 15)
            "cbz %[turns], 2f\n"
            "1: ldp q0, q1, [%[x]]\n"      POINT(x9, 1)   POINT(x10, 2)  POINT(x11, 3)  "add x25, %[x], %[stride]\n"
            "ldp q4, q5, [%[w]]\n"         POINT(x12, 4)  POINT(x13, 5)  POINT(x14, 6)  POINT(x15, 7)
            "ldp q6, q7, [%[w], #32]\n"    POINT(x16, 8)  POINT(x17, 9)  POINT(x19, 10) "add x26, x25, %[stride]\n"
            "ldp q2, q3, [%[x], #32]\n"    POINT(x20, 11) POINT(x21, 12) POINT(x22, 13) "add x27, x26, %[stride]\n"
            POINT(x23, 14) POINT(x24, 15) POINT(%[w], 16) "subs %[turns], %[turns], #1\n add %[x], x27, %[stride]\n"
            LOAD(x9, W_B)  TAP("", X_A, 0, W_A) LOAD(x10, W_A) TAP("", X_A, 1, W_B)
            LOAD(x11, W_B) TAP("", X_A, 2, W_A) LOAD(x12, W_A) TAP(LOAD(x25, X_B), X_A, 3, W_B)
            LOAD(x13, W_B) TAP("", X_B, 0, W_A) LOAD(x14, W_A) TAP("", X_B, 1, W_B)
            LOAD(x15, W_B) TAP("", X_B, 2, W_A) LOAD(x16, W_A) TAP(LOAD(x26, X_A), X_B, 3, W_B)
            LOAD(x17, W_B) TAP("", X_A, 0, W_A) LOAD(x19, W_A) TAP("", X_A, 1, W_B)
            LOAD(x20, W_B) TAP("", X_A, 2, W_A) LOAD(x21, W_A) TAP(LOAD(x27, X_B), X_A, 3, W_B)
            LOAD(x22, W_B) TAP("", X_B, 0, W_A) LOAD(x23, W_A) TAP("", X_B, 1, W_B)
            LOAD(x24, W_B) TAP("", X_B, 2, W_A)                TAP("", X_B, 3, W_B)
            "b.ne 1b\n"
            "2:"
            : "=&w"(s[0][0]), "=&w"(s[1][0]), "=&w"(s[2][0]), "=&w"(s[3][0]), "=&w"(s[0][1]), "=&w"(s[1][1]),
              "=&w"(s[2][1]), "=&w"(s[3][1]), "=&w"(s[0][2]), "=&w"(s[1][2]), "=&w"(s[2][2]), "=&w"(s[3][2]),
              "=&w"(s[0][3]), "=&w"(s[1][3]), "=&w"(s[2][3]), "=&w"(s[3][3]), [x] "+&r"(input->x), [w] "+&r"(w),
              [turns] "+&r"(turns)
            : [bias] "r"(bias), [stride] "r"(input->run_stride)
            : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15",
              "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x19", "x20", "x21", "x22", "x23", "x24",
              "x25", "x26", "x27", "cc", "memory");
    return count / 16 * 16;
}
/* clang-format on */

#endif
