/* Convolutions as gemm steps. The input is read in whatever layout it has, through a table of taps; it is staged first
 * only if it needs a border, a flip or widening. */
#include "lower/conv.h"

/* The input as the kernel reads it: images with no padding left to imagine. */
typedef struct staged_input {
    ln_value value;
    size_t height, width;
    uint32_t flip; /* that gathering has yet to apply */
} staged_input;

static struct ln_border_axis pad_axis(size_t in, size_t out, size_t stride, size_t reach, size_t before) {
    const size_t covered = (out - 1) * stride + reach;
    return (struct ln_border_axis){in, before, covered > before + in ? covered - before - in : 0};
}

static linnet_status stage_input(ln_lowering *l, const ln_conv *c, staged_input *staged) {
    const ln_window *w = &c->params.window;
    ln_value x = ln_layout_now(l, c->in);
    LN_TRY(ln_read_as(l, c->in, &x));

    const struct ln_border_axis rows =
        pad_axis(w->in_height, w->out_height, w->stride_y, (size_t)(w->height - 1) * w->dilation_y + 1, w->pad_top);
    const struct ln_border_axis columns =
        pad_axis(w->in_width, w->out_width, w->stride_x, (size_t)(w->width - 1) * w->dilation_x + 1, w->pad_left);
    const bool flips = c->in->type == LINNET_INT8 && !x.flipped, gathers = l->backend->gathered_bytes;
    ln_border border = {.rank = 4,
                        .axes = {{.size = ln_value_blocks(&x) * c->images}, rows, columns, {.size = x.block}},
                        .element_bytes = x.element_bytes,
                        .flip = flips && !gathers,
                        .widen = c->filter.analysis && l->backend->dot_depth < LN_TAP_BYTES};
    *staged = (staged_input){x, rows.before + rows.size + rows.after, columns.before + columns.size + columns.after,
                             flips && gathers ? LN_FLIP_PATTERN : 0};
    staged->value.pixels = ln_size_product((size_t[]){c->images, staged->height, staged->width}, 3);
    if (!border.flip && !border.widen && staged->height == rows.size && staged->width == columns.size) return LINNET_OK;
    if (border.widen) staged->value.element_bytes = 2;
    border.fill = ln_pattern(&c->params.x_zero_point, staged->value.element_bytes) ^ staged->flip;
    LN_TRY(ln_make_room(l, &staged->value));
    return ln_add_border(l, &border, staged->value.ref, x.ref);
}

typedef struct taps {
    size_t count, depth;
    uint32_t *offsets;
    ln_tap_element *elements;
    bool extendable; /* the last tap may take more elements */
} taps;

static void add_tap(taps *t, size_t offset) {
    for (size_t i = 0; i < t->depth; i++) t->elements[t->count * t->depth + i] = (ln_tap_element){0, LN_NO_CHANNEL};
    t->offsets[t->count++] = (uint32_t)offset;
}

/* Ends a part with taps of no weight, until it has whole groups. */
static void end_part(taps *t, size_t group) {
    while (t->count % group) add_tap(t, t->offsets[t->count - 1] + LN_TAP_BYTES);
    t->extendable = false;
}

/* Puts an element in the last tap if that covers it, or else in a new one. Elements come in rising order. */
static void add_element(taps *t, size_t offset, ln_tap_element element) {
    if (!t->extendable || offset - t->offsets[t->count - 1] >= LN_TAP_BYTES) add_tap(t, offset);
    const size_t last = t->count - 1;
    t->elements[last * t->depth + (offset - t->offsets[last]) * t->depth / LN_TAP_BYTES] = element;
    t->extendable = true;
}

/* Lists the taps for input channels first..end. No tap spans two rows or blocks, so that the order of the weights
 * depends on the input's block alone and not on its size. */
