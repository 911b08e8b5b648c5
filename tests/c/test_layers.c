/* The kernels that take packed weights or windows, with their packers and steps, against the reference backend. */
#include "layer.h"
#include "runtime/kernels.h"

static const linnet_type types[] = {LINNET_FLOAT32, LINNET_INT8, LINNET_UINT8};
#define EACH_TYPE(type) for (const linnet_type *type = types; type < types + LN_COUNT(types); type++) /* NOLINT */

static bool used(uint64_t contracts, ln_contract contract) { return contracts >> contract & 1; }

static bool some_set_has(ln_contract contract) {
    uint64_t contracts = 0;
    for (ln_isa isa = 0; isa < LN_ISA_COUNT; isa++)
        if (ln_runnable_isas() >> isa & 1) contracts |= ln_kernel_sets[isa].contracts;
    return used(contracts, contract);
}

static ln_attributes sliding(uint32_t stride_y, uint32_t stride_x, uint32_t dilation_y, uint32_t dilation_x,
                             bool same) {
    return (ln_attributes){
        .window = {.stride_y = stride_y, .stride_x = stride_x, .dilation_y = dilation_y, .dilation_x = dilation_x},
        .same_padding = same,
        .bounds = random_bits() % 2 ? LN_UNBOUNDED : (ln_bounds){-0.25f, 0.5f}};
}

static void add_conv(net *n, ln_attributes a, size_t outputs, size_t height, size_t width, size_t inputs) {
    net_add_weighted(n, LN_OP_conv, a, (ln_shape){4, {outputs, height, width, inputs}}, height * width * inputs);
}

static void add_depthwise(net *n, ln_attributes a, size_t outputs, size_t height, size_t width) {
    a.depthwise_weights = true;
    net_add_weighted(n, LN_OP_conv, a, (ln_shape){4, {1, height, width, outputs}}, height * width);
}

/* Half the time, so that the next layer meets both plain and blocked input. */
static void maybe_block(net *n, size_t channels) {
    if (random_bits() % 2) add_conv(n, sliding(1, 1, 1, 1, true), channels, 1, 1, channels);
}

static void dense_with_every_tail(void **state) {
    (void)state;
    uint64_t contracts = 0;
    EACH_TYPE(type) {
        for (size_t rows = 1; rows <= 17; rows++) {
            for (size_t outputs = rows % 4 + 1; outputs <= 116; outputs += 9) {
                const size_t depth = random_between(1, 40);
                net n;
                net_start(&n, *type, (ln_shape){2, {rows, depth}});
                net_add_weighted(&n, LN_OP_dense, (ln_attributes){0}, (ln_shape){2, {outputs, depth}}, depth);
                contracts |= net_check(&n, "dense to %zu", outputs);
            }
        }
    }
    assert_true(used(contracts, LN_gemm_f32) && used(contracts, LN_gemm_q8) && used(contracts, LN_gemm_offsets_q8));
}

static void dense_over_several_chunks(void **state) {
    (void)state;
    EACH_TYPE(type) {
        net n;
        net_start(&n, *type, (ln_shape){2, {2 * LN_GEMM_MAX_CHUNK + 5, 32}});
        net_add_weighted(&n, LN_OP_dense, (ln_attributes){0}, (ln_shape){2, {32, 32}}, 32);
        net_add_weighted(&n, LN_OP_dense, (ln_attributes){0}, (ln_shape){2, {50, 32}}, 32);
        net_check(&n, "two dense layers");
    }
}

static void conv_of_any_geometry(void **state) {
    (void)state;
    EACH_TYPE(type) {
        for (int turn = 0; turn < 150; turn++) {
            const size_t groups = turn % 3 ? 1 : random_between(2, 4), inputs = random_between(1, turn % 2 ? 4 : 20);
            const size_t outputs = groups * random_between(1, 36), height = random_between(1, 4),
                         width = random_between(1, 4);
            const ln_attributes a = sliding(random_between(1, 3), random_between(1, 3), random_between(1, 2),
                                            random_between(1, 2), random_bits() % 2);
            const uint32_t least = a.same_padding ? 1 : 7;
            net n;
            net_start(
                &n, *type,
                (ln_shape){
                    4, {random_between(1, 2), random_between(least, 9), random_between(least, 17), groups * inputs}});
            maybe_block(&n, groups * inputs);
            add_conv(&n, a, outputs, height, width, inputs);
            net_check(&n, "turn %d: %zux%zu to %zu in %zu groups", turn, height, width, outputs, groups);
        }
    }
}

