/* Describes a convolution, dense layer or matrix product, and chooses among the kernels for it. */
#include "lower/conv.h"

static size_t scale_count(const ln_conv *c) { return (size_t)c->params.out_channels * c->params.parts; }

typedef struct scales_job {
    const ln_conv *conv;
    const ln_quantization *weights;
} scales_job;

/* The weights' own if the output is float. Otherwise they requantize. */
static void make_scales(const void *context, uint8_t *data) {
    const scales_job *job = context;
    const ln_conv *c = job->conv;
    for (size_t i = 0; i < scale_count(c); i++) {
        const float own = job->weights->count ? job->weights->scales[job->weights->count > 1 ? i : 0] : 1;
        ((float *)data)[i] =
            ln_is_float(c->out)
                ? own
                : ln_round_scale(c->out, (double)ln_tensor_scale(c->in) * own / ln_tensor_scale(c->out));
    }
}

static bool has_scales(const ln_conv *c) { return c->ranges || c->filter.narrow_bytes || ln_is_8_bit(c->out); }

/* For the reference backend, and for what the packed kernels cannot take. */
static linnet_status lower_to_definition(ln_lowering *l, const ln_node *node, const ln_conv *c) {
    const uint64_t macs = ln_conv_macs(c, c->params.out_channels);
    ln_step step = {.kind = LN_STEP_conv,
                    .params = &c->params,
                    .params_bytes = sizeof c->params,
                    .kernels = {ln_kernel_for(l, ln_is_float(c->in)    ? LN_conv_f32
                                                 : ln_is_8_bit(c->out) ? LN_conv_q8
                                                                       : LN_conv_wide_q8)},
                    .units = c->images * c->params.window.out_height,
                    .cost = macs,
                    .macs = macs};
    LN_TRY(ln_read_plain(l, c->in, &step.operands[LN_X]));
    LN_TRY(ln_read_plain(l, node->in.at[1], &step.operands[LN_WEIGHTS]));
    LN_TRY(ln_read_plain(l, ln_node_input(node, LN_BIAS_INPUT), &step.operands[LN_BIAS]));
    LN_TRY(ln_read_plain(l, c->addend, &step.operands[LN_ADDEND]));
    LN_TRY(ln_read_plain(l, c->ranges, &step.operands[LN_RANGES]));
    if (has_scales(c))
        LN_TRY(ln_node_constant(l, make_scales, &(scales_job){c, &node->in.at[1]->quantization},
                                scale_count(c) * sizeof(float), NULL, &step.operands[LN_TABLE]));
    LN_TRY(ln_make_plain_output(l, 0, &step.operands[LN_Y]));
    return ln_add_step(l, step);
}

typedef struct analysis_job {
    const ln_backend *backend;
    const ln_filter *filter;
    const float *scales;
} analysis_job;

static void make_analysis(const void *context, uint8_t *data) {
    const analysis_job *job = context;
    ln_analyze_filter(job->backend, job->filter, job->scales, (ln_filter_analysis *)data);
}

static linnet_status analyze(ln_lowering *l, const ln_tensor *weights, ln_conv *c) {
    float *scales = NULL;
    ln_ref analysis;
    if (has_scales(c)) {
        LN_TRY_TAKE(l->scratch, scales, scale_count(c), l->err);
        make_scales(&(scales_job){c, &weights->quantization}, (uint8_t *)scales);
    }
    if (ln_is_float(c->out)) c->filter.real_scales = scales;
    if (c->filter.narrow_bytes) return LINNET_OK;
    LN_TRY(ln_node_constant(l, make_analysis, &(analysis_job){l->backend, &c->filter, c->ranges ? NULL : scales},
                            ln_filter_analysis_bytes(&c->filter), NULL, &analysis));
    c->filter.analysis = ln_constant_data(l, analysis);
    l->plan->buffers[analysis.buffer].bytes = 0; /* no step reads it */
    c->params.epilogue.wide = c->filter.analysis->wide;
    return LINNET_OK;
}

