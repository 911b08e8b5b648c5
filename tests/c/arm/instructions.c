#include "arm/instructions.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/auxv.h>

/* As numbers, since the assembler knows only the baseline. Each writes the first vector register. */
#ifdef __aarch64__
#define TRY(name, a64, a32)                                                                                            \
    static void name(void) { __asm__ volatile(".inst " #a64 ::: "v0"); }
#else
#define TRY(name, a64, a32)                                                                                            \
    __attribute__((target("arm"), noinline)) static void name(void) { __asm__ volatile(".inst " #a32 ::: "d0", "d1"); }
#endif
TRY(add, 0x4e208400, 0xf2000800)
TRY(sdot, 0x4e809400, 0xfc200d00)
TRY(smmla, 0x4e80a400, 0xfc200c40)

static sigjmp_buf escape;

static void on_illegal_instruction(int signal) { siglongjmp(escape, signal); }

static bool executes(void (*instruction)(void)) {
    struct sigaction before;
    sigaction(SIGILL, &(struct sigaction){.sa_handler = on_illegal_instruction}, &before);
    volatile bool executed = false;
    if (!sigsetjmp(escape, true)) {
        instruction();
        executed = true;
    }
    sigaction(SIGILL, &before, NULL);
    return executed;
}

bool executes_neon(void) { return executes(add); }
bool executes_dotprod(void) { return executes(sdot); }
bool executes_i8mm(void) { return executes(smmla); }

#ifdef __arm__
static unsigned long unreported;

__attribute__((constructor)) static void find_unreported(void) { unreported = executes_dotprod() ? 1ul << 24 : 0; }

unsigned long real_getauxval(unsigned long type) __asm__("__real_getauxval");
unsigned long complete_getauxval(unsigned long type) __asm__("__wrap_getauxval");

unsigned long complete_getauxval(unsigned long type) {
    return real_getauxval(type) | (type == AT_HWCAP ? unreported : 0);
}
#endif
