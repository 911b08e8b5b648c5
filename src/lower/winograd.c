/* Float 3x3 convolutions by Winograd's transform. */
#include <string.h>

#include "lower/conv.h"

static size_t row_tiles(const ln_conv *c) { return ln_divide_up(c->params.window.out_width, LN_WINOGRAD_OUT); }
static size_t image_tiles(const ln_conv *c) {
    return row_tiles(c) * ln_divide_up(c->params.window.out_height, LN_WINOGRAD_OUT);
}

/* Of one position. */
static size_t packed_block_bytes(const ln_lowering *l, const ln_conv *c) {
    return ln_gemm_block_bytes(&(ln_gemm_packing){l->backend, &c->filter, .tap_count = c->params.in_channels});
}

static uint64_t packed_bytes(const ln_lowering *l, const ln_conv *c) {
    return (uint64_t)LN_WINOGRAD_POSITIONS * packed_block_bytes(l, c) *
           ln_divide_up(c->params.out_channels, l->backend->lanes);
}

/* In vector multiplies, with the transforms and each gemm's start and end counted at what they measure. */
static uint64_t cost(const ln_lowering *l, const ln_conv *c) {
    enum { INPUT_BLOCK_COST = 260, OUTPUT_BLOCK_COST = 330 };
    const uint64_t inputs = c->params.in_channels, out_blocks = ln_divide_up(c->params.out_channels, l->backend->lanes);
    return c->images * image_tiles(c) *
           (ln_divide_up(c->params.in_channels, l->backend->lanes) * INPUT_BLOCK_COST +
            out_blocks * (OUTPUT_BLOCK_COST + LN_WINOGRAD_POSITIONS * inputs));
}

bool ln_winograd_pays(const ln_lowering *l, const ln_conv *c) {
    /* The weights grow fourfold. Beyond the cache, fewer tiles than this cannot cover the time to fetch them. */
    enum { FEWEST_TILES_CACHED = 4, FEWEST_TILES_STREAMED = 12, MOST_PACKED_BYTES = 64 << 20 };
    const ln_window *w = &c->params.window;
    if (c->filter.analysis || c->params.groups != 1 || w->height != 3 || w->width != 3 || w->stride_y != 1 ||
        w->stride_x != 1 || w->dilation_y != 1 || w->dilation_x != 1 || packed_bytes(l, c) > MOST_PACKED_BYTES)
        return false;
    const bool cached = packed_bytes(l, c) < l->backend->l2_bytes;
    const uint64_t direct = ln_vector_count(l, ln_conv_macs(c, ln_round_up(c->params.out_channels, l->backend->lanes)));
    return image_tiles(c) >= (cached ? FEWEST_TILES_CACHED : FEWEST_TILES_STREAMED) && 5 * cost(l, c) < 4 * direct;
}

typedef struct packing {
    const ln_filter *filter;
    ln_gemm_packing position; /* whose filter is a 1x1 one with no bias, over `weights` */
    float *weights;
} packing;

/* Panel by panel, and within each the positions in turn, which is the order that they are used in. */
static void pack(const void *context, uint8_t *data) {
    const packing *p = context;
    const size_t lanes = p->position.backend->lanes, block_bytes = ln_gemm_block_bytes(&p->position);
    ln_conv_params params = *p->position.filter->conv;
    ln_gemm_packing panel = p->position;
    panel.filter = &(ln_filter){.conv = &params, .weights = p->weights};
    for (size_t next = 1, first = 0; first < p->position.blocks; next++, first += panel.blocks) {
        panel.blocks = ln_panel_start(next, p->position.blocks, p->position.backend->tile_blocks) - first;
        params.out_channels = (uint32_t)ln_min(panel.blocks * lanes, p->filter->conv->out_channels - first * lanes);
        for (size_t position = 0; position < LN_WINOGRAD_POSITIONS; position++, data += panel.blocks * block_bytes) {
            ln_transform_winograd_weights(p->filter, position, first * lanes, params.out_channels, p->weights);
            ln_pack_gemm(&panel, data);
        }
    }
}

static void copy_bias(const void *context, uint8_t *data) {
    const ln_filter *f = context;
    if (f->bias) memcpy(data, f->bias, f->conv->out_channels * sizeof(float));
}

