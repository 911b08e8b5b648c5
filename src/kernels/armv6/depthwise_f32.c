#define LN_ISA armv6
#include "kernels/simd/portable.h"

#include "kernels/body/sums_f32.h"

LN_INLINE int32_t prepare_zero_point(int32_t zero_point) { return zero_point; }

/* In assembly because compilers load one float at a time. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes to the sums */
LN_INLINE void add_tap(ln_sum *sums, const uint8_t *x, const uint8_t *w, int32_t zero_point) {
    (void)zero_point;
    __asm__("vldmia %[x], {s0-s3}\n vldmia %[w], {s4-s7}\n"
            "vmla.f32 %0, s0, s4\n vmla.f32 %1, s1, s5\n vmla.f32 %2, s2, s6\n vmla.f32 %3, s3, s7"
            : "+t"(sums[0]), "+t"(sums[1]), "+t"(sums[2]), "+t"(sums[3])
            : [x] "r"(x), [w] "r"(w)
            : "d0", "d1", "d2", "d3", "memory");
}

#include "kernels/armv6/depthwise.inc"
