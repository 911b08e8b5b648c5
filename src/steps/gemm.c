#include "steps/steps.h"

/* Takes a job through some panels. `first` counts its first pixel through all images. */
static inline void multiply_panels(const ln_call *call, ln_gemm_job *job, const uint8_t *weights, size_t first,
                                   ln_range panels) {
    const ln_gemm_step *s = call->params;
    const ln_gemm_params *p = &s->gemm;
    const uint8_t *addend = call->operands[LN_ADDEND];
    const size_t together = job->pixels == 1 ? panels.end - panels.first : 1;
    size_t block = ln_panel_start(panels.first, s->blocks, s->panel_blocks);
    for (size_t panel = panels.first; panel < panels.end && block < s->blocks;
         panel += together, block += job->blocks) {
        const size_t y_at = block * p->y_block_stride + first * s->y_pixel_bytes;
        job->blocks = ln_panel_start(panel + together, s->blocks, s->panel_blocks) - block;
        job->panel = weights + block * p->packed_block_bytes;
        job->y = call->operands[LN_Y] + y_at;
        if (addend) job->addend = addend + y_at;
        ((ln_gemm_fn *)call->kernels[0])(p, job);
    }
}

static void multiply(const ln_call *call, uint8_t *scratch, size_t image, ln_range pixels, ln_range panels) {
    const ln_gemm_step *s = call->params;
    const ln_gemm_params *p = &s->gemm;
    const uint8_t *x = call->operands[LN_X] + image * s->x_image_stride;
    const ln_row_range *ranges = (const ln_row_range *)call->operands[LN_RANGES];
    int32_t offsets[LN_GEMM_MAX_CHUNK];
    for (size_t first = pixels.first, count; first < pixels.end; first += count) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a row has pixels */
        const size_t row = first < p->row_pixels ? 0 : first / p->row_pixels; /* a small layer notices a division */
        count = ln_min(s->chunk_pixels, pixels.end - first);
        count -= s->in_quads && count > 1 && count % LN_QUAD == 1;
        ln_gemm_job job = {.x = x + row * p->x_row_stride,
                           .taps = (const uint32_t *)call->operands[LN_TABLE],
                           .column = first - row * p->row_pixels,
                           .pixels = count};
        if (ranges) job.ranges = ranges + (p->ranges_step ? first : image);
        if (s->gathers) {
            job.y = scratch;
            ((ln_gather_fn *)call->kernels[1])(p, &job);
            job.x = scratch;
            job.column = 0;
        }
        if (p->weight_offset) {
            job.y = (uint8_t *)offsets;
            ((ln_gemm_offsets_fn *)call->kernels[1 + s->gathers])(p, &job);
            job.addend = job.y;
        }
        multiply_panels(call, &job, call->operands[LN_WEIGHTS] + image * s->w_image_stride,
                        image * s->image_pixels + first, panels);
    }
}

ln_outcome ln_step_gemm(const ln_call *call, const ln_part *part) {
    const ln_gemm_step *s = call->params;
    for (size_t image = 0; image < s->images; image++) {
        const ln_range pixels =
            s->units_are_panels ? (ln_range){0, s->image_pixels} : ln_gemm_part_pixels(s, part, image);
        const ln_range panels =
            s->units_are_panels ? (ln_range){part->first_unit, part->end_unit} : (ln_range){0, s->blocks};
        multiply(call, part->scratch, image, pixels, panels);
    }
    return LN_DONE;
}
