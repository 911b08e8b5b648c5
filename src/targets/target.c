#include "targets/target.h"

#include "base/cpu.h"
#include "base/sizes.h"

#define CONTRACT_BIT(what, type, isa) | UINT64_C(1) << LN_##what##_##type
#define KERNEL_SET(isa, features) [LN_ISA_##isa] = {#isa, features, 0 LN_KERNELS_##isa(CONTRACT_BIT)}

const ln_kernel_set ln_kernel_sets[LN_ISA_COUNT] = {
    KERNEL_SET(reference, 0),
    KERNEL_SET(portable, 0),
    KERNEL_SET(avx2, LN_CPU_AVX2),
    KERNEL_SET(avx512, LN_CPU_AVX2 | LN_CPU_AVX512),
    KERNEL_SET(avx512vnni, LN_CPU_AVX2 | LN_CPU_AVX512 | LN_CPU_AVX512_VNNI),
    KERNEL_SET(avx512vbmi, LN_CPU_AVX2 | LN_CPU_AVX512 | LN_CPU_AVX512_VNNI | LN_CPU_AVX512_VBMI),
    KERNEL_SET(armv6, LN_CPU_ARMV6),
    KERNEL_SET(neon32, LN_CPU_NEON),
    KERNEL_SET(neondot32, LN_CPU_NEON | LN_CPU_DOT),
    KERNEL_SET(neon, LN_CPU_NEON),
    KERNEL_SET(neondot, LN_CPU_NEON | LN_CPU_DOT),
    KERNEL_SET(neoni8mm, LN_CPU_NEON | LN_CPU_DOT | LN_CPU_I8MM),
};

#define SET_(isa) (1u << LN_ISA_##isa)
#define SET(isa) SET_(isa)
#define GEOMETRY_(set)                                                                                                 \
    .isa = LN_ISA_##set, .lanes = LN_LANES_##set, .tile_pixels = LN_TILE_PIXELS_##set,                                 \
    .tile_blocks = LN_TILE_BLOCKS_##set, .dot_depth = LN_DOT_DEPTH_##set
#define GEOMETRY(set) GEOMETRY_(set)
#define VECTOR_BACKEND(set) .name = #set, GEOMETRY(set)
#define NEON(set)                                                                                                      \
    GEOMETRY(set), .gathered_bytes = 1, .fixed_scales = true, .slack_bytes = 96, .l1_bytes = 32 << 10,                 \
                   .l2_bytes = 1 << 20
#define NEON_BACKEND(set) .name = #set, NEON(LN_OF_THIS_WIDTH(set))
#define NEON_SETS (SET(reference) | SET(LN_OF_THIS_WIDTH(neon)))

static const ln_backend backends[] = {
    {.name = "reference",
     .description = "plain C that follows the definitions, with no fusion",
     .isa = LN_ISA_reference,
     .isas = SET(reference)},
    {VECTOR_BACKEND(portable), .description = "128-bit vectors in C, for any CPU",
     .isas = SET(reference) | SET(portable), .slack_bytes = 16, .l1_bytes = 32 << 10, .l2_bytes = 256 << 10},
    {VECTOR_BACKEND(avx2), .description = "x86 AVX2, FMA and F16C", .isas = SET(reference) | SET(avx2),
     .slack_bytes = 32, .l1_bytes = 32 << 10, .l2_bytes = 256 << 10},
    {VECTOR_BACKEND(avx512), .description = "x86 AVX-512 F, BW, DQ and VL", .isas = SET(reference) | SET(avx512),
     .slack_bytes = 64, .l1_bytes = 32 << 10, .l2_bytes = 1 << 20},
    {VECTOR_BACKEND(avx512vnni), .description = "x86 AVX-512 with 8-bit dot products, and VBMI where the CPU has it",
     .isas = SET(reference) | SET(avx512) | SET(avx512vnni) | SET(avx512vbmi), .slack_bytes = 384, .l1_bytes = 32 << 10,
     .l2_bytes = 1 << 20},
    {VECTOR_BACKEND(armv6), .description = "ARMv6 SIMD32 and VFP: Raspberry Pi 1 and Zero",
     .isas = SET(reference) | SET(portable) | SET(armv6), .weight_order = LN_SIMD32_ORDER, .gathered_bytes = 2,
     .fixed_scales = true, .slack_bytes = 64, .l1_bytes = 16 << 10},
    {NEON_BACKEND(neon), .description = "ARM NEON: Raspberry Pi 2 to 4", .isas = NEON_SETS,
     .weight_order = LN_BY_PAIRS_ORDER, .x_mask = LN_SUBTRACTING_MASK},
    {NEON_BACKEND(neondot), .description = "ARM NEON with 8-bit dot products: Raspberry Pi 5",
     .isas = NEON_SETS | SET(LN_OF_THIS_WIDTH(neondot)), .x_mask = LN_SIGNED_MASK},
    {.name = "neoni8mm",
     NEON(neoni8mm),
     .description = "64-bit ARM NEON with 8-bit matrix multiplies",
     .isas = SET(reference) | SET(neon) | SET(neondot) | SET(neoni8mm),
     .x_mask = LN_SIGNED_MASK},
};

const ln_backend *ln_backend_at(size_t index) { return index < LN_COUNT(backends) ? &backends[index] : NULL; }

ln_target ln_reference_target(void) { return (ln_target){&backends[0], SET(reference)}; }

ln_kernel ln_pick_kernel(const ln_target *target, ln_contract contract) {
    for (size_t isa = LN_ISA_COUNT; isa--;)
        if ((target->isas & target->backend->isas) >> isa & 1 && ln_kernel_sets[isa].contracts >> contract & 1)
            return (ln_kernel){contract, (ln_isa)isa};
    return (ln_kernel){contract, LN_ISA_COUNT};
}

#define CONTRACT_NAME(what, type, isa) #what "_" #type,

const char *ln_contract_name(ln_contract contract) {
    static const char *const names[] = {LN_EVERY_CONTRACT(CONTRACT_NAME)};
    return names[contract];
}
