/* The public API's promises about memory and the floating-point mode, on the demo's model. */
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "linnet/tools.h"
#include "support.h"

/* Fails the allocation numbered `fail_at`, counting from 1, and all later ones if `for_good`. */
typedef struct heap {
    size_t calls, live, fail_at;
    bool for_good;
} heap;

static void *allocate(void *context, size_t bytes, size_t alignment) {
    heap *h = context;
    void *memory = NULL;
    h->calls++;
    if (h->calls == h->fail_at || (h->for_good && h->calls > h->fail_at) || posix_memalign(&memory, alignment, bytes))
        return NULL;
    h->live++;
    return memset(memory, 0xa5, bytes);
}

static void release(void *context, void *memory) {
    ((heap *)context)->live--;
    free(memory);
}

static linnet_status load(heap *h, linnet_model **model, linnet_error *error) {
    return linnet_model_load_file(DEMO_MODEL, &(linnet_model_options){.allocator = {allocate, release, h}}, model,
                                  error);
}

enum { CLASSES = 10 };

/* Runs a fixed picture as the first of a batch. */
static linnet_status classify(linnet_session *session, size_t batch, uint8_t result[CLASSES], linnet_error *error) {
    linnet_tensor input, output;
    LN_TRY(linnet_session_resize(session, 0, 4, (size_t[]){batch, 32, 32, 1}, error));
    LN_TRY(linnet_session_input(session, 0, &input, error));
    for (size_t i = 0; i < input.bytes; i++) ((uint8_t *)input.data)[i] = (uint8_t)(i % 32 * (i / 32));
    LN_TRY(linnet_session_run(session, error));
    LN_TRY(linnet_session_output(session, 0, &output, error));
    memcpy(result, output.data, CLASSES);
    return LINNET_OK;
}

static linnet_status whole_job(heap *h, linnet_model **model, linnet_session **session, uint8_t result[CLASSES],
                               linnet_error *error) {
    if (!*model) LN_TRY(load(h, model, error));
    if (!*session) LN_TRY(linnet_session_create(*model, &(linnet_session_options){.threads = 2}, session, error));
    LN_TRY(classify(*session, 1, result, error));
    return classify(*session, 3, result, error);
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    uint8_t want[CLASSES], got[CLASSES];
    size_t calls = 1; /* the first turn fails nothing, and counts them */
    for (size_t turn = 0; turn < 2 * calls + 1; turn++) {
        heap h = {.fail_at = (turn + 1) / 2, .for_good = turn && turn % 2 == 0};
        linnet_error error;
        linnet_model *model = NULL;
        linnet_session *session = NULL;
        assert_int_equal(whole_job(&h, &model, &session, turn ? got : want, &error),
                         turn ? LINNET_OUT_OF_MEMORY : LINNET_OK);
        if (turn) assert_non_null(strstr(error.message, "out of memory"));
        if (!turn) calls = h.calls;
        h.fail_at = 0;
        h.for_good = false;
        assert_ok(whole_job(&h, &model, &session, got, &error));
        assert_memory_equal(got, want, CLASSES);
        linnet_model_free(model); /* first, since the session keeps it alive */
        linnet_session_free(session);
        assert_int_equal(h.live, 0);
    }
    assert_true(calls > 10);
}

typedef struct fixture {
    heap heap;
    linnet_model *model;
    linnet_session *session;
    uint8_t result[CLASSES];
} fixture;

static int open_fixture(void **state) {
    static fixture f;
    f = (fixture){0};
    *state = &f;
    return (int)whole_job(&f.heap, &f.model, &f.session, f.result, NULL);
}

static int close_fixture(void **state) {
    fixture *f = *state;
    linnet_session_free(f->session);
    linnet_model_free(f->model);
    return (int)f->heap.live;
}

static void a_run_allocates_nothing(void **state) {
    fixture *f = *state;
    const size_t calls = f->heap.calls;
    assert_int_equal(classify(f->session, 3, f->result, NULL), LINNET_OK);
    assert_int_equal(f->heap.calls, calls);
}

