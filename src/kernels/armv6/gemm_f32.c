/* The float gemm on VFP. Its 16 sums cover the latency of a multiply, and leave 16 registers for two taps. */
#define LN_ISA armv6
#include "kernels/simd/portable.h"

#include "kernels/body/sums_f32.h"

#include "kernels/armv6/gemm_start.h"

/* clang-format off */
#define MULTIPLY(sum, x, w) "vmla.f32 s" #sum ", s" #x ", s" #w "\n"
#define PIXEL(a, b, c, d, x, w0, w1, w2, w3) MULTIPLY(a, x, w0) MULTIPLY(b, x, w1) MULTIPLY(c, x, w2) MULTIPLY(d, x, w3)
#define TAP(x0, x1, x2, x3, ...)                                                                                       \
    PIXEL(16, 17, 18, 19, x0, __VA_ARGS__) PIXEL(20, 21, 22, 23, x1, __VA_ARGS__)                                      \
    PIXEL(24, 25, 26, 27, x2, __VA_ARGS__) PIXEL(28, 29, 30, 31, x3, __VA_ARGS__)
#define LOAD(a, b, c, d, at)                                                                                           \
    "vldr " #a ", [%[x], #" #at "]\n vldr " #b ", [%[x], #16 + " #at "]\n"                                             \
    "vldr " #c ", [%[x], #32 + " #at "]\n vldr " #d ", [%[x], #48 + " #at "]\n"
#define TWO_WEIGHTS "vldmia %[w]!, {s8-s15}\n pld [%[w], #96]\n"
#define TWO_TAPS(at) LOAD(d0, d1, d2, d3, at) TWO_WEIGHTS TAP(0, 2, 4, 6, 8, 9, 10, 11) TAP(1, 3, 5, 7, 12, 13, 14, 15)
#define ONE_TAP LOAD(s0, s2, s4, s6, 0) "vldmia %[w]!, {s8-s11}\n" TAP(0, 2, 4, 6, 8, 9, 10, 11)
#define LONE(x, ...) PIXEL(16, 17, 18, 19, x, __VA_ARGS__)

/* Whole runs, and then single taps. */
#define ADD_TAPS(registers, run, tap)                                                                                  \
    __asm__ volatile("vldmia %[sums], {" registers "}\n b 2f\n"                                                        \
                     "1:" run "add %[x], %[x], %[stride]\n"                                                            \
                     "2: subs %[count], %[count], #4\n bhs 1b\n adds %[count], %[count], #4\n beq 4f\n"                \
                     "3:" tap "add %[x], %[x], #4\n subs %[count], %[count], #1\n bne 3b\n"                            \
                     "4: vstmia %[sums], {" registers "}"                                                              \
                     : [x] "+&r"(input->x), [w] "+&r"(w), [count] "+&r"(count)                                         \
                     : [sums] "r"(sums), [stride] "r"(input->run_stride)                                               \
                     : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9", "d10", "d11", "d12", "d13", "d14",  \
                       "d15", "cc", "memory")

LN_INLINE const uint8_t *add_taps(ln_sums sums[][TILE_PIXELS], tile_input *input, size_t count, const uint8_t *w,
                                  size_t pixels, size_t blocks) {
    (void)blocks;
    if (pixels > 1)
        ADD_TAPS("s16-s31", TWO_TAPS(0) TWO_TAPS(8), ONE_TAP);
    else
        ADD_TAPS("s16-s19",
                 "vldmia %[x], {s0-s3}\n" TWO_WEIGHTS LONE(0, 8, 9, 10, 11) LONE(1, 12, 13, 14, 15)
                 TWO_WEIGHTS LONE(2, 8, 9, 10, 11) LONE(3, 12, 13, 14, 15),
                 "vldr s0, [%[x]]\n vldmia %[w]!, {s8-s11}\n" LONE(0, 8, 9, 10, 11));
    return w;
}
/* clang-format on */

#include "kernels/body/gather_f32.inc"
#include "kernels/body/gemm.inc"
#include "kernels/body/pack.inc"
