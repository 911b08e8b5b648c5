/* The main loops of by_pairs.h in 32 bits, where compilers have no way to load several vectors at once. */
#ifndef LN_KERNELS_NEON_FULL_PANEL_Q8_32_H
#define LN_KERNELS_NEON_FULL_PANEL_Q8_32_H

#include "kernels/simd/neon_q8.h"

#define LN_FULL_PANEL
#include "kernels/neon/panel.h"

/* clang-format off */
/* q0-1 hold two taps of x, q2-3 one tap of weights, and q4-7 products. */
#define NEXT_X "vld4.16 {d0[], d1[], d2[], d3[]}, [%[x]]!\n"
#define NEXT_WEIGHTS "vld1.8 {d4-d7}, [%[w]]!\n"
#define FIRST(a, b, x) "vmull.s8 " #a ", " #x ", d4\n vmull.s8 " #b ", " #x ", d6\n"
#define SECOND(a, b, x) "vmlsl.s8 " #a ", " #x ", d5\n vmlsl.s8 " #b ", " #x ", d7\n"
#define TWO_PIXELS FIRST(q4, q5, d0) FIRST(q6, q7, d2) SECOND(q4, q5, d1) SECOND(q6, q7, d3)
#define TWO_TAPS NEXT_X NEXT_WEIGHTS FIRST(q4, q5, d0) SECOND(q4, q5, d1) NEXT_WEIGHTS FIRST(q6, q7, d2) SECOND(q6, q7, d3)
#define ADD(a, b, c, d)                                                                                                \
    "vpadal.s16 %q" #a ", q4\n vpadal.s16 %q" #b ", q5\n vpadal.s16 %q" #c ", q6\n vpadal.s16 %q" #d ", q7\n"
#define PREFETCH "pld [%[w], #256]\n"
#define NEXT_TURN "subs %[turns], %[turns], #1\n bne 1b"
#define OPERANDS(...)                                                                                                  \
    : __VA_ARGS__, [x] "+&r"(input->x), [w] "+&r"(w), [turns] "+&r"(turns)                                             \
    : : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "cc", "memory"

LN_INLINE size_t start_full_panel(ln_sums s[][TILE_PIXELS], const uint8_t *bias, tile_input *input, size_t count,
                                  const uint8_t *w, size_t pixels) {
    const size_t turn_taps = pixels == 1 ? 4 : 1;
    size_t turns = count / turn_taps;
    load_bias(s, bias, pixels, TILE_BLOCKS);
    if (pixels > 1)
        __asm__("1:" NEXT_X NEXT_WEIGHTS PREFETCH TWO_PIXELS NEXT_X ADD(0, 1, 2, 3) TWO_PIXELS ADD(4, 5, 6, 7)
                NEXT_TURN OPERANDS("+w"(s[0][0]), "+w"(s[1][0]), "+w"(s[0][1]), "+w"(s[1][1]),
                                   "+w"(s[0][2]), "+w"(s[1][2]), "+w"(s[0][3]), "+w"(s[1][3])));
    else if (turns)
        __asm__("1:" TWO_TAPS PREFETCH ADD(0, 1, 0, 1) TWO_TAPS PREFETCH ADD(0, 1, 0, 1)
                NEXT_TURN OPERANDS("+w"(s[0][0]), "+w"(s[1][0])));
    return count / turn_taps * turn_taps;
}
/* clang-format on */

#endif
