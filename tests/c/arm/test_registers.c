/* The shim of registers.h, which guards the kernels in all other tests. */
#include "arm/registers.h"
#include "support.h"

static const ln_kernel any_kernel = {LN_gemm_f32, LN_ISA_portable};

/* clang-format off */
#ifdef __aarch64__
#define SPOILERS(X) X(first, "mov x19, 0") X(last, "mov x28, 0") X(d8, "fmov d8, xzr") X(d15, "fmov d15, xzr")
#define FUNCTION(name, code) #name ": " code "\n ret\n"
#else
#define SPOILERS(X) X(first, "mov r4, #0") X(last, "mov r11, #0") X(d8, "vmov s16, lr") X(d15, "vmov s31, lr")
#define FUNCTION(name, code) ".arm\n" #name ": " code "\n bx lr\n"
#endif
#define DEFINE(name, code)                                                                      \
    __attribute__((visibility("hidden"))) void spoil_##name(void);                              \
    __asm__(".pushsection .text.spoil, \"ax\", %progbits\n .balign 4\n .globl spoil_" #name "\n" \
            ".type spoil_" #name ", %function\n" FUNCTION(spoil_##name, code) ".popsection\n");
SPOILERS(DEFINE)
/* clang-format on */

static void a_changed_register_is_caught(void **state) {
    (void)state;
#define EXPECT(name, code) expect_assert_failure(watch_registers(spoil_##name, any_kernel)());
    SPOILERS(EXPECT)
}

static void the_librarys_kernels_are_watched(void **state) {
    (void)state;
    ln_any_kernel *given = ln_kernel_address(any_kernel);
    assert_true(given == watch_registers(spoil_first, any_kernel));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_changed_register_is_caught),
                                       cmocka_unit_test(the_librarys_kernels_are_watched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
