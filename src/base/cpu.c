#include "base/cpu.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

uint32_t ln_cpu_features(void) {
    __builtin_cpu_init();
    /* Every CPU with these two has F16C, for which gcc 10 and clang have no name. */
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return (avx2 ? LN_CPU_AVX2 : 0) | (avx512 ? LN_CPU_AVX512 : 0) |
           (__builtin_cpu_supports("avx512vnni") ? LN_CPU_AVX512_VNNI : 0) |
           (__builtin_cpu_supports("avx512vbmi") ? LN_CPU_AVX512_VBMI : 0);
}

ln_float_mode ln_float_mode_set(bool flush_subnormals) {
    enum { RAISED_FLAGS = 0x3f, NO_TRAPS = 0x1f80, FLUSH_INPUTS_AND_OUTPUTS = 0x8040 };
    const unsigned saved = _mm_getcsr();
    _mm_setcsr((saved & RAISED_FLAGS) | NO_TRAPS | (flush_subnormals ? FLUSH_INPUTS_AND_OUTPUTS : 0));
    return saved;
}

void ln_float_mode_restore(ln_float_mode saved) { _mm_setcsr((unsigned)saved); }
void ln_cpu_relax(void) { _mm_pause(); }

#elif defined(__linux__) && (defined(__aarch64__) || defined(__ARM_FP))
#include <sys/auxv.h>

/* The bits are Linux's, which older C libraries have no names for. */
#ifdef __aarch64__
#define READ_MODE "mrs %0, fpcr"
#define WRITE_MODE "msr fpcr, %0"

uint32_t ln_cpu_features(void) {
    const unsigned long first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
    return (first >> 1 & 1 ? LN_CPU_NEON : 0) | (first >> 20 & 1 ? LN_CPU_DOT : 0) |
           (second >> 13 & 1 ? LN_CPU_I8MM : 0);
}

enum { KEPT_MODE = 0, FLUSH = 1 << 24 };
#else
#define READ_MODE "vmrs %0, fpscr"
#define WRITE_MODE "vmsr fpscr, %0"

uint32_t ln_cpu_features(void) {
    const unsigned long bits = getauxval(AT_HWCAP);
    const bool armv6 = __ARM_ARCH >= 6 || bits >> 15 & 1; /* the thread register came with ARMv6K */
    return (armv6 ? LN_CPU_ARMV6 : 0) | (bits >> 12 & 1 ? LN_CPU_NEON : 0) | (bits >> 24 & 1 ? LN_CPU_DOT : 0);
}

/* The raised flags are kept. Without default NaNs too, the ARM1176 hands some operands to the operating system. */
enum { KEPT_MODE = 0x9f, FLUSH = 3 << 24 };
#endif

void ln_float_mode_restore(ln_float_mode saved) { __asm__ volatile(WRITE_MODE : : "r"(saved) : "memory"); }

ln_float_mode ln_float_mode_set(bool flush_subnormals) {
    ln_float_mode saved;
    __asm__ volatile(READ_MODE : "=r"(saved));
    ln_float_mode_restore((saved & KEPT_MODE) | (flush_subnormals ? FLUSH : 0));
    return saved;
}

/* `yield` is missing before ARMv6K, and does nothing on the cores of a Pi. */
void ln_cpu_relax(void) {}

#else
#include <fenv.h>

/* Standard C reaches the rounding mode only. */
uint32_t ln_cpu_features(void) { return 0; }

ln_float_mode ln_float_mode_set(bool flush_subnormals) {
    (void)flush_subnormals;
    const int saved = fegetround();
    fesetround(FE_TONEAREST);
    return (ln_float_mode)saved;
}

void ln_float_mode_restore(ln_float_mode saved) { fesetround((int)saved); }
void ln_cpu_relax(void) {}
#endif
