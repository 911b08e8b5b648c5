/* Each set's elementwise kernels against the reference's. */
#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "kernels/requantize.h"
#include "runtime/kernels.h"
#include "support.h"

typedef struct map_case {
    ln_contract contract;
    size_t a_bytes, b_bytes, y_bytes; /* of an element; floats have 4 */
    ln_map_params params;
    const uint8_t *table; /* of 256 bytes, in place of b */
    bool one_output;      /* a row */
    float tolerance;      /* absolute or relative */
} map_case;

static ln_map_fn *kernel_of(ln_isa isa, ln_contract contract) {
    if (!(ln_runnable_isas() >> isa & 1) || !(ln_kernel_sets[isa].contracts >> contract & 1)) return NULL;
    return (ln_map_fn *)ln_kernel_address((ln_kernel){contract, isa});
}

/* The least that any backend with this set promises. */
static size_t slack_of(ln_isa isa) {
    size_t i = 0;
    while (!(ln_backend_at(i)->isas >> isa & 1)) i++;
    return ln_backend_at(i)->slack_bytes;
}

static bool close_enough(float want, float got, float tolerance) {
    if (!isfinite(want)) return isnan(want) ? isnan(got) : want == got;
    return fabsf(want - got) <= tolerance * fmaxf(1, fabsf(want));
}

static guarded random_operand(size_t count, size_t element_bytes, size_t slack) {
    guarded g = guarded_make(count * element_bytes, slack, false, 0xff);
    if (element_bytes == sizeof(float))
        fill_random_floats((float *)g.data, count, 8);
    else
        fill_random_bytes(g.data, g.bytes);
    return g;
}

static void check_size(const map_case *c, ln_isa isa, size_t rows, size_t count) {
    const size_t pitch = count + 3, elements = (rows - 1) * pitch + count, outputs = c->one_output ? rows : elements;
    guarded a = random_operand(elements, c->a_bytes, slack_of(isa)),
            b = random_operand(elements, c->b_bytes, slack_of(isa));
    guarded want = guarded_make(outputs * c->y_bytes, 0, false, 0x11), got = guarded_make(want.bytes, 0, false, 0x11);
    ln_rows r = {a.data,
                 c->table ? c->table : b.data,
                 want.data,
                 (ptrdiff_t)(pitch * c->a_bytes),
                 (ptrdiff_t)(pitch * c->b_bytes),
                 (ptrdiff_t)((c->one_output ? 1 : pitch) * c->y_bytes),
                 .rows = rows,
                 .count = count};
    kernel_of(LN_ISA_reference, c->contract)(&c->params, &r);
    r.y = got.data;
    kernel_of(isa, c->contract)(&c->params, &r);
    for (size_t i = 0; i < outputs; i++) {
        const uint8_t *w = want.data + i * c->y_bytes, *g = got.data + i * c->y_bytes;
        if (c->y_bytes == sizeof(float) ? !close_enough(*(const float *)w, *(const float *)g, c->tolerance)
                                        : memcmp(w, g, c->y_bytes) != 0)
            fail_msg("%s on %s, function %u, %zu rows of %zu: element %zu differs", ln_contract_name(c->contract),
                     ln_kernel_sets[isa].name, (unsigned)c->params.function, rows, count, i);
    }
    guarded_free(&a);
    guarded_free(&b);
    guarded_free(&want);
    guarded_free(&got);
}

static void check(map_case c) {
    size_t checked = 0;
    for (ln_isa isa = LN_ISA_portable; isa < LN_ISA_COUNT; isa++)
        for (size_t count = 1; kernel_of(isa, c.contract) && count <= 150; count++, checked++)
            check_size(&c, isa, c.one_output ? count % 37 + 1 : count % 11 + 1, count);
    if (!checked) skip();
}

static const ln_epilogue float_bounds = {.min = -5, .max = 6};
static const ln_epilogue byte_bounds = {.zero_point = 100, .lowest = 3, .highest = 250};
static const ln_epilogue short_bounds = {.zero_point = -9, .lowest = -30000, .highest = 32000};

