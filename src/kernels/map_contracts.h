/* The contracts of maps: y = f(a, b, c), over rows of `count` elements. contracts.h has the rules for all kernels. */
#ifndef LN_KERNELS_MAP_CONTRACTS_H
#define LN_KERNELS_MAP_CONTRACTS_H

#include <stddef.h>
#include <stdint.h>

/* What happens to a result on its way out. */
typedef struct ln_epilogue {
    float min, max;          /* f32 */
    int32_t zero_point;      /* quantized */
    int32_t lowest, highest; /* quantized, within the type: 0..255 for q8 */
    /* q8. When 0, the planner has shown that the set's quick way to requantize is exact for every channel. For float32
     * arithmetic, |sum * scale| < 2^30, and either |sum| <= 2^24 or scale >= 2^-16. Packed fixed scales have shifts
     * up to LN_GREATEST_QUICK_SHIFT, and need no clamp but to 0..255. */
    uint32_t wide;
} ln_epilogue;

/* clang-format off */
typedef enum ln_function {
    /* Of two numbers. Integers wrap, and division by zero gives 0. */
    LN_ADD, LN_SUBTRACT, LN_MULTIPLY, LN_MINIMUM, LN_MAXIMUM, LN_PRELU, LN_DIVIDE, LN_SQUARED_DIFFERENCE, LN_POWER,
    LN_FLOOR_DIVIDE, LN_FLOOR_MODULO, LN_ATAN2, LN_HYPOTENUSE, LN_XOR, LN_SHIFT_RIGHT,
    /* Comparisons. */
    LN_EQUAL, LN_NOT_EQUAL, LN_LESS, LN_LESS_EQUAL, LN_GREATER, LN_GREATER_EQUAL,
    /* Of one number. LN_ROUND takes ties to even. */
    LN_CLAMP, LN_LEAKY_RELU, LN_HARD_SWISH, LN_LOGISTIC, LN_TANH, LN_ELU, LN_GELU, LN_GELU_TANH, LN_EXP, LN_LOG,
    LN_SQRT, LN_RSQRT, LN_ABS, LN_NEGATE, LN_SQUARE, LN_SIGN, LN_FLOOR, LN_CEIL, LN_ROUND, LN_ERF, LN_SIN, LN_COS,
    /* Of many. */
    LN_MEAN, LN_REPLACE, LN_SOFTMAX, LN_LOG_SOFTMAX
} ln_function;

/* LN_FLIPPED_I8 is an int8 stored unsigned, plus 128. The last three are packed, low bits first. */
typedef enum ln_element {
    LN_U8, LN_I32, LN_I64, LN_F32, LN_F64,
    LN_BOOL, LN_I8, LN_FLIPPED_I8, LN_I16, LN_U16, LN_U32, LN_U64, LN_F16, LN_BF16, LN_I4, LN_U4, LN_I2
} ln_element;
/* clang-format on */

typedef struct ln_map_params {
    uint32_t function;                        /* an ln_function */
    uint32_t a_repeats, b_repeats, c_repeats; /* that operand has one element a row; never all of them */
    uint32_t pattern;     /* copy, widen, fill, transpose: four bytes that repeat with the element */
    float scale;          /* or leaky ReLU's slope, or softmax's beta */
    float negative_scale; /* q8 PReLU */
    int32_t a_zero_point, b_zero_point;
    int32_t a_multiplier, b_multiplier, bias, shift; /* quantized add and subtract */
    ln_epilogue epilogue;
    uint32_t from, to; /* the ln_element of a and of y, for the kernels of any type */
    uint32_t element_bytes;
    uint32_t inner, stride, keep; /* as a contract says */
    uint32_t exclusive, reverse, symmetric;
} ln_map_params;

typedef struct ln_rows {
    const uint8_t *a, *b;
    uint8_t *y;
    ptrdiff_t a_stride, b_stride, y_stride; /* negative only for copies */
    size_t rows, count;
    const uint8_t *c;
    ptrdiff_t c_stride;
} ln_rows;

static inline void ln_skip_rows(ln_rows *r, size_t rows) {
    r->a += (ptrdiff_t)rows * r->a_stride;
    r->b += (ptrdiff_t)rows * r->b_stride;
    r->y += (ptrdiff_t)rows * r->y_stride;
    r->rows -= rows;
}

typedef void ln_map_fn(const ln_map_params *p, const ln_rows *r);

