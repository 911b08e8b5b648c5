/* Backends, described as data, so that any host can plan for any of them. */
#ifndef LN_TARGETS_TARGET_H
#define LN_TARGETS_TARGET_H

#include <stdbool.h>

#include "kernels/sets.h"

typedef struct ln_kernel_set {
    const char *name;
    uint32_t features;  /* LN_CPU_* that its kernels need */
    uint64_t contracts; /* a bit for each ln_contract that it has */
} ln_kernel_set;

extern const ln_kernel_set ln_kernel_sets[LN_ISA_COUNT];

/* How the bytes of one 8-bit tap of one block are packed. */
typedef enum ln_weight_order {
    LN_BY_LANE_ORDER,  /* [lanes][dot_depth] */
    LN_BY_PAIRS_ORDER, /* [2 pairs of inputs][lanes][2] */
    LN_SIMD32_ORDER    /* [2 pairs of lanes][even or odd inputs][2 inputs][2 lanes] */
} ln_weight_order;

typedef struct ln_backend {
    const char *name, *description;
    ln_isa isa; /* the set that a CPU must be able to run */
    /* The sets that it draws on, each taking the place of those before it. Their blocks have one width. */
    uint32_t isas;
    size_t lanes; /* channels in a block; 0 keeps all channels together, as files do */
    size_t tile_pixels, tile_blocks, dot_depth;
    ln_weight_order weight_order;
    size_t gathered_bytes; /* for each byte of an 8-bit gemm's input; 0 if its gemms read taps through the table */
    uint32_t x_mask;
    bool fixed_scales;
    size_t slack_bytes; /* that kernels may read before and after an input */
    size_t l1_bytes, l2_bytes;
} ln_backend;

/* Slowest first; NULL past the last. */
const ln_backend *ln_backend_at(size_t index);

/* A backend on one machine, which may lack the backend's optional sets. */
typedef struct ln_target {
    const ln_backend *backend;
    uint32_t isas; /* a bit for each ln_isa that the machine can run */
} ln_target;

ln_target ln_reference_target(void);

typedef struct ln_kernel {
    ln_contract contract;
    ln_isa isa; /* LN_ISA_COUNT when there is none */
} ln_kernel;

/* The target's best kernel for a contract. */
ln_kernel ln_pick_kernel(const ln_target *target, ln_contract contract);
static inline bool ln_has_kernel(const ln_target *target, ln_contract contract) {
    return ln_pick_kernel(target, contract).isa != LN_ISA_COUNT;
}

/* Such as "gemm_q8". */
const char *ln_contract_name(ln_contract contract);

#endif
