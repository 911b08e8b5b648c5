/* ln_gemm_wide_fn, for any type. */
#include "kernels/body/gemm_tiles.h"

enum { FLOAT_INPUT = LN_ELEMENT_BYTES > 1 };

/* A tile's totals pass through memory to the stores, whose registers would otherwise crowd out the sums. */
typedef ln_vi tile_totals[TILE_BLOCKS][TILE_PIXELS];

typedef struct finished_tile {
    size_t first_pixel, pixels, blocks;
    const uint8_t *bias;
} finished_tile;

static LN_OUTLINE void store_integers(const ln_gemm_params *p, const ln_gemm_job *job, tile_totals totals,
                                      finished_tile t) {
    for (size_t b = 0; b < t.blocks; b++) {
        uint8_t *y = job->y + b * p->y_block_stride + t.first_pixel * LN_VECTOR_BYTES;
        const ln_vi bias = ln_vi_load(job->panel + b * LN_VECTOR_BYTES);
        for (size_t m = 0; m < t.pixels; m++) {
            ln_vi sum = ln_vi_add(totals[b][m] >> LN_WEIGHT_SHIFT, bias);
            if (job->addend) sum = ln_vi_add(sum, (ln_vi)ln_gemm_load_addend(job->addend, t.first_pixel + m, 0));
            ln_vi_store(y + m * LN_VECTOR_BYTES, sum);
        }
    }
}

LN_INLINE void store_floats(const ln_gemm_params *p, const ln_gemm_job *job, tile_totals totals, finished_tile t) {
    const ln_vf min = ln_vf_splat(p->epilogue.min), max = ln_vf_splat(p->epilogue.max);
    static const ln_row_range of_floats = {1, 0};
    const size_t ranges_step = FLOAT_INPUT ? 0 : p->ranges_step, block_stride = p->y_block_stride;
    const ln_row_range *range = FLOAT_INPUT ? &of_floats : job->ranges + t.first_pixel * ranges_step;
    const uint8_t *addend = job->addend;
    uint8_t *y = job->y;
    ln_vf weight_totals[TILE_BLOCKS], biases[TILE_BLOCKS];
    LN_UNROLLED_FOR (b, t.blocks) {
        weight_totals[b] = -ln_vf_load(job->panel + b * LN_VECTOR_BYTES);
        biases[b] = ln_vf_load(t.bias + b * LN_VECTOR_BYTES);
    }
    for (size_t m = 0; m < t.pixels; m++, range += ranges_step) {
        const ln_row_range row = *range;
        LN_UNROLLED_FOR (b, t.blocks) {
            const size_t at = b * block_stride + (t.first_pixel + m) * LN_VECTOR_BYTES;
            ln_vf v = (ln_vf)totals[b][m];
            if (LN_X_MASK) v += ln_vf_load(t.bias + (t.blocks + b) * LN_VECTOR_BYTES);
            if (!FLOAT_INPUT) v = ln_vf_muladd(weight_totals[b], ln_vf_splat(row.zero_point), v);
            v = ln_vf_muladd(v, ln_vf_splat(row.scale), biases[b]);
            if (addend) v += ln_vf_load(addend + at);
            ln_vf_store(y + at, ln_vf_min(max, ln_vf_max(min, v)));
        }
    }
}

LN_INLINE void gemm_tile(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, size_t pixels,
                         size_t blocks) {
    static const tile_totals zeros;
    const size_t first_pixel = at->index, row_bytes = blocks * LN_VECTOR_BYTES;
    const uint8_t *w = job->panel + row_bytes;
    tile_totals totals;
    tile_input input;
    take_tile(p, job, at, pixels, &input);
    size_t done = 0;
    do {
        ln_sums sums[TILE_BLOCKS][TILE_PIXELS];
        LN_UNROLLED_FOR (b, blocks)
            LN_UNROLLED_FOR (m, pixels) sums[b][m] = (ln_sums){0};
        w = add_taps(sums, &input, p->part_taps, w, pixels, blocks);
        const ln_vi *before = done ? totals[0] : zeros[0];
        LN_OPAQUE(before);
        if (!FLOAT_INPUT && !job->ranges) {
            LN_UNROLLED_FOR (b, blocks)
                LN_UNROLLED_FOR (m, pixels) totals[b][m] = (ln_vi)sums[b][m];
            store_integers(p, job, totals, (finished_tile){first_pixel, input.pixels, blocks, NULL});
            return;
        }
        LN_UNROLLED_FOR (b, blocks) {
            const ln_vf scale = ln_vf_load(w + b * LN_VECTOR_BYTES) * (1.0f / (1 << LN_WEIGHT_SHIFT));
            LN_UNROLLED_FOR (m, pixels)
                totals[b][m] = (ln_vi)ln_vf_muladd(__builtin_convertvector(sums[b][m], ln_vf), scale,
                                                   (ln_vf)before[b * TILE_PIXELS + m]);
        }
        w += row_bytes;
        done += p->part_taps;
    } while (done != p->tap_count);
    store_floats(p, job, totals, (finished_tile){first_pixel, input.pixels, blocks, w});
}

/* Separate functions, so that each has the registers to itself. */
static LN_OUTLINE void gemm_tiles(const ln_gemm_params *p, const ln_gemm_job *job) {
    gemm_variant(*p, *job, TILE_PIXELS, false);
}
static LN_OUTLINE void gemv(const ln_gemm_params *p, const ln_gemm_job *job) { gemv_panels(*p, *job, false); }

void LN_KERNEL(ln_gemm_wide)(const ln_gemm_params *p, const ln_gemm_job *job) {
    (job->pixels == 1 ? gemv : gemm_tiles)(p, job);
}
