/* What this CPU can do, and its floating-point mode. */
#ifndef LN_BASE_CPU_H
#define LN_BASE_CPU_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LN_CPU_AVX2 = 1 << 0,   /* with FMA */
    LN_CPU_AVX512 = 1 << 1, /* F, BW, DQ and VL */
    LN_CPU_AVX512_VNNI = 1 << 2,
    LN_CPU_AVX512_VBMI = 1 << 3,
    LN_CPU_ARMV6 = 1 << 4, /* with VFP */
    LN_CPU_NEON = 1 << 5,
    LN_CPU_DOT = 1 << 6,
    LN_CPU_I8MM = 1 << 7
};

/* The features that both the CPU and the operating system support. */
uint32_t ln_cpu_features(void);

typedef unsigned long ln_float_mode;

/* Makes this thread round to nearest without traps, and says whether subnormals, which are slow, count as zero.
 * Returns what ln_float_mode_restore needs. */
ln_float_mode ln_float_mode_set(bool flush_subnormals);
void ln_float_mode_restore(ln_float_mode saved);

/* For the body of a spin loop. */
void ln_cpu_relax(void);

#endif