/* ---- Moving bytes ---- */
typedef ln_map_fn ln_copy_fn;   /* y = a ^ pattern */
typedef ln_map_fn ln_widen_fn;  /* bytes to 16 bits: y = a ^ pattern */
typedef ln_map_fn ln_fill_fn;   /* y = pattern */
typedef ln_map_fn ln_repeat_fn; /* fills `count` bytes with the row's one element of 1, 2 or 4 bytes, ^ pattern */
/* y = a ^ pattern, for elements of 1, 2 or 4 bytes. In y the rows are adjacent, and a row's elements `stride` apart. */
typedef ln_map_fn ln_transpose_fn;
/* y = c ? a : b, for elements of 1, 2, 4 or 8 bytes, where c is a byte. */
typedef ln_map_fn ln_select_fn;

/* ---- Arithmetic ---- */
/* y = epilogue(a function b), where y may be a itself. q8 has the functions up to LN_PRELU and q16 those up to
 * LN_MAXIMUM. "any" takes LN_U8, LN_I32 and LN_I64, and has no epilogue, PReLU, squared difference or modulo. */
typedef ln_map_fn ln_binary_fn;
typedef ln_map_fn ln_compare_fn; /* y is a byte of 0 or 1. Takes LN_U8 to LN_F64, and up to LN_LESS_EQUAL */
typedef ln_map_fn ln_unary_fn;   /* y = function(a) */
/* q8: y = b[a], where b is one table of 256 bytes. q16: b is one ln_curve. */
typedef ln_map_fn ln_lookup_fn;

/* An int16 function as straight lines between points 2^shift apart, from `first`. It is flat outside first..last. The
 * points are in sixteenths of a step, within 2^21, and the epilogue clamps. */
enum { LN_CURVE_FRACTION_BITS = 4, LN_CURVE_MAX_SHIFT = 8 };

typedef struct ln_curve {
    int32_t first, last, shift;
    int32_t points[];
} ln_curve;

/* The value `part` steps after the point `left`. */
static inline int32_t ln_interpolate(int32_t left, int32_t right, int32_t part, int32_t shift) {
    return (left + ((right - left) * part >> shift) + (1 << (LN_CURVE_FRACTION_BITS - 1))) >> LN_CURVE_FRACTION_BITS;
}

/* ---- Changing types ---- */
typedef ln_map_fn ln_quantize_fn;   /* from f32: y = epilogue(round(a / scale)), ties away from zero */
typedef ln_map_fn ln_dequantize_fn; /* y = scale * ((a ^ pattern) - a_zero_point) */
/* As C converts, after shifting an integer of under 32 bits right by `shift`. A float saturates an integer, and a NaN
 * gives its greatest value. For packed elements, `count` is in bytes of a, and y is LN_I8 or LN_U8. */
typedef ln_map_fn ln_cast_fn;
/* y = epilogue(requantize(sum + b, c)), from LN_I32 or LN_I64 to LN_U8, LN_I16 or LN_I32, where b is int64 and c is a
 * float below 2^9; both repeat or neither does. The sum is a, or if `stride` is set, 256 a plus the element that far
 * after it. */
typedef ln_map_fn ln_rescale_fn;

/* How one row of floats was quantized to unsigned bytes. */
typedef struct ln_row_range {
    float scale, zero_point;
} ln_row_range;

/* A row is `inner` runs of `count` floats, `stride` elements apart in both a and y. Quantizes it to its own range,
 * around zero if `symmetric`, and writes that range to b. */
typedef ln_map_fn ln_quantize_rows_fn;

/* ---- Along a row ---- */
typedef ln_map_fn ln_mean_fn; /* one y a row: epilogue(scale * sum of (a - a_zero_point)) */
/* "any" goes from and to LN_U8 or LN_I16, has LN_LOG_SOFTMAX too, and takes one ln_softmax_table as b. */
typedef ln_map_fn ln_softmax_fn;

enum { LN_SOFTMAX_BITS = 44 };

/* A step is beta times the input's scale. */
typedef struct ln_softmax_table {
    uint32_t exp[256], exp_of_256[256]; /* 2^24 * exp(-index * step), and the same for 256 steps */
    uint64_t output_unit;               /* 2^LN_SOFTMAX_BITS / output scale */
    int64_t log_step, log_two;          /* 2^16 * step / output scale, and 2^16 * ln 2 / output scale */
} ln_softmax_table;

/* These take LN_U8 to LN_F32. A row is [count][inner], and each of its `inner` columns is worked on alone. */
typedef ln_map_fn ln_reduce_fn; /* y[inner]: the sum, product, minimum or maximum. Floats cannot be summed */
typedef ln_map_fn ln_arg_fn;    /* y[inner]: the int32 place of the first minimum or maximum */
typedef ln_map_fn ln_scan_fn;   /* y[count][inner]: running sums, perhaps `exclusive` or in `reverse` */
/* y[keep], for an `inner` of 1: the int32 places of the greatest elements, in falling order, earlier ones first. */
typedef ln_map_fn ln_top_fn;

#endif