static void more_sessions_and_shapes_pack_no_more_weights(void **state) {
    fixture *f = *state;
    const size_t live = f->heap.live;
    for (size_t batch = 1; batch < 30; batch++) {
        linnet_error error;
        linnet_session *second;
        assert_ok(linnet_session_create(f->model, NULL, &second, &error));
        assert_ok(classify(second, batch, f->result, &error));
        linnet_session_free(second);
    }
    assert_int_equal(f->heap.live, live);
}

static void the_callers_rounding_mode_is_kept_and_changes_nothing(void **state) {
    const fixture *f = *state;
    linnet_backend backend;
    for (size_t i = 0; linnet_backend_at(i, &backend); i++) {
        if (!backend.available) continue;
        fixture other = {0};
        linnet_error error;
        fesetround(FE_UPWARD);
        assert_ok(load(&other.heap, &other.model, &error));
        assert_ok(linnet_session_create(other.model, &(linnet_session_options){.backend = backend.name}, &other.session,
                                        &error));
        assert_ok(classify(other.session, 1, other.result, &error));
        const volatile float one = 1, tiny = 0x1p-140f;
        const volatile bool rounds_up_and_sees_subnormals = one + tiny > one;
        fesetround(FE_TONEAREST);
        assert_true(rounds_up_and_sees_subnormals);
        assert_memory_equal(other.result, f->result, CLASSES);
        assert_int_equal(close_fixture(&(void *){&other}), 0);
    }
}

static void a_model_may_lie_at_any_address(void **state) {
    const fixture *f = *state;
    static _Alignas(16) uint8_t memory[1 << 18];
    FILE *file = fopen(DEMO_MODEL, "rb");
    assert_non_null(file);
    const size_t bytes = fread(memory, 1, sizeof memory - 16, file);
    assert_true(feof(file));
    fclose(file);
    for (size_t offset = 1; offset < 16; offset++) {
        memmove(memory + offset, memory + offset - 1, bytes);
        linnet_error error;
        linnet_model *model;
        assert_ok(linnet_model_load_memory(memory + offset, bytes, &(linnet_model_options){.borrow_memory = true},
                                           &model, &error));
        linnet_backend backend;
        for (size_t i = 0; linnet_backend_at(i, &backend); i++) {
            if (!backend.available) continue;
            linnet_session *session;
            uint8_t result[CLASSES];
            assert_ok(
                linnet_session_create(model, &(linnet_session_options){.backend = backend.name}, &session, &error));
            assert_ok(classify(session, 1, result, &error));
            assert_memory_equal(result, f->result, CLASSES);
            linnet_session_free(session);
        }
        linnet_model_free(model);
    }
}

static void any_backend_can_be_planned_but_not_run(void **state) {
    fixture *f = *state;
    linnet_backend backend;
    linnet_error error;
    linnet_plan here, there;
    assert_ok(classify(f->session, 1, f->result, &error));
    assert_ok(linnet_session_plan(f->session, &here, &error));
    for (size_t i = 0; linnet_backend_at(i, &backend); i++) {
        linnet_session *session;
        assert_ok(linnet_session_create_for_target(f->model, backend.name, &session, &error));
        assert_ok(linnet_session_plan(session, &there, &error));
        assert_int_equal(there.macs, here.macs);
        assert_int_equal(linnet_session_run(session, NULL), LINNET_BAD_ARGUMENT);
        linnet_session_free(session);
    }
}

int main(void) {
#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocation_may_fail),
        WITH_FIXTURE(a_run_allocates_nothing),
        WITH_FIXTURE(more_sessions_and_shapes_pack_no_more_weights),
        WITH_FIXTURE(the_callers_rounding_mode_is_kept_and_changes_nothing),
        WITH_FIXTURE(a_model_may_lie_at_any_address),
        WITH_FIXTURE(any_backend_can_be_planned_but_not_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