static void bytes(void **state) {
    (void)state;
    check((map_case){LN_copy_bytes, 1, 0, .y_bytes = 1});
    check((map_case){LN_copy_bytes, 1, 0, 1, .params.pattern = 0x80808080});
    check((map_case){LN_widen_bytes, 1, 0, 2, .params.pattern = 0x80808080});
    check((map_case){LN_fill_bytes, 0, 0, 1, .params.pattern = 0x35353535});
    check((map_case){LN_repeat_bytes, 1, 0, 1, .params = {.element_bytes = 1, .pattern = 0x80808080}});
}

static void long_rows_of_bytes(void **state) {
    (void)state;
    for (ln_isa isa = LN_ISA_portable; isa < LN_ISA_COUNT; isa++) {
        for (uint32_t pattern = 0; kernel_of(isa, LN_copy_bytes) && pattern < 2; pattern++) {
            check_size(&(map_case){LN_copy_bytes, 1, 0, 1, .params.pattern = pattern * 0x80808080}, isa, 2, 10001);
            check_size(&(map_case){LN_fill_bytes, 0, 0, 1, .params.pattern = 0x35353535 + pattern}, isa, 2, 10000);
        }
    }
}

static void check_transpose(ln_isa isa, uint32_t bytes, size_t rows, size_t count) {
    const ln_map_params p = {.element_bytes = bytes, .stride = (uint32_t)rows * bytes};
    guarded a = random_operand(rows * count, bytes, slack_of(isa)), y = guarded_make(a.bytes, 0, false, 0x11);
    kernel_of(isa, LN_transpose_bytes)(
        &p, &(ln_rows){a.data, a.data, y.data, (ptrdiff_t)(count * bytes), 0, bytes, .rows = rows, .count = count});
    for (size_t i = 0; i < rows * count; i++)
        assert_memory_equal(y.data + (i % count * rows + i / count) * bytes, a.data + i * bytes, bytes);
    guarded_free(&a);
    guarded_free(&y);
}

static void transposes(void **state) {
    (void)state;
    for (ln_isa isa = 0; isa < LN_ISA_COUNT; isa++)
        for (uint32_t bytes = 1; kernel_of(isa, LN_transpose_bytes) && bytes <= 4; bytes *= 2)
            for (size_t rows = 1; rows <= 70; rows++) check_transpose(isa, bytes, rows, random_between(1, 40));
}

static void binary(void **state) {
    (void)state;
    for (uint32_t variant = 0; variant < 9; variant++) {
        ln_map_params p = {.function = variant % 3,
                           .a_repeats = variant / 3 == 1,
                           .b_repeats = variant / 3 == 2,
                           .epilogue = float_bounds,
                           .scale = 0x1p-6f,
                           .a_zero_point = 120,
                           .b_zero_point = 7,
                           .shift = 20,
                           .a_multiplier = 1 << 21,
                           .b_multiplier = -1234567,
                           .bias = 1 << 19};
        check((map_case){LN_binary_f32, 4, 4, 4, .params = p});
        p.epilogue = byte_bounds;
        check((map_case){LN_binary_q8, 1, 1, 1, .params = p});
    }
}

static void other_binary_functions(void **state) {
    (void)state;
    for (uint32_t variant = 0; variant <= 2 * LN_HYPOTENUSE + 1; variant++) {
        const uint32_t function = variant / 2;
        ln_map_params p = {function,
                           .b_repeats = variant % 2,
                           .epilogue = {.min = -INFINITY, .max = INFINITY},
                           .scale = 0x1p-14f,
                           .negative_scale = 0x1p-7f,
                           .a_multiplier = 1 << 28,
                           .b_multiplier = -123456789};
        check((map_case){LN_binary_f32, 4, 4, 4, p, .tolerance = function <= LN_SQUARED_DIFFERENCE ? 0 : 1e-6f});
        p.epilogue = short_bounds;
        if (function <= LN_MAXIMUM) check((map_case){LN_binary_q16, 2, 2, 2, .params = p});
        p.epilogue = byte_bounds;
        p.a_zero_point = p.b_zero_point = 131;
        if (function >= LN_MINIMUM && function <= LN_PRELU) check((map_case){LN_binary_q8, 1, 1, 1, .params = p});
    }
}

