#include "arm/registers.h"

#include <stdio.h>

#include "support.h"

#define SLOTS 1024
#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)
#define LOCAL __attribute__((visibility("hidden")))

_Static_assert(SLOTS >= LN_ISA_COUNT * LN_CONTRACT_COUNT, "each kernel needs a slot");

LOCAL ln_any_kernel *watched[SLOTS];
LOCAL extern const uint8_t watch_stubs[], watch_pattern[];
LOCAL void check_registers(const uint8_t *registers, size_t slot);

/* A stub passes its slot to the shim, which saves the registers, loads the pattern, calls, and gives
 * check_registers what the call left. */
/* clang-format off */
#ifdef __aarch64__
enum { STUB_BYTES = 8, FIRST_INTEGER = 19, INTEGERS = 10 };
#define PAIRS(op, at)                                                                                      \
    op " x19, x20, [" at ", 0]\n" op " x21, x22, [" at ", 16]\n" op " x23, x24, [" at ", 32]\n"            \
    op " x25, x26, [" at ", 48]\n" op " x27, x28, [" at ", 64]\n" op " d8, d9, [" at ", 80]\n"             \
    op " d10, d11, [" at ", 96]\n" op " d12, d13, [" at ", 112]\n" op " d14, d15, [" at ", 128]\n"
#define STUB "mov x9, slot\n b 1f\n"
#define SHIM                                                                                               \
    "sub sp, sp, 320\n add x10, sp, 144\n" PAIRS("stp", "x10") "stp x9, x30, [sp, 288]\n"                  \
    "adrp x10, watched\n add x10, x10, :lo12:watched\n ldr x9, [x10, x9, lsl 3]\n"                         \
    "adr x10, watch_pattern\n" PAIRS("ldp", "x10")                                                         \
    "blr x9\n"                                                                                             \
    PAIRS("stp", "sp") "mov x0, sp\n ldp x1, x20, [sp, 288]\n bl check_registers\n"                        \
    "mov x30, x20\n add x10, sp, 144\n" PAIRS("ldp", "x10") "add sp, sp, 320\n ret\n"
#define STATE ""
#else
enum { STUB_BYTES = 12, FIRST_INTEGER = 4, INTEGERS = 8 };
#define STUB "mov ip, #(slot & 0xff)\n orr ip, ip, #(slot & 0xff00)\n b 1f\n"
#define SHIM                                                                                               \
    "push {r4-r11, ip, lr}\n vpush {d8-d15}\n"                                                             \
    "adr lr, 2f\n ldr r4, [lr]\n add lr, lr, r4\n ldr ip, [lr, ip, lsl #2]\n"                              \
    "add lr, pc, #(3f - . - 8)\n ldm lr!, {r4-r11}\n vldm lr, {d8-d15}\n"                                  \
    "blx ip\n"                                                                                             \
    "vpush {d8-d15}\n push {r4-r11}\n mov r0, sp\n ldr r1, [sp, #192]\n bl check_registers\n"              \
    "add sp, sp, #96\n vpop {d8-d15}\n pop {r4-r11, ip, pc}\n"                                             \
    "2: .word watched - .\n"
#define STATE ".syntax unified\n .arm\n"
#endif
__asm__(".pushsection .text.watch, \"ax\", %progbits\n" STATE ".balign 8\n"
        ".globl watch_stubs, watch_pattern\n"
        "watch_stubs:\n .set slot, 0\n .rept " TEXT(SLOTS) "\n" STUB ".set slot, slot + 1\n .endr\n"
        "1:\n" SHIM ".balign 8\n"
        "3: watch_pattern:\n .set byte, 64\n .rept 144\n .byte byte\n .set byte, byte + 1\n .endr\n"
        ".popsection\n");
/* clang-format on */

void check_registers(const uint8_t *registers, size_t slot) {
    const size_t integer_bytes = INTEGERS * sizeof(size_t);
    for (size_t at = 0; at < integer_bytes + 8 * sizeof(double); at++) {
        if (registers[at] == watch_pattern[at]) continue;
        static char message[100];
        snprintf(message, sizeof message, "%s of %s changed %c%zu",
                 ln_contract_name((ln_contract)(slot % LN_CONTRACT_COUNT)),
                 ln_kernel_sets[slot / LN_CONTRACT_COUNT].name, at < integer_bytes ? 'r' : 'd',
                 at < integer_bytes ? FIRST_INTEGER + at / sizeof(size_t) : 8 + (at - integer_bytes) / sizeof(double));
        mock_assert(false, message, __FILE__, __LINE__);
    }
}

ln_any_kernel *watch_registers(ln_any_kernel *function, ln_kernel kernel) {
    const size_t slot = (size_t)kernel.isa * LN_CONTRACT_COUNT + kernel.contract;
    watched[slot] = function;
    return (ln_any_kernel *)(uintptr_t)(watch_stubs + slot * STUB_BYTES); /* NOLINT(performance-no-int-to-ptr) */
}

ln_any_kernel *real_kernel_address(ln_kernel kernel) __asm__("__real_ln_kernel_address");
ln_any_kernel *watched_kernel_address(ln_kernel kernel) __asm__("__wrap_ln_kernel_address");

ln_any_kernel *watched_kernel_address(ln_kernel kernel) {
    ln_any_kernel *function = real_kernel_address(kernel);
    return function ? watch_registers(function, kernel) : NULL;
}
