#include "lower/conv.h"

typedef struct packing {
    const ln_backend *backend;
    const ln_filter *filter;
} packing;

static void pack_any(const void *context, uint8_t *data) {
    const packing *p = context;
    ln_pack_depthwise(p->backend, p->filter, data);
}

static void pack_quads(const void *context, uint8_t *data) {
    const packing *p = context;
    ln_pack_depthwise_quads(p->backend, p->filter, data);
}

static ln_contract choose_contract(const ln_lowering *l, const ln_conv *c) {
    const ln_window *w = &c->params.window;
    const size_t reach = (size_t)(w->out_width - 1) * w->stride_x + w->width;
    if (!c->filter.analysis) return LN_depthwise_f32;
    if ((c->filter.analysis->wide && !l->backend->fixed_scales) || w->dilation_x != 1 || w->stride_x > 2 ||
        w->pad_left > LN_QUADS_MAX_PADDING || reach > w->pad_left + w->in_width + LN_QUADS_MAX_PADDING)
        return LN_depthwise_q8;
    if (ln_has_kernel(&l->plan->target, LN_depthwise_quads_q8) && w->width <= LN_QUADS_MAX_WIDTH &&
        ln_depthwise_quads_parts(&c->filter))
        return LN_depthwise_quads_q8;
    const bool is_3x3 = w->width == 3 && w->height == 3 && w->dilation_y == 1 && w->stride_y == w->stride_x &&
                        w->pad_left <= 1 && reach <= w->pad_left + w->in_width + 1;
    return is_3x3 && ln_has_kernel(&l->plan->target, LN_depthwise_3x3_q8) ? LN_depthwise_3x3_q8 : LN_depthwise_q8;
}

linnet_status ln_lower_to_depthwise(ln_lowering *l, const ln_conv *c) {
    const ln_window *window = &c->params.window;
    const ln_contract contract = choose_contract(l, c);
    const bool use_quads = contract == LN_depthwise_quads_q8, in_strips = use_quads || contract == LN_depthwise_3x3_q8;
    const size_t w_block_bytes = use_quads ? ln_depthwise_quads_block_bytes(l->backend, &c->filter)
                                           : ln_depthwise_block_bytes(l->backend, &c->filter);
    ln_value x = ln_layout(c->in, l->backend->lanes), y = ln_layout(c->out, l->backend->lanes);
    const size_t blocks = ln_value_blocks(&x);
    ln_ref packed;
    LN_TRY(ln_read_as(l, c->in, &x));
    LN_TRY(ln_make_output(l, &y));
    LN_TRY(ln_node_constant(l, use_quads ? pack_quads : pack_any, &(packing){l->backend, &c->filter},
                            ln_size_multiply(blocks, w_block_bytes), (uintptr_t[3]){window->width}, &packed));

    /* A kernel that goes down strips comes back to every row, so the rows should still be in L1. */
    const size_t row_bytes =
        ((size_t)window->in_width * window->stride_y + window->out_width) * ln_value_pixel_bytes(&x);
    const size_t cached_rows = in_strips ? ln_max(l->backend->l1_bytes / row_bytes, 8) : window->out_height;
    const ln_depthwise_step s = {
        .depthwise = {.window = *window,
                      .x_block_stride = (uint32_t)ln_value_block_bytes(&x),
                      .w_block_stride = (uint32_t)w_block_bytes,
                      .y_block_stride = (uint32_t)ln_value_block_bytes(&y),
                      .x_zero_point = c->params.x_zero_point,
                      .weight_parts = use_quads ? (uint32_t)ln_depthwise_quads_parts(&c->filter) : 0,
                      .epilogue = c->params.epilogue},
        .images = (uint32_t)c->images,
        .x_image_stride = (uint32_t)(ln_value_block_bytes(&x) / c->images),
        .y_image_stride = (uint32_t)(ln_value_block_bytes(&y) / c->images),
        .blocks = (uint32_t)blocks,
        .blocks_at_once = (uint32_t)(in_strips ? ln_max(cached_rows / window->out_height, 1) : blocks),
        .rows_at_once = (uint32_t)ln_divide_up(window->out_height, ln_divide_up(window->out_height, cached_rows)),
        /* Threads that divide a short image by rows spend their time fetching each other's. */
        .units_are_blocks = window->out_height < 16 && blocks >= 4};

    const uint64_t macs = ln_conv_macs(c, y.channels);
    return ln_add_step(l, (ln_step){.kind = LN_STEP_depthwise,
                                    .params = &s,
                                    .params_bytes = sizeof s,
                                    .kernels = {ln_kernel_for(l, contract)},
                                    .operands = {y.ref, x.ref, packed},
                                    .units = s.units_are_blocks ? blocks : window->out_height,
                                    .cost = ln_vector_count(l, macs) * (c->filter.analysis && !use_quads ? 2 : 1),
                                    .macs = macs});
}