static linnet_status list_taps(ln_lowering *l, const ln_conv *c, const staged_input *x, size_t first, size_t end,
                               taps *t) {
    const ln_window *w = &c->params.window;
    const ln_value *v = &x->value;
    const size_t group = ln_gemm_tap_group(l->backend, &c->filter),
                 part_inputs = c->params.in_channels / c->params.parts;
    const size_t most = ln_size_add(ln_size_multiply(ln_filter_taps(&c->filter), end - first), group);
    *t = (taps){.depth = ln_gemm_depth(l->backend, &c->filter)};
    LN_TRY_TAKE(l->scratch, t->offsets, most, l->err);
    LN_TRY_TAKE(l->scratch, t->elements, ln_size_multiply(most, t->depth), l->err);
    for (size_t base = first - first % v->block; base < end; base += v->block) {
        for (size_t i = 0; i < w->height; i++) {
            t->extendable = false;
            for (size_t j = 0; j < w->width; j++) {
                const size_t pixel = i * w->dilation_y * x->width + j * w->dilation_x;
                for (size_t channel = ln_max(base, first); channel < ln_min(base + v->block, end); channel++) {
                    if (c->params.parts > 1 && channel % part_inputs == 0) end_part(t, group);
                    add_element(t, (base * v->pixels + pixel * v->block + channel - base) * v->element_bytes,
                                (ln_tap_element){(uint32_t)(i * w->width + j), (uint32_t)channel});
                }
            }
        }
    }
    end_part(t, group);
    return LINNET_OK;
}

/* How the kernel walks from pixel to pixel. Rows and images that follow on without a gap are one long row. */
static ln_gemm_step walk_pixels(const ln_conv *c, const staged_input *x) {
    const ln_window *w = &c->params.window;
    const size_t pixel_bytes = ln_value_pixel_bytes(&x->value);
    const size_t row_stride = w->out_height > 1 ? w->stride_y * x->width * pixel_bytes : 0;
    const size_t pixel_stride = w->out_width > 1 ? w->stride_x * pixel_bytes : row_stride;
    ln_gemm_step s = {.gemm = {.row_pixels = w->out_width,
                               .x_pixel_stride = (uint32_t)pixel_stride,
                               .x_row_stride = (uint32_t)row_stride},
                      .images = (uint32_t)c->images,
                      .image_pixels = w->out_height * w->out_width,
                      .x_image_stride = (uint32_t)(x->height * x->width * pixel_bytes)};
    if (w->out_height > 1 && row_stride != w->out_width * pixel_stride) return s;
    if (s.image_pixels == 1) s.gemm.x_pixel_stride = s.x_image_stride;
    if (!c->ranges && !c->packed.buffer && s.x_image_stride == (uint64_t)s.image_pixels * s.gemm.x_pixel_stride) {
        s.image_pixels *= s.images;
        s.images = 1;
    }
    s.gemm.row_pixels = s.image_pixels;
    s.gemm.x_row_stride = 0;
    return s;
}

/* A chunk of input and one panel share L1 if they can. Larger panels come from L2 whatever the chunk. */
static size_t choose_chunk(const ln_backend *backend, size_t pixel_bytes, size_t panel_bytes) {
    const size_t in_l1 = backend->l1_bytes / 2, least = backend->gathered_bytes ? 16 : 64;
    const size_t budget = panel_bytes < in_l1 ? in_l1 : ln_max(in_l1, backend->l2_bytes / 4);
    const size_t pixels = ln_min(ln_max(budget / pixel_bytes, least), LN_GEMM_MAX_CHUNK);
    return pixels - pixels % backend->tile_pixels;
}

/* Whether each run of so many taps adjoins within itself, and starts `stride` after the one before. */
static bool taps_are_regular(const taps *t, size_t run, size_t stride) {
    for (size_t i = 0; i < t->count; i++)
        if (t->offsets[i] != t->offsets[0] + i / run * stride + i % run * LN_TAP_BYTES) return false;
    return true;
}

