#define LN_ISA avx512vbmi
#include "kernels/simd/avx512vnni.h"

#include "kernels/body/sums_q8.h"

typedef __mmask64 strip_mask;
typedef ln_vi strip_weights;

#include "kernels/body/depthwise_strips.h"

LN_INLINE strip_mask inside_mask(size_t left, size_t width) {
    uint64_t nibble = 0;
    LN_UNROLLED_FOR (i, 4) nibble |= (uint64_t)(left + i < width) << i;
    return nibble * UINT64_C(0x1111111111111111);
}

LN_INLINE ln_vi load_outside(const ln_depthwise_params *p) { return (ln_vi)_mm512_set1_epi8((char)p->x_zero_point); }

LN_INLINE ln_vi load_inside(const ln_depthwise_params *p, const uint8_t *x, size_t vector, strip_mask inside,
                            variant v) {
    (void)v;
    const ln_vi lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (ln_vi)_mm512_mask_permutexvar_epi8((__m512i)load_outside(p), inside,
                                               (__m512i)(lane * 0x01010101 + 0x30201000),
                                               _mm512_loadu_si512(x + 2 * vector * LN_PIXEL_BYTES));
}

#define dot_quads ln_vi_dot_quads

#include "kernels/body/depthwise_quads.inc"
