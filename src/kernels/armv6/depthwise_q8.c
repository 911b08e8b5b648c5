#define LN_ISA armv6
#include "kernels/simd/armv6_q8.h"

/* Its negative, in both halves. */
LN_INLINE int32_t prepare_zero_point(int32_t zero_point) {
    return (int32_t)((-(uint32_t)zero_point & 0xffff) * 0x10001);
}

/* Volatile, or gcc would move the loads of several taps ahead, and spill. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes to the sums */
LN_INLINE void add_tap(ln_sum *sums, const uint8_t *x, const uint8_t *w, int32_t zero_point) {
    uint32_t odd = load_word(x), even;
    const uint64_t weights = *(const uint64_t *)w;
    __asm__ volatile("uxtab16 %[even], %[zero], %[odd]\n uxtab16 %[odd], %[zero], %[odd], ror #8\n"
                     "smlabb %0, %[even], %[low], %0\n smlabt %1, %[odd], %[low], %1\n"
                     "smlatb %2, %[even], %[high], %2\n smlatt %3, %[odd], %[high], %3"
                     : "+&r"(sums[0]), "+&r"(sums[1]), "+&r"(sums[2]),
                       "+&r"(sums[3]), [even] "=&r"(even), [odd] "+&r"(odd)
                     : [zero] "r"(zero_point), [low] "r"((uint32_t)weights), [high] "r"((uint32_t)(weights >> 32))
                     : "memory");
}

#include "kernels/armv6/depthwise.inc"