/* A gemm reads its padding from memory, which a huge dilation would make far larger than the images. */
static bool is_mostly_padding(const ln_window *w) {
    const uint64_t tall = (uint64_t)w->height * w->dilation_y + w->pad_top,
                   wide = (uint64_t)w->width * w->dilation_x + w->pad_left;
    const uint64_t in = (uint64_t)w->in_height * w->in_width, out = (uint64_t)w->out_height * w->out_width;
    return (w->in_height + tall) * (w->in_width + wide) / 64 > in + out + (uint64_t)w->height * w->width;
}

/* Takes `params` with its geometry set. */
static void describe(const ln_node *node, size_t images, ln_conv_params params, ln_conv *c) {
    const ln_tensor *weights = node->in.at[1], *bias = ln_node_input(node, LN_BIAS_INPUT);
    *c = (ln_conv){node->in.at[0],
                   ln_node_input(node, LN_ADDEND_INPUT),
                   ln_node_input(node, LN_RANGES_INPUT),
                   node->out.at[0],
                   images,
                   params,
                   .filter = {&c->params, weights->data, bias ? bias->data : NULL,
                              .weight_flip = weights->type == LINNET_INT8 ? 0x80 : 0}};
    if (ln_is_float(c->in) && weights->type != LINNET_FLOAT32)
        c->filter.narrow_bytes = (uint8_t)linnet_type_bytes(weights->type);
    c->params.parts = (uint32_t)(weights->quantization.block ? params.in_channels / weights->quantization.block : 1);
    c->params.x_zero_point = ln_zero_point(c->in);
    c->params.w_zero_point = ln_zero_point(weights);
    if (c->out->type != LINNET_INT32) c->params.epilogue = ln_epilogue_for(c->out, node->attributes.bounds);
}

static linnet_status lower(ln_lowering *l, const ln_node *node, size_t images, ln_conv_params params) {
    const ln_tensor *weights = node->in.at[1], *bias = ln_node_input(node, LN_BIAS_INPUT);
    ln_conv c;
    describe(node, images, params, &c);
    const bool packable = ln_has_kernel(&l->plan->target, LN_gemm_f32) && ln_is_model_constant(weights) &&
                          (!bias || (bias->data && bias->origin != LN_FROM_SHAPES));
    const bool depthwise = params.groups > 1 && params.groups == params.in_channels &&
                           params.groups == params.out_channels && !c.addend &&
                           linnet_type_bytes(c.in->type) == linnet_type_bytes(c.out->type);
    if (!packable || (!depthwise && !c.filter.narrow_bytes && is_mostly_padding(&params.window)))
        return lower_to_definition(l, node, &c);
    if (weights->type != LINNET_FLOAT32) LN_TRY(analyze(l, weights, &c));
    if (depthwise) {
        c.params.window = ln_column_as_row(params.window);
        return ln_lower_to_depthwise(l, &c);
    }
    c.filter.folded = c.filter.analysis && weights->bits && c.filter.analysis->foldable &&
                      ln_kernel_for(l, LN_gemm_q4).isa == ln_kernel_for(l, LN_gemm_q8).isa;
    return ln_winograd_pays(l, &c) ? ln_lower_to_winograd(l, &c) : ln_lower_to_gemm(l, &c);
}

linnet_status ln_lower_conv(ln_lowering *l, const ln_node *node) {
    const ln_shape *x = &node->in.at[0]->shape, *w = &node->in.at[1]->shape;
    const bool depthwise = node->attributes.depthwise_weights;
    return lower(l, node, x->dim[0],
                 (ln_conv_params){.window = node->attributes.window,
                                  .in_channels = (uint32_t)x->dim[3],
                                  .out_channels = (uint32_t)w->dim[depthwise ? 3 : 0],
                                  .groups = (uint32_t)(depthwise ? x->dim[3] : x->dim[3] / w->dim[3]),
                                  .w_channel_step = (uint32_t)(depthwise ? 1 : w->dim[1] * w->dim[2] * w->dim[3]),
                                  .w_tap_step = (uint32_t)w->dim[3],
                                  .w_input_step = 1});
}

