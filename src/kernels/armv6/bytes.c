#define LN_ISA armv6
#include "kernels/simd/scalar.h"

#include "kernels/body/bytes.inc"
#include "kernels/body/lookup_bytes.inc"

/* ln_transpose_fn, in bands of rows that fill a cache line of y. */
LN_INLINE void transpose(ln_map_params p, ln_rows r, size_t bytes) {
    for (size_t rows; r.rows; ln_skip_rows(&r, rows)) {
        rows = ln_min(r.rows, 32 / bytes);
        for (size_t column = 0; column < r.count; column++)
            move_rows((ln_rows){r.a + column * bytes, NULL, r.y + column * p.stride, r.a_stride, 0, (ptrdiff_t)bytes,
                                .rows = rows, .count = bytes},
                      bytes, p.pattern, false);
    }
}

void ln_transpose_bytes_armv6(const ln_map_params *p, const ln_rows *given) {
    ln_rows r = *given;
    r.y_stride = (ptrdiff_t)p->element_bytes;
    switch (p->element_bytes) {
    case 1: transpose(*p, r, 1); break;
    case 2: transpose(*p, r, 2); break;
    default: transpose(*p, r, 4); break;
    }
}
