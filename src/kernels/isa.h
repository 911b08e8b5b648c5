/* What a kernel file needs to be compiled once for each set, whose name it defines as LN_ISA. */
#ifndef LN_KERNELS_ISA_H
#define LN_KERNELS_ISA_H

#include <stdbool.h>
#include <string.h>

#include "kernels/sets.h"

#define LN_PASTE_(a, b) a##_##b
#define LN_PASTE(a, b) LN_PASTE_(a, b)
#define LN_FOR_ISA(name) LN_PASTE(name, LN_ISA)

#define LN_OUTLINE __attribute__((noinline, unused))

/* LN_INLINE is so that constant arguments select one variant, with its arrays in registers. An unrolled loop's `count`
 * must be a constant once inlined: clang would obey gcc's pragma before that, and then keep arrays in memory. A build
 * defines LN_COMPACT for kernels whose size matters more than their speed. */
#ifdef LN_COMPACT
#define LN_INLINE static inline __attribute__((unused))
#define LN_UNROLL
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized" /* it cannot tell how much of an array a variant uses */
#endif
#elif defined(__clang__)
#define LN_INLINE static inline __attribute__((always_inline))
#define LN_UNROLL _Pragma("clang loop unroll(full)")
#else
#define LN_INLINE static inline __attribute__((always_inline))
#define LN_UNROLL _Pragma("GCC unroll 32")
#endif
#define LN_UNROLLED_FOR(i, count) LN_UNROLL for (size_t i = 0; (i) < (count); (i)++)

/* Hides where an integer or pointer came from. gcc otherwise gives each constant offset from it a register of its
 * own, and spills them. */
#define LN_OPAQUE(value) __asm__("" : "+r"(value))

#endif