static void unary(void **state) {
    (void)state;
    for (uint32_t function = LN_CLAMP; function <= LN_COS; function++)
        check(
            (map_case){LN_unary_f32, 4, 0, 4, {function, .scale = 0.2f, .epilogue = float_bounds}, .tolerance = 1e-6f});
    check((map_case){LN_softmax_f32, 4, 0, 4, .params.scale = 1.5f, .tolerance = 1e-6f});
}

static void conversions(void **state) {
    (void)state;
    check((map_case){LN_quantize_q8, 4, 0, 1, .params = {.scale = 0.05f, .epilogue = byte_bounds}});
    check((map_case){LN_dequantize_q8, 1, 0, 4, .params = {.scale = 0.05f, .a_zero_point = 77}});
    check((map_case){LN_quantize_q16, 4, 0, 2, .params = {.scale = 0.0002f, .epilogue = short_bounds}});
    check((map_case){LN_dequantize_q16, 2, 0, 4, .params = {.scale = 0.05f, .a_zero_point = -77}});
}

static void lookup(void **state) {
    (void)state;
    uint8_t table[256];
    for (size_t i = 0; i < sizeof table; i++) table[i] = (uint8_t)(i * 167 + 13);
    check((map_case){LN_lookup_q8, 1, 0, 1, .table = table});
}

static void means(void **state) {
    (void)state;
    check((map_case){
        LN_mean_f32, 4, 0, 4, {.scale = 0.01f, .epilogue = float_bounds}, .one_output = true, .tolerance = 1e-6f});
    for (uint32_t wide = 0; wide < 2; wide++) {
        ln_map_params p = {.scale = 0.03125f, .a_zero_point = 128, .epilogue = byte_bounds};
        p.epilogue.wide = wide;
        check((map_case){LN_mean_q8, 1, 0, 1, p, .one_output = true});
    }
    check((map_case){LN_mean_q16, 2, 0, 2, {.scale = 0.03f, .epilogue = short_bounds}, .one_output = true});
}

/* Every 8191st float, which visits all exponents, NaNs included, and then the places where approximations break. */
static void functions_over_all_floats(void **state) {
    (void)state;
    enum { SAMPLED = 1 << 19, COUNT = SAMPLED + 16 };
    static const float edges[] = {0, 20, 43.957f, 87.4f, 88.8f, 89, 10000, INFINITY};
    static float x[COUNT], want[COUNT], got[COUNT];
    for (uint32_t i = 0; i < SAMPLED; i++) memcpy(&x[i], &(uint32_t){i * 8191 + i / 2}, sizeof(float));
    for (size_t i = 0; i < 16; i++) x[SAMPLED + i] = i % 2 ? -edges[i / 2] : edges[i / 2];
    for (size_t i = 0; i < SAMPLED; i++)
        if (fpclassify(x[i]) == FP_SUBNORMAL) x[i] = 0; /* as a run takes them */
    for (uint32_t function = LN_LOGISTIC; function <= LN_COS; function++) {
        const bool relative = function <= LN_ELU || function == LN_EXP;
        const ln_map_params p = {.function = function};
        ln_rows r = {.a = (const uint8_t *)x, .b = (const uint8_t *)x, .y = (uint8_t *)want, .rows = 1, .count = COUNT};
        kernel_of(LN_ISA_reference, LN_unary_f32)(&p, &r);
        r.y = (uint8_t *)got;
        for (ln_isa isa = LN_ISA_portable; isa < LN_ISA_COUNT; isa++) {
            if (!kernel_of(isa, LN_unary_f32)) continue;
            kernel_of(isa, LN_unary_f32)(&p, &r);
            for (size_t i = 0; i < COUNT; i++)
                if (relative && isfinite(want[i]) ? !(fabsf(want[i] - got[i]) <= 5e-7f * fabsf(want[i]) + 1e-37f)
                                                  : !close_enough(want[i], got[i], 1e-6f))
                    fail_msg("%s: function %u of %.9g is %.9g, not %.9g", ln_kernel_sets[isa].name, (unsigned)function,
                             x[i], got[i], want[i]);
        }
    }
}

