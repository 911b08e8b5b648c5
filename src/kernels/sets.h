/* Which kernels each instruction set has. X(what, type, isa) stands for the function ln_<what>_<type>_<isa>, of
 * contract ln_<what>_fn. The planner reads these lists for every set; the runtime links the sets that were built. */
#ifndef LN_KERNELS_SETS_H
#define LN_KERNELS_SETS_H

#include "kernels/contracts.h"

/* clang-format off */
/* Written as vectors, with a naive twin in the reference set. */
#define LN_PLAIN_KERNELS(X, isa)                                                                 \
    X(copy, bytes, isa) X(fill, bytes, isa) X(repeat, bytes, isa) X(transpose, bytes, isa)       \
    X(average_pool, f32, isa) X(max_pool, f32, isa) X(mean, f32, isa) X(resize, f32, isa)        \
    X(binary, f32, isa) X(unary, f32, isa) X(softmax, f32, isa) X(fft, f32, isa)                 \
    X(average_pool, q8, isa) X(max_pool, q8, isa) X(mean, q8, isa) X(resize, q8, isa)            \
    X(binary, q8, isa) X(quantize, q8, isa) X(dequantize, q8, isa) X(quantize_rows, q8, isa)     \
    X(average_pool, q16, isa) X(max_pool, q16, isa) X(mean, q16, isa)                            \
    X(binary, q16, isa) X(quantize, q16, isa) X(dequantize, q16, isa)

/* Written once as plain loops, which the compiler vectorizes for each set. */
#define LN_LOOP_KERNELS(X, isa)                                                                  \
    X(select, bytes, isa) X(binary, any, isa) X(compare, any, isa) X(cast, any, isa)             \
    X(rescale, any, isa) X(lookup, q16, isa) X(softmax, any, isa)                                \
    X(reduce, any, isa) X(arg, any, isa) X(scan, any, isa) X(top, any, isa)

#define LN_MULTIPLY_Q8_KERNELS(X, isa) X(gemm, q8, isa) X(gemm_wide, q8, isa) X(pack, q8, isa)
#define LN_MULTIPLY_Q4_KERNELS(X, isa) X(gemm, q4, isa) X(gemm_wide, q4, isa)
#define LN_DOT_KERNELS(X, isa) LN_MULTIPLY_Q8_KERNELS(X, isa) LN_MULTIPLY_Q4_KERNELS(X, isa)

#define LN_PACKED_KERNELS(X, isa)                                                                \
    X(gemm, f32, isa) X(pack, f32, isa) X(depthwise, f32, isa) X(depthwise, q8, isa)             \
    X(winograd_in, f32, isa) X(winograd_out, f32, isa) X(lstm_cell, f32, isa)                    \
    LN_MULTIPLY_Q8_KERNELS(X, isa) X(gemm_offsets, q8, isa)

/* For sets that convert weights to floats about as fast as they load them. */
#define LN_NARROW_WEIGHT_KERNELS(X, isa) X(gemm_wide, f16, isa) X(gemm_wide, s8, isa)

#define LN_REFERENCE_ONLY_KERNELS(X, isa)                                                        \
    X(conv, f32, isa) X(conv, q8, isa) X(conv_wide, q8, isa) X(binary, f64, isa) X(unary, f64, isa)

#define LN_VECTOR_KERNELS(X, isa)                                                                \
    LN_PLAIN_KERNELS(X, isa) LN_LOOP_KERNELS(X, isa) LN_PACKED_KERNELS(X, isa) LN_MULTIPLY_Q4_KERNELS(X, isa)

#define LN_X86_KERNELS(X, isa)                                                                   \
    LN_VECTOR_KERNELS(X, isa) LN_NARROW_WEIGHT_KERNELS(X, isa) X(lookup, q8, isa) X(widen, bytes, isa)

#define LN_KERNELS_reference(X)                                                                  \
    LN_PLAIN_KERNELS(X, reference) LN_LOOP_KERNELS(X, reference) LN_REFERENCE_ONLY_KERNELS(X, reference) \
    X(lookup, q8, reference) X(widen, bytes, reference)
#define LN_KERNELS_portable(X) LN_VECTOR_KERNELS(X, portable) X(widen, bytes, portable)
#define LN_KERNELS_avx2(X) LN_X86_KERNELS(X, avx2)
#define LN_KERNELS_avx512(X) LN_X86_KERNELS(X, avx512)
#define LN_KERNELS_avx512vnni(X) LN_DOT_KERNELS(X, avx512vnni) X(gemm_offsets, q8, avx512vnni)
#define LN_KERNELS_avx512vbmi(X) X(depthwise_quads, q8, avx512vbmi) X(lookup, q8, avx512vbmi)

#define LN_GATHER_KERNELS(X, isa) X(gather, f32, isa) X(gather, q8, isa)
#define LN_NEON_KERNELS(X, isa)                                                                  \
    LN_VECTOR_KERNELS(X, isa) LN_GATHER_KERNELS(X, isa) X(depthwise_3x3, q8, isa) X(lookup, q8, isa)

