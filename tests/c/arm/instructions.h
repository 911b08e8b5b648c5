/* Finds what this CPU can do by trying it. In 32-bit tests the linker also has getauxval report a dot product found
 * this way, since QEMU 7.2 executes it but does not say so. */
#ifndef TESTS_ARM_INSTRUCTIONS_H
#define TESTS_ARM_INSTRUCTIONS_H

#include <stdbool.h>

bool executes_neon(void);
bool executes_dotprod(void);
bool executes_i8mm(void);

#endif