/* Results that overflow, vanish or have no value. */
static void functions_of_extreme_pairs(void **state) {
    (void)state;
    static const float sizes[] = {0, 1e-30f, 0.1f, 0.5f, 1, 2, 3, 10, 39, 50, 100, 1e10f, 1e30f, INFINITY};
    enum { VALUES = 2 * LN_COUNT(sizes), COUNT = VALUES * VALUES };
    static float a[COUNT + 16], b[COUNT + 16], want[COUNT], got[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        a[i] = sizes[i % VALUES / 2] * (i % 2 ? -1.0f : 1.0f);
        b[i] = sizes[i / VALUES / 2] * (i / VALUES % 2 ? -1.0f : 1.0f);
    }
    for (uint32_t function = LN_ADD; function <= LN_HYPOTENUSE; function++) {
        const ln_map_params p = {function, .epilogue = {.min = -INFINITY, .max = INFINITY}};
        ln_rows r = {(const uint8_t *)a, (const uint8_t *)b, (uint8_t *)want, .rows = 1, .count = COUNT};
        kernel_of(LN_ISA_reference, LN_binary_f32)(&p, &r);
        r.y = (uint8_t *)got;
        for (ln_isa isa = LN_ISA_portable; isa < LN_ISA_COUNT; isa++) {
            if (!kernel_of(isa, LN_binary_f32)) continue;
            kernel_of(isa, LN_binary_f32)(&p, &r);
            for (size_t i = 0; i < COUNT; i++)
                if (!close_enough(want[i], got[i], 1e-6f))
                    fail_msg("%s: function %u of %g and %g is %.9g, not %.9g", ln_kernel_sets[isa].name,
                             (unsigned)function, a[i], b[i], got[i], want[i]);
        }
    }
}

static void softmax_keeps_many_small_terms(void **state) {
    (void)state;
    enum { CLASSES = 100003 };
    static float x[CLASSES] = {17.5f}, y[CLASSES];
    const double want = 1 / (1 + (CLASSES - 1) * exp(-17.5));
    for (ln_isa isa = 0; isa < LN_ISA_COUNT; isa++) {
        if (!kernel_of(isa, LN_softmax_f32)) continue;
        kernel_of(isa, LN_softmax_f32)(&(ln_map_params){.scale = 1},
                                       &(ln_rows){(const uint8_t *)x, NULL, (uint8_t *)y, .rows = 1, .count = CLASSES});
        assert_true(fabs(y[0] - want) < 1e-6);
    }
}

static void quantize_rounds_ties_away_from_zero(void **state) {
    (void)state;
    const float x[] = {0.5f, -0.5f, 1.5f, -2.5f, 0x1.fffffep-2f, -0x1.fffffep-2f, 1e30f, -INFINITY, NAN};
    const uint8_t want[] = {101, 99, 102, 97, 100, 100, 250, 3, 3};
    for (ln_isa isa = 0; isa < LN_ISA_COUNT; isa++) {
        uint8_t got[sizeof want];
        if (!kernel_of(isa, LN_quantize_q8)) continue;
        kernel_of(isa, LN_quantize_q8)(&(ln_map_params){.scale = 1, .epilogue = byte_bounds},
                                       &(ln_rows){(const uint8_t *)x, got, got, .rows = 1, .count = sizeof want});
        assert_memory_equal(got, want, sizeof want);
    }
}

/* Sums of up to 29 bits times a float are exact in a double, and so is the comparison with a half. */
static void the_rule_is_exact(void **state) {
    (void)state;
    for (int turn = 0; turn < 1000000; turn++) {
        const int32_t sum = (int32_t)random_bits() >> random_between(3, 31);
        const float scale = ldexpf(turn % 2 ? 1 : fabsf(random_float()), (int)random_between(0, 48) - 40);
        const double product = (double)sum * scale, below = floor(product);
        assert_true(ln_scale_sum(sum, scale) == (int64_t)below + (product >= below + 0.5));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes),
        cmocka_unit_test(long_rows_of_bytes),
        cmocka_unit_test(transposes),
        cmocka_unit_test(binary),
        cmocka_unit_test(other_binary_functions),
        cmocka_unit_test(unary),
        cmocka_unit_test(conversions),
        cmocka_unit_test(lookup),
        cmocka_unit_test(means),
        cmocka_unit_test(functions_over_all_floats),
        cmocka_unit_test(functions_of_extreme_pairs),
        cmocka_unit_test(quantize_rounds_ties_away_from_zero),
        cmocka_unit_test(the_rule_is_exact),
        cmocka_unit_test(softmax_keeps_many_small_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