/* Blocked floats are already in quads for a pointwise layer. It gathers even so where many panels would each come back
 * to blocks that crowd into a few sets of the cache. */
static void plan_quads(const ln_backend *backend, const ln_conv *c, const staged_input *x, const taps *t,
                       ln_gemm_step *s) {
    enum { FLOAT_RUN_BYTES = LN_FLOAT_RUN * sizeof(float), ALIASING_BYTES = 1024, CACHE_WAYS = 4 };
    ln_gemm_params *p = &s->gemm;
    const bool floats = !c->filter.analysis;
    const size_t runs = floats ? ln_divide_up(t->count, LN_FLOAT_RUN) : t->count;
    const size_t stride = runs > 1 && floats ? t->offsets[LN_FLOAT_RUN] : 0;
    const bool in_place = floats && !t->offsets[0] && taps_are_regular(t, LN_FLOAT_RUN, stride) &&
                          (s->image_pixels == 1 || (p->x_pixel_stride == FLOAT_RUN_BYTES && !p->x_row_stride));
    const bool crowded = stride % ALIASING_BYTES == 0 && runs > 2 * CACHE_WAYS && s->blocks > 2 * s->panel_blocks;
    s->in_quads = true;
    s->gathers = !in_place || crowded;
    p->run_stride =
        (uint32_t)(!s->gathers ? stride
                               : LN_QUAD * (floats ? FLOAT_RUN_BYTES : LN_TAP_BYTES * backend->gathered_bytes));
    p->quad_stride = s->gathers ? (uint32_t)runs * p->run_stride : LN_QUAD * FLOAT_RUN_BYTES;
    p->x_flip = x->flip;
    p->x_mask = backend->x_mask;
    p->taps_adjoin = taps_are_regular(t, 1, LN_TAP_BYTES);
}

static ln_contract choose_contract(const ln_conv *c) {
    if (c->filter.narrow_bytes) return c->filter.narrow_bytes == 1 ? LN_gemm_wide_s8 : LN_gemm_wide_f16;
    if (!c->filter.analysis) return LN_gemm_f32;
    if (ln_is_8_bit(c->out)) return c->filter.folded ? LN_gemm_q4 : LN_gemm_q8;
    return c->filter.folded ? LN_gemm_wide_q4 : LN_gemm_wide_q8;
}

static void pack(const void *packing, uint8_t *data) { ln_pack_gemm(packing, data); }