static void winograd_with_every_tail(void **state) {
    (void)state;
    for (size_t size = 14; size <= 27; size++) {
        const size_t channels = random_between(28, 50);
        net n;
        net_start(&n, LINNET_FLOAT32, (ln_shape){4, {1 + size % 2, size, 41 - size, channels}});
        n.tolerance = 1e-5f;
        ln_attributes a = sliding(1, 1, 1, 1, size % 3 != 0);
        const bool residual = size % 3 == 1;
        if (residual) a.bounds = LN_UNBOUNDED;
        add_conv(&n, a, residual ? channels : random_between(17, 70), 3, 3, channels);
        if (residual) net_add(&n, LN_OP_binary, (ln_attributes){.function = LN_ADD, .bounds = {0, 6}}, n.input);
        assert_true(used(net_check(&n, "3x3"), LN_winograd_in_f32));
    }
}

static void depthwise_of_every_width(void **state) {
    (void)state;
    uint64_t contracts = 0;
    EACH_TYPE(type) {
        for (uint32_t variant = 0; variant < 8; variant++) {
            const uint32_t size = variant & 1 ? 5 : 3, stride = variant & 2 ? 2 : 1, same = variant >> 2;
            for (size_t width = same ? 1 : size; width <= 18 * stride; width++) {
                const size_t channels = random_between(2, 35);
                net n;
                net_start(&n, *type,
                          (ln_shape){4, {random_between(1, 2), random_between(same ? 1 : size, 7), width, channels}});
                add_depthwise(&n, sliding(stride, stride, 1, 1, same), channels, size, size);
                contracts |= net_check(&n, "%ux%u depthwise, stride %u, same %u", size, size, stride, same);
            }
        }
    }
    assert_true(used(contracts, LN_depthwise_f32) && used(contracts, LN_depthwise_q8));
    assert_int_equal(used(contracts, LN_depthwise_quads_q8), some_set_has(LN_depthwise_quads_q8));
    assert_int_equal(used(contracts, LN_depthwise_3x3_q8), some_set_has(LN_depthwise_3x3_q8));
}

static void depthwise_of_any_geometry(void **state) {
    (void)state;
    EACH_TYPE(type) {
        for (int turn = 0; turn < 200; turn++) {
            const bool column = turn % 5 == 0;
            const size_t channels = random_between(1, 20), multiplier = turn % 4 ? 1 : random_between(2, 9);
            const size_t height = random_between(1, column ? 12 : 4), width = column ? 1 : random_between(1, 10);
            const ln_attributes a =
                sliding(random_between(1, 3), random_between(1, 3), random_between(1, 2), 1 + (turn % 3 == 0), true);
            net n;
            net_start(&n, *type,
                      (ln_shape){4,
                                 {random_between(1, 2), random_between(1, column ? 30 : 8),
                                  column ? 1 : random_between(1, 24), channels}});
            add_depthwise(&n, a, channels * multiplier, height, width);
            net_check(&n, "turn %d: %zux%zu depthwise times %zu", turn, height, width, multiplier);
        }
    }
}

static void depthwise_in_bands_of_rows(void **state) {
    (void)state;
    for (uint32_t stride = 1; stride <= 2; stride++) {
        net n;
        net_start(&n, LINNET_INT8, (ln_shape){4, {1, 45, 150, 20}});
        add_depthwise(&n, sliding(stride, stride, 1, 1, true), 20, 3, 3);
        net_check(&n, "stride %u", stride);
    }
}

