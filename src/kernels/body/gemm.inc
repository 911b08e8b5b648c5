/* ln_gemm_fn, for either type. */
#include "kernels/body/gemm_tiles.h"

LN_INLINE void finish_tile(const ln_gemm_params *p, ln_sums sums[][TILE_PIXELS], const uint8_t *scales, uint8_t *y,
                           size_t pixels, size_t blocks) {
    LN_UNROLLED_FOR (b, blocks)
        LN_UNROLLED_FOR (quad, (pixels + 3) / 4) {
            const size_t vectors = ln_min(4, pixels - 4 * quad);
            ln_sums_finish(y + b * p->y_block_stride + 4 * quad * LN_PIXEL_BYTES, &sums[b][4 * quad], vectors,
                           vectors * LN_LANES, scales + b * LN_SCALE_BYTES, &p->epilogue);
        }
}

/* A job has one such tile at most, so it goes through memory to keep the code small. */
LN_INLINE void finish_part_of_quad(const ln_gemm_params *p, ln_sums sums[][TILE_PIXELS], const uint8_t *scales,
                                   uint8_t *y, size_t pixels, size_t blocks) {
    ln_sums copy[TILE_BLOCKS][LN_QUAD];
    LN_UNROLLED_FOR (b, blocks)
        LN_UNROLLED_FOR (m, LN_QUAD) copy[b][m] = sums[b][m];
    LN_OPAQUE(blocks);
    for (size_t b = 0; b < blocks; b++)
        ln_sums_finish(y + b * p->y_block_stride, copy[b], LN_QUAD, pixels % LN_QUAD * LN_LANES,
                       scales + b * LN_SCALE_BYTES, &p->epilogue);
}

LN_INLINE void gemm_tile(const ln_gemm_params *p, const ln_gemm_job *job, pixel_cursor *at, size_t pixels,
                         size_t blocks) {
    const size_t first = at->index;
    tile_input input;
    take_tile(p, job, at, pixels, &input);

    ln_sums sums[TILE_BLOCKS][TILE_PIXELS];
    const uint8_t *w = job->panel + blocks * LN_VECTOR_BYTES;
    const size_t done = start_sums(sums, job->panel, &input, p->tap_count, w, pixels, blocks);
    if (job->addend) {
        LN_UNROLLED_FOR (b, blocks)
            LN_UNROLLED_FOR (m, pixels)
                sums[b][m] =
                    ln_sums_add(sums[b][m], ln_gemm_load_addend(job->addend, first + m, b * p->y_block_stride));
    }
    const uint8_t *scales =
        add_taps(sums, &input, p->tap_count - done, w + done * blocks * LN_GEMM_WEIGHT_BYTES, pixels, blocks);
    uint8_t *y = job->y + first * LN_PIXEL_BYTES;
    if (__builtin_expect(input.pixels == pixels, 1))
        finish_tile(p, sums, scales, y, pixels, blocks);
    else
        finish_part_of_quad(p, sums, scales, y, input.pixels, blocks);
}

/* Separate functions, so that each has the registers to itself. */
static LN_OUTLINE void gemm_tiles(const ln_gemm_params *p, const ln_gemm_job *job) {
    gemm_variant(*p, *job, TILE_PIXELS, false);
}
static LN_OUTLINE void gemm_in_doubles(const ln_gemm_params *p, const ln_gemm_job *job) {
    if (job->pixels == 1)
        gemv_panels(*p, *job, true);
    else
        gemm_variant(*p, *job, 2, true);
}
static LN_OUTLINE void gemv(const ln_gemm_params *p, const ln_gemm_job *job) { gemv_panels(*p, *job, false); }

void LN_KERNEL(ln_gemm)(const ln_gemm_params *p, const ln_gemm_job *job) {
    const unsigned saved = ln_sums_begin();
    if (LN_ELEMENT_BYTES == 1 && !LN_FIXED_SCALES && p->epilogue.wide)
        gemm_in_doubles(p, job);
    else if (job->pixels == 1)
        gemv(p, job);
    else
        gemm_tiles(p, job);
    ln_sums_end(saved);
}
