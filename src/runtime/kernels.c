#include "runtime/kernels.h"

#include "base/cpu.h"

#define ADDRESS(what, type, isa) [LN_##what##_##type] = (ln_any_kernel *)ln_##what##_##type##_##isa,
#define ADDRESSES_(isa)                                                                                                \
    [LN_ISA_##isa] = (ln_any_kernel *const[LN_CONTRACT_COUNT]) { LN_KERNELS_##isa(ADDRESS) }
#define ADDRESSES(isa) ADDRESSES_(isa)

static ln_any_kernel *const *const addresses[LN_ISA_COUNT] = {
    ADDRESSES(reference),
    ADDRESSES(portable),
#ifdef LN_BUILT_avx2
    ADDRESSES(avx2),
#endif
#ifdef LN_BUILT_avx512
    ADDRESSES(avx512),
#endif
#ifdef LN_BUILT_avx512vnni
    ADDRESSES(avx512vnni),
#endif
#ifdef LN_BUILT_avx512vbmi
    ADDRESSES(avx512vbmi),
#endif
#ifdef LN_BUILT_armv6
    ADDRESSES(armv6),
#endif
#ifdef LN_BUILT_neon
    ADDRESSES(LN_OF_THIS_WIDTH(neon)),
#endif
#ifdef LN_BUILT_neondot
    ADDRESSES(LN_OF_THIS_WIDTH(neondot)),
#endif
#ifdef LN_BUILT_neoni8mm
    ADDRESSES(neoni8mm),
#endif
};

bool ln_isa_is_built(ln_isa isa) { return addresses[isa] != NULL; }

uint32_t ln_runnable_isas(void) {
    const uint32_t features = ln_cpu_features();
    uint32_t isas = 0;
    for (ln_isa isa = 0; isa < LN_ISA_COUNT; isa++)
        if (ln_isa_is_built(isa) && !(ln_kernel_sets[isa].features & ~features)) isas |= 1u << isa;
    return isas;
}

ln_any_kernel *ln_kernel_address(ln_kernel kernel) { return addresses[kernel.isa][kernel.contract]; }

#define STEP_ADDRESS(name) ln_step_##name,

ln_step_fn *ln_step_address(ln_step_kind kind) {
    static ln_step_fn *const steps[] = {LN_EVERY_STEP(STEP_ADDRESS)};
    return steps[kind];
}