/* Sets the step's panels, taps and bias. */
static linnet_status add_constants(ln_lowering *l, const ln_conv *c, const ln_gemm_step *g, ln_ref *operands) {
    const size_t inputs = c->params.in_channels, lanes = l->backend->lanes;
    const ln_conv_params pointwise = {.in_channels = (uint32_t)inputs, .groups = 1, .w_channel_step = (uint32_t)inputs};
    ln_tap_element *elements;
    uint32_t *taps;
    LN_TRY_TAKE(l->scratch, elements, inputs, l->err);
    LN_TRY_TAKE(l->scratch, taps, inputs, l->err);
    for (size_t i = 0; i < inputs; i++) {
        elements[i].channel = (uint32_t)i;
        taps[i] = (uint32_t)(i / lanes * g->gemm.y_block_stride + i % lanes * sizeof(float));
    }
    packing p = {&c->filter, {l->backend, &(ln_filter){.conv = &pointwise}, 0, g->blocks, inputs, elements}, NULL};
    LN_TRY_TAKE(l->scratch, p.weights, g->panel_blocks * lanes * inputs, l->err);
    LN_TRY(ln_node_constant(l, pack, &p, (size_t)packed_bytes(l, c), NULL, &operands[LN_WEIGHTS]));
    LN_TRY(ln_plan_add_table(l->plan, taps, inputs * sizeof *taps, &operands[LN_TABLE], l->err));
    return ln_node_constant(l, copy_bias, &c->filter, (size_t)g->blocks * g->y_pixel_bytes, NULL, &operands[LN_BIAS]);
}

/* Enough tiles to repay each gemm's start and the fetch of its weights; more only crowd the cache. */
static size_t choose_chunk(const ln_lowering *l, const ln_conv *c) {
    return ln_round_up(ln_min(32, image_tiles(c)), l->backend->tile_pixels);
}

linnet_status ln_lower_to_winograd(ln_lowering *l, const ln_conv *c) {
    ln_value x = ln_layout(c->in, l->backend->lanes), y = ln_layout(c->out, l->backend->lanes), addend = y;
    LN_TRY(ln_read_as(l, c->in, &x));
    if (c->addend) LN_TRY(ln_read_as(l, c->addend, &addend));
    LN_TRY(ln_make_output(l, &y));

    const size_t pixel_bytes = ln_value_pixel_bytes(&y), chunk = choose_chunk(l, c), chunk_bytes = chunk * pixel_bytes;
    const size_t panel_blocks = ln_min(l->backend->tile_blocks, ln_value_blocks(&y));
    const ln_gemm_step gemm = {.gemm = {.tap_count = c->params.in_channels,
                                        .row_pixels = (uint32_t)chunk,
                                        .x_pixel_stride = (uint32_t)pixel_bytes,
                                        .y_block_stride = (uint32_t)chunk_bytes,
                                        .packed_block_bytes = (uint32_t)packed_block_bytes(l, c),
                                        .quad_stride = (uint32_t)(LN_QUAD * pixel_bytes),
                                        .run_stride = (uint32_t)chunk_bytes,
                                        .epilogue = ln_epilogue_for(c->out, LN_UNBOUNDED)},
                               .images = (uint32_t)c->images,
                               .image_pixels = (uint32_t)image_tiles(c),
                               .x_image_stride = (uint32_t)(ln_value_block_bytes(&x) / c->images),
                               .y_pixel_bytes = (uint32_t)pixel_bytes,
                               .blocks = (uint32_t)ln_value_blocks(&y),
                               .panel_blocks = (uint32_t)l->backend->tile_blocks,
                               .tile_pixels = (uint32_t)l->backend->tile_pixels,
                               .chunk_pixels = (uint32_t)chunk};
    /* The extra line keeps a tile's 36 positions from falling in one set of the cache. */
    const ln_winograd_step s = {.winograd = {c->params.window, (uint32_t)row_tiles(c), c->params.epilogue},
                                .gemm = gemm,
                                .in_blocks = (uint32_t)ln_value_blocks(&x),
                                .x_block_stride = (uint32_t)ln_value_block_bytes(&x),
                                .y_block_stride = (uint32_t)ln_value_block_bytes(&y),
                                .y_image_stride = (uint32_t)(ln_value_block_bytes(&y) / c->images),
                                .in_position_stride = (uint32_t)(ln_value_blocks(&x) * chunk_bytes + LN_ALIGNMENT),
                                .out_position_stride = (uint32_t)(panel_blocks * chunk_bytes + LN_ALIGNMENT)};
    ln_step step = {.kind = LN_STEP_winograd,
                    .params = &s,
                    .params_bytes = sizeof s,
                    .kernel_count = 3,
                    .kernels = {ln_kernel_for(l, LN_gemm_f32), ln_kernel_for(l, LN_winograd_in_f32),
                                ln_kernel_for(l, LN_winograd_out_f32)},
                    .operands = {y.ref, x.ref, [LN_ADDEND] = addend.ref},
                    .units = c->images * ln_gemm_image_tiles(&gemm),
                    .scratch_bytes = LN_WINOGRAD_POSITIONS * ((size_t)s.in_position_stride + s.out_position_stride),
                    .cost = cost(l, c),
                    .macs = ln_conv_macs(c, y.channels)};
    LN_TRY(add_constants(l, c, &gemm, step.operands));
    return ln_add_step(l, step);
}