#define LN_KERNELS_armv6(X)                                                                      \
    LN_PLAIN_KERNELS(X, armv6) LN_PACKED_KERNELS(X, armv6) LN_GATHER_KERNELS(X, armv6) X(lookup, q8, armv6)
#define LN_KERNELS_neon32(X) LN_NEON_KERNELS(X, neon32)
#define LN_KERNELS_neondot32(X) LN_DOT_KERNELS(X, neondot32)
#define LN_KERNELS_neon(X) LN_NEON_KERNELS(X, neon)
#define LN_KERNELS_neondot(X) LN_DOT_KERNELS(X, neondot) X(depthwise_quads, q8, neondot)
#define LN_KERNELS_neoni8mm(X) LN_DOT_KERNELS(X, neoni8mm)

/* The NEON folders build one set or the other. */
#ifdef __arm__
#define LN_OF_THIS_WIDTH(isa) isa##32
#else
#define LN_OF_THIS_WIDTH(isa) isa
#endif

#define LN_EVERY_CONTRACT(X)                                                                     \
    LN_X86_KERNELS(X, any) LN_REFERENCE_ONLY_KERNELS(X, any) LN_GATHER_KERNELS(X, any)           \
    X(depthwise_quads, q8, any) X(depthwise_3x3, q8, any)

#define LN_EVERY_ISA(X) \
    X(reference) X(portable) X(avx2) X(avx512) X(avx512vnni) X(avx512vbmi)                       \
    X(armv6) X(neon32) X(neondot32) X(neon) X(neondot) X(neoni8mm)

#define LN_CONTRACT_ID(what, type, isa) LN_##what##_##type,
typedef enum ln_contract { LN_EVERY_CONTRACT(LN_CONTRACT_ID) LN_CONTRACT_COUNT } ln_contract;

_Static_assert(LN_CONTRACT_COUNT <= 64, "a set lists its contracts in 64 bits");

#define LN_ISA_ID(isa) LN_ISA_##isa,
typedef enum ln_isa { LN_EVERY_ISA(LN_ISA_ID) LN_ISA_COUNT } ln_isa;

#define LN_DECLARE_KERNEL(what, type, isa) ln_##what##_fn ln_##what##_##type##_##isa;
#define LN_DECLARE_KERNELS(isa) LN_KERNELS_##isa(LN_DECLARE_KERNEL)
LN_EVERY_ISA(LN_DECLARE_KERNELS)

/* The geometry that a set's kernels and the planner share: lanes in a vector, the largest gemm tile in pixels and
 * blocks, and the integers that one lane of a q8 gemm multiplies at once. */
enum {
    LN_LANES_portable = 4,    LN_TILE_PIXELS_portable = 4,   LN_TILE_BLOCKS_portable = 2,   LN_DOT_DEPTH_portable = 2,
    LN_LANES_avx2 = 8,        LN_TILE_PIXELS_avx2 = 6,       LN_TILE_BLOCKS_avx2 = 2,       LN_DOT_DEPTH_avx2 = 2,
    LN_LANES_avx512 = 16,     LN_TILE_PIXELS_avx512 = 8,     LN_TILE_BLOCKS_avx512 = 3,     LN_DOT_DEPTH_avx512 = 2,
    LN_LANES_avx512vnni = 16, LN_TILE_PIXELS_avx512vnni = 8, LN_TILE_BLOCKS_avx512vnni = 3, LN_DOT_DEPTH_avx512vnni = 4,
    LN_LANES_avx512vbmi = 16,
    LN_LANES_armv6 = 4,       LN_TILE_PIXELS_armv6 = 4,      LN_TILE_BLOCKS_armv6 = 1,      LN_DOT_DEPTH_armv6 = 4,
    LN_LANES_neon32 = 4,      LN_TILE_PIXELS_neon32 = 4,     LN_TILE_BLOCKS_neon32 = 2,     LN_DOT_DEPTH_neon32 = 4,
    LN_LANES_neondot32 = 4,   LN_TILE_PIXELS_neondot32 = 4,  LN_TILE_BLOCKS_neondot32 = 2,  LN_DOT_DEPTH_neondot32 = 4,
    LN_LANES_neon = 4,        LN_TILE_PIXELS_neon = 4,       LN_TILE_BLOCKS_neon = 4,       LN_DOT_DEPTH_neon = 4,
    LN_LANES_neondot = 4,     LN_TILE_PIXELS_neondot = 4,    LN_TILE_BLOCKS_neondot = 4,    LN_DOT_DEPTH_neondot = 4,
    LN_LANES_neoni8mm = 4,    LN_TILE_PIXELS_neoni8mm = 4,   LN_TILE_BLOCKS_neoni8mm = 4,   LN_DOT_DEPTH_neoni8mm = 8
};

/* The x_mask of a signed dot product, and of one that subtracts its second pair of products. */
#define LN_SIGNED_MASK UINT32_C(0x80808080)
#define LN_SUBTRACTING_MASK UINT32_C(0x7f7f8080)
/* clang-format on */

#endif
