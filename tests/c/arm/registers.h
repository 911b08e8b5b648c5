/* A shim that fills the callee-saved registers, calls a function and checks them. The linker puts it in front of every
 * kernel in every test. */
#ifndef TESTS_ARM_REGISTERS_H
#define TESTS_ARM_REGISTERS_H

#include "runtime/kernels.h"

/* Returns a stand-in for `function`, which takes its arguments in registers and returns nothing. It fails as `assert`
 * does, with the name of `kernel`. */
ln_any_kernel *watch_registers(ln_any_kernel *function, ln_kernel kernel);

#endif
