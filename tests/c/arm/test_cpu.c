/* The choice of kernel sets, and the floating-point control register. */
#include <string.h>

#include "arm/instructions.h"
#include "linnet/linnet.h"
#include "runtime/kernels.h"
#include "support.h"

static void a_set_that_was_built_runs_exactly_where_its_instructions_do(void **state) {
    (void)state;
    for (ln_isa isa = 0; isa < LN_ISA_COUNT; isa++) {
        const char *name = ln_kernel_sets[isa].name;
        const bool executes = (!strstr(name, "neon") || executes_neon()) &&
                              (!strstr(name, "dot") || executes_dotprod()) &&
                              (!strstr(name, "i8mm") || executes_i8mm());
        const bool runs = ln_runnable_isas() >> isa & 1;
        if (runs != (ln_isa_is_built(isa) && executes)) fail_msg("%s is wrongly %s", name, runs ? "used" : "unused");
    }
}

enum { ROUND_UP = 1 << 22, ROUND_DOWN = 1 << 23, FLUSH = 1 << 24, DEFAULT_NAN = 1 << 25, CONTROL = 0x07ffff00 };

#ifdef __aarch64__
#define READ_MODE "mrs %0, fpcr"
#define WRITE_MODE "msr fpcr, %0"
#define ANY_STATE
#else
#define READ_MODE "vmrs %0, fpscr"
#define WRITE_MODE "vmsr fpscr, %0"
#define ANY_STATE __attribute__((target("arm"), noinline))
#endif

ANY_STATE static size_t exchange_mode(size_t mode) {
    size_t before;
    __asm__ volatile(READ_MODE : "=r"(before) : : "memory");
    __asm__ volatile(WRITE_MODE : : "r"(mode) : "memory");
    return before & CONTROL;
}

static linnet_status load_and_run(const linnet_session_options *options, linnet_error *error) {
    linnet_model *model;
    linnet_session *session;
    LN_TRY(linnet_model_load_file(DEMO_MODEL, NULL, &model, error));
    LN_TRY(linnet_session_create(model, options, &session, error));
    LN_TRY(linnet_session_run(session, error));
    linnet_session_free(session);
    linnet_model_free(model);
    return LINNET_OK;
}

static void the_callers_float_mode_is_restored(void **state) {
    (void)state;
    static const size_t modes[] = {0, ROUND_UP | DEFAULT_NAN, ROUND_DOWN | FLUSH};
    linnet_backend backend;
    linnet_error error;
    for (size_t i = 0; linnet_backend_at(i, &backend); i++)
        for (size_t m = 0; backend.available && m < sizeof modes / sizeof *modes; m++) {
            const size_t usual = exchange_mode(modes[m]);
            const linnet_status status = load_and_run(&(linnet_session_options){backend.name, 1 + m % 2}, &error);
            const size_t left = exchange_mode(usual);
            assert_ok(status);
            if (left != modes[m]) fail_msg("%s changed the mode from %#zx to %#zx", backend.name, modes[m], left);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_set_that_was_built_runs_exactly_where_its_instructions_do),
                                       cmocka_unit_test(the_callers_float_mode_is_restored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