static ln_window column(size_t rows) {
    return (ln_window){(uint32_t)rows, 1, (uint32_t)rows, 1, 1, 1, .stride_y = 1, .stride_x = 1, .dilation_y = 1,
                       .dilation_x = 1};
}

linnet_status ln_lower_dense(ln_lowering *l, const ln_node *node) {
    const ln_shape *w = &node->in.at[1]->shape;
    return lower(l, node, 1,
                 (ln_conv_params){.window = column(ln_shape_elements(&node->in.at[0]->shape) / w->dim[1]),
                                  .in_channels = (uint32_t)w->dim[1],
                                  .out_channels = (uint32_t)w->dim[0],
                                  .groups = 1,
                                  .w_channel_step = (uint32_t)w->dim[1],
                                  .w_input_step = 1,
                                  .ranges_step = 1});
}

/* Adds the step that packs each image's weights. */
static linnet_status add_packing(ln_lowering *l, const ln_node *node, ln_conv *c, float scale) {
    const ln_tensor *weights = node->in.at[1], *bias = ln_node_input(node, LN_BIAS_INPUT);
    const ln_gemm_packing packing = {l->backend, &c->filter,
                                     .tap_count = ln_gemm_taps_for(l->backend, &c->filter, c->params.in_channels)};
    const size_t bytes =
        ln_size_multiply(ln_gemm_block_bytes(&packing), ln_divide_up(c->params.out_channels, l->backend->lanes));
    LN_TRY(ln_plan_add_buffer(l->plan, (ln_buffer){LN_ARENA, .bytes = ln_size_multiply(bytes, c->images)}, &c->packed,
                              l->err));
    ln_map map = {ln_is_float(weights) ? LN_pack_f32 : LN_pack_q8,
                  {c->packed},
                  {.map = {.b_repeats = !bias,
                           .scale = scale,
                           .a_multiplier = ln_fix_scale(scale).multiplier,
                           .shift = ln_fix_scale(scale).shift,
                           .a_zero_point = c->params.x_zero_point,
                           .b_zero_point = c->params.w_zero_point,
                           .inner = c->params.out_channels},
                   .row.count = c->params.in_channels,
                   .loop_count = 1,
                   .loops = {ln_loop_of(c->images, bytes, ln_tensor_bytes(weights) / c->images, 0)}},
                  .cost = c->params.out_channels};
    LN_TRY(ln_read_plain(l, weights, &map.operands[LN_A]));
    LN_TRY(ln_read_plain(l, bias, &map.operands[LN_B]));
    return ln_add_map(l, &map);
}

linnet_status ln_lower_matmul(ln_lowering *l, const ln_node *node) {
    const ln_tensor *weights = node->in.at[1];
    const size_t *w = weights->shape.dim;
    ln_conv c;
    describe(node, w[0],
             (ln_conv_params){.window = column(ln_shape_elements(&node->in.at[0]->shape) / w[0] / w[1]),
                              .in_channels = (uint32_t)w[1],
                              .out_channels = (uint32_t)w[2],
                              .groups = 1,
                              .w_image_step = (uint32_t)(w[1] * w[2]),
                              .w_channel_step = 1,
                              .w_input_step = (uint32_t)w[2]},
             &c);
    if (!ln_has_kernel(&l->plan->target, LN_gemm_f32)) return lower_to_definition(l, node, &c);
    const ln_filter_analysis any_weights = {.least_weight = -c.params.w_zero_point,
                                            .greatest_weight = 255 - c.params.w_zero_point};
    const float scale =
        has_scales(&c)
            ? ln_round_scale(c.out, (double)ln_tensor_scale(c.in) * ln_tensor_scale(weights) / ln_tensor_scale(c.out))
            : 0;
    if (ln_is_8_bit(c.in)) c.filter.analysis = &any_weights;
    c.params.epilogue.wide =
        has_scales(&c) &&
        ln_needs_wide(l->backend, &c.params.epilogue,
                      ln_node_input(node, LN_BIAS_INPUT) ? 0x1p31 : 255.0 * 255 * (double)w[1], scale);
    LN_TRY(add_packing(l, node, &c, scale));
    return ln_lower_to_gemm(l, &c);
}