/* Adds the step for output blocks first..end, which reads the input channels of their groups. */
static linnet_status add_blocks(ln_lowering *l, const ln_conv *c, const staged_input *x, const ln_value *y,
                                const ln_value *addend, size_t first, size_t end) {
    const size_t group_inputs = c->params.in_channels / c->params.groups,
                 group_outputs = y->channels / c->params.groups;
    const size_t first_output = first * y->block, end_output = ln_min(end * y->block, y->channels);
    taps t;
    LN_TRY(list_taps(l, c, x, first_output / group_outputs * group_inputs,
                     ln_divide_up(end_output, group_outputs) * group_inputs, &t));
    const ln_gemm_packing packing = {l->backend, &c->filter, first, end - first, t.count, t.elements};
    const size_t block_bytes = ln_gemm_block_bytes(&packing), y_at = first * ln_value_block_bytes(y);
    const size_t packed_bytes = ln_size_multiply(block_bytes, packing.blocks);

    ln_gemm_step s = walk_pixels(c, x);
    s.gemm.tap_count = (uint32_t)t.count;
    s.gemm.y_block_stride = (uint32_t)ln_value_block_bytes(y);
    s.gemm.weight_offset = ln_gemm_weight_offset(&c->filter);
    s.gemm.part_taps = s.gemm.tap_count / c->params.parts;
    s.gemm.ranges_step = c->params.ranges_step;
    s.w_image_stride = c->packed.buffer ? (uint32_t)packed_bytes : 0;
    s.gemm.epilogue = c->params.epilogue;
    s.y_pixel_bytes = (uint32_t)ln_value_pixel_bytes(y);
    s.blocks = (uint32_t)packing.blocks;
    s.panel_blocks = (uint32_t)l->backend->tile_blocks;
    s.gemm.packed_block_bytes = (uint32_t)block_bytes;
    s.tile_pixels = (uint32_t)l->backend->tile_pixels;
    if (l->backend->gathered_bytes) plan_quads(l->backend, c, x, &t, &s);
    const size_t pixel_bytes = ln_max(s.gathers ? s.gemm.quad_stride / LN_QUAD : t.count * LN_TAP_BYTES, 1);
    s.chunk_pixels = (uint32_t)choose_chunk(l->backend, pixel_bytes, block_bytes * s.panel_blocks);
    /* Each thread reads all of whichever is not divided, so divide the larger. */
    const size_t panels = ln_divide_up(s.blocks, s.panel_blocks);
    s.units_are_panels = panels > 1 && y->pixels < 100 && packed_bytes > ln_value_bytes(&x->value);

    ln_step step = {.kind = LN_STEP_gemm,
                    .params = &s,
                    .params_bytes = sizeof s,
                    .kernel_count = 1,
                    .kernels = {ln_kernel_for(l, choose_contract(c))},
                    .operands = {ln_ref_at(y->ref, y_at), x->value.ref,
                                 c->packed, [LN_ADDEND] = ln_ref_at(addend->ref, c->addend ? y_at : 0)},
                    .units = s.units_are_panels ? panels : s.images * ln_gemm_image_tiles(&s),
                    .cost = (uint64_t)(y->pixels + 3) * s.blocks * (t.count + 3),
                    .macs = ln_conv_macs(c, end_output - first_output)};
    if (s.gathers) {
        step.kernels[step.kernel_count++] = ln_kernel_for(l, c->filter.analysis ? LN_gather_q8 : LN_gather_f32);
        step.scratch_bytes =
            ln_size_add(ln_size_multiply(ln_min(s.chunk_pixels, ln_round_up(s.image_pixels, LN_QUAD)), pixel_bytes),
                        l->backend->slack_bytes);
    }
    if (s.gemm.weight_offset) step.kernels[step.kernel_count++] = ln_kernel_for(l, LN_gemm_offsets_q8);
    LN_TRY(ln_read_plain(l, c->ranges, &step.operands[LN_RANGES]));
    if (!c->packed.buffer)
        LN_TRY(ln_node_constant(l, pack, &packing, packed_bytes,
                                (uintptr_t[3]){first, x->value.block, c->params.groups}, &step.operands[LN_WEIGHTS]));
    LN_TRY(ln_plan_add_table(l->plan, t.offsets, t.count * sizeof *t.offsets, &step.operands[LN_TABLE], l->err));
    return ln_add_step(l, step);
}

linnet_status ln_lower_to_gemm(ln_lowering *l, const ln_conv *c) {
    staged_input x;
    ln_value y = ln_layout(c->out, l->backend->lanes), addend = {0};
    LN_TRY(stage_input(l, c, &x));
    if (c->addend) {
        addend = y;
        LN_TRY(ln_read_as(l, c->addend, &addend));
    }
    LN_TRY(ln_make_output(l, &y));
    /* Blocks within one group share a step. One that straddles groups has its own, with zeros between the groups. */
    const size_t group_outputs = y.channels / c->params.groups, blocks = ln_value_blocks(&y);
    for (size_t first = 0, end; first < blocks; first = end) {
        const size_t group_end = (first * y.block / group_outputs + 1) * group_outputs;
        end = group_end == y.channels ? blocks : ln_max(group_end / y.block, first + 1);
        LN_TRY(add_blocks(l, c, &x, &y, &addend, first, end));
    }
    return LINNET_OK;
}
