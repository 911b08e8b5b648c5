/* ln_gather_fn for floats. */
#include "kernels/body/pixel_cursor.h"

enum { RUN_BYTES = LN_FLOAT_RUN * sizeof(float) };

/* Float taps rise, so the first and last of a run tell whether they all adjoin. */
LN_INLINE void gather_run(uint8_t *y, const uint8_t *const *starts, const uint32_t *taps, size_t count) {
    if (taps[count - 1] - taps[0] == (count - 1) * sizeof(float)) {
        ln_vi runs[LN_QUAD];
        LN_UNROLLED_FOR (m, LN_QUAD) runs[m] = ln_vi_load(starts[m] + taps[0]);
        LN_UNROLLED_FOR (m, LN_QUAD) ln_vi_store(y + m * RUN_BYTES, runs[m]);
        return;
    }
    LN_UNROLLED_FOR (i, LN_FLOAT_RUN) {
        if (i == count) break;
        const size_t offset = taps[i];
        LN_UNROLLED_FOR (m, LN_QUAD) memcpy(y + m * RUN_BYTES + i * sizeof(float), starts[m] + offset, sizeof(float));
    }
}

void LN_FOR_ISA(ln_gather_f32)(const ln_gemm_params *params, const ln_gemm_job *given) {
    const ln_gemm_params p = *params; /* copies, which stores cannot change */
    const ln_gemm_job job = *given;
    const size_t rest = p.tap_count % LN_FLOAT_RUN;
    const uint32_t *end = job.taps + p.tap_count - rest;
    uint8_t *y = job.y;
    for (pixel_cursor at = first_pixel(&p, &job); at.index < job.pixels;) {
        const uint8_t *starts[LN_QUAD];
        take_quad(&p, &job, &at, starts);
        for (const uint32_t *tap = job.taps; tap != end; tap += LN_FLOAT_RUN, y += LN_QUAD * RUN_BYTES)
            gather_run(y, starts, tap, LN_FLOAT_RUN);
        if (!rest) continue;
        gather_run(y, starts, end, rest);
        y += LN_QUAD * RUN_BYTES;
    }
}