/* Sums near 2^30 that cross a step of the output, and scales far above 1, are beyond float32 arithmetic. */
static void sums_that_need_wide_arithmetic(void **state) {
    (void)state;
    for (int turn = 0; turn < 40; turn++) {
        enum { CHANNELS = 24 };
        float scales[CHANNELS];
        int32_t bias[CHANNELS];
        net n;
        net_start(&n, LINNET_INT8, (ln_shape){4, {1, 9, 7, CHANNELS}});
        if (turn % 2)
            add_conv(&n, sliding(1, 1, 1, 1, true), CHANNELS, 3, 3, CHANNELS);
        else
            add_depthwise(&n, sliding(1, 1, 1, 1, true), CHANNELS, 3, 3);
        for (size_t c = 0; c < CHANNELS; c++) {
            const float scale = c % 4 ? 0x1p-25f * (1.5f + random_float()) : 200;
            scales[c] = scale * ln_tensor_scale(n.output) / ln_tensor_scale(n.input);
            bias[c] = c % 4 ? (int32_t)(((double)random_between(0, 40) - 20.5) / scale) : 0;
        }
        n.nodes[0].attributes.bounds = LN_UNBOUNDED;
        n.nodes[0].in.at[1]->quantization.scales = scales;
        n.nodes[0].in.at[LN_BIAS_INPUT]->data = bias;
        net_check(&n, "turn %d", turn);
    }
}

static void pools_of_any_geometry(void **state) {
    (void)state;
    EACH_TYPE(type) {
        for (int turn = 0; turn < 150; turn++) {
            ln_attributes a = sliding(random_between(1, 3), random_between(1, 3), 1, 1, random_bits() % 2);
            a.window.height = random_between(1, 5);
            a.window.width = random_between(1, 5);
            const uint32_t height = random_between(a.same_padding ? 1 : a.window.height, 7);
            const uint32_t width = random_between(a.same_padding ? 1 : a.window.width, 17),
                           channels = random_between(1, 90);
            net n;
            net_start(&n, *type, (ln_shape){4, {random_between(1, 2), height, width, channels}});
            maybe_block(&n, channels);
            a.function = turn % 2 ? LN_MAXIMUM : LN_MEAN;
            net_add(&n, LN_OP_pool, a, NULL);
            net_check(&n, "turn %d: %ux%u pool", turn, a.window.height, a.window.width);
        }
    }
}

/* Sums past 2^24, a few steps either side of a half, tell float32 arithmetic from the exact rule. */
static void averages_of_huge_windows(void **state) {
    (void)state;
    enum { CHANNELS = 32 };
    for (uint32_t side = 301; side < 312; side += 2) {
        ln_attributes a = sliding(1, 1, 1, 1, false);
        a.window.height = a.window.width = side;
        a.bounds = LN_UNBOUNDED;
        net n;
        net_start(&n, LINNET_UINT8, (ln_shape){4, {1, side, side, CHANNELS}});
        for (size_t i = 0, pixels = (size_t)side * side; i < pixels * CHANNELS; i++)
            ((uint8_t *)n.input_data)[i] = i / CHANNELS < pixels / 2 - CHANNELS / 2 + i % CHANNELS ? 255 : 254;
        a.function = LN_MEAN;
        net_add(&n, LN_OP_pool, a, NULL);
        n.output->quantization = n.input->quantization;
        net_check(&n, "whole image");
    }
}

static void broadcasts_in_either_layout(void **state) {
    (void)state;
    EACH_TYPE(type) {
        for (int turn = 0; turn < 120; turn++) {
            const ln_shape shape = {
                4, {random_between(1, 2), random_between(1, 5), random_between(1, 9), random_between(1, 40)}};
            ln_shape other = {.rank = random_between(0, 4)};
            for (size_t i = 0; i < other.rank; i++)
                other.dim[i] = random_bits() % 2 ? 1 : shape.dim[4 - other.rank + i];
            net n;
            net_start(&n, *type, shape);
            maybe_block(&n, shape.dim[3]);
            net_add(&n, LN_OP_binary, (ln_attributes){.function = (ln_function)(turn % 3)}, net_weights(&n, other, 1));
            net_check(&n, "turn %d: with %s", turn, ln_describe_shape(&other).text);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_with_every_tail),      cmocka_unit_test(dense_over_several_chunks),
        cmocka_unit_test(conv_of_any_geometry),       cmocka_unit_test(winograd_with_every_tail),
        cmocka_unit_test(depthwise_of_every_width),   cmocka_unit_test(depthwise_of_any_geometry),
        cmocka_unit_test(depthwise_in_bands_of_rows), cmocka_unit_test(sums_that_need_wide_arithmetic),
        cmocka_unit_test(pools_of_any_geometry),      cmocka_unit_test(broadcasts_in_either_layout),
        cmocka_unit_test(averages_of_huge_windows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
