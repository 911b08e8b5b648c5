#include "support/tensor.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "support/escape.h"

enum { HALF_SIGN = 0x8000, HALF_MAX = 65504 };

/* The two 16-bit floats differ only in how many bits the fraction takes from the exponent. */
enum { FLOAT16_FRACTION_BITS = 10, BFLOAT16_FRACTION_BITS = 7 };

static int exponent_bias(int fraction_bits) { return (1 << (14 - fraction_bits)) - 1; }

static double from_half(uint16_t half, int fraction_bits) {
    const int bias = exponent_bias(fraction_bits), one = 1 << fraction_bits;
    const int exponent = (half & ~HALF_SIGN) / one, fraction = half % one;
    double size = ldexp(exponent ? fraction + one : fraction, (exponent ? exponent : 1) - bias - fraction_bits);
    if (exponent == 2 * bias + 1) size = fraction ? NAN : INFINITY;
    return half & HALF_SIGN ? -size : size;
}

static uint16_t to_half(double value, int fraction_bits) {
    const int bias = exponent_bias(fraction_bits), one = 1 << fraction_bits, least = 1 - bias;
    if (isnan(value)) return (uint16_t)(HALF_SIGN - one / 2);
    const double size = fmin(fabs(value), ldexp(1, bias + 1));
    const int exponent = size < ldexp(1, least) ? least : ilogb(size);
    /* The significand's leading one, and any carry from rounding, add into the exponent field. */
    const int bits = (exponent - least) * one + (int)nearbyint(ldexp(size, fraction_bits - exponent));
    return (uint16_t)((signbit(value) ? HALF_SIGN : 0) | bits);
}

bool is_float(linnet_type type) {
    return type == LINNET_FLOAT16 || type == LINNET_BFLOAT16 || type == LINNET_FLOAT32 || type == LINNET_FLOAT64;
}

bool is_complex(linnet_type type) { return type == LINNET_COMPLEX64 || type == LINNET_COMPLEX128; }

bool is_quantized(const linnet_tensor *tensor) {
    return tensor->scale > 0 && !is_float(tensor->type) && !is_complex(tensor->type);
}

size_t element_count(const linnet_tensor *tensor) {
    size_t count = 1;
    for (size_t axis = 0; axis < tensor->rank; axis++) count *= tensor->shape[axis];
    return count;
}

bool same_shape(const linnet_tensor *one, const linnet_tensor *other) {
    return one->rank == other->rank && memcmp(one->shape, other->shape, one->rank * sizeof *one->shape) == 0;
}

linnet_tensor without_unit_axes(linnet_tensor tensor) {
    size_t kept = 0;
    for (size_t axis = 0; axis < tensor.rank; axis++)
        if (tensor.shape[axis] != 1) tensor.shape[kept++] = tensor.shape[axis];
    tensor.rank = kept;
    return tensor;
}

linnet_tensor as_parts(linnet_tensor tensor) {
    if (!is_complex(tensor.type)) return tensor;
    tensor.shape[0] = 2 * element_count(&tensor);
    tensor.rank = 1;
    tensor.type = tensor.type == LINNET_COMPLEX64 ? LINNET_FLOAT32 : LINNET_FLOAT64;
    return tensor;
}

range stored_range(linnet_type type) {
    switch (type) {
    case LINNET_FLOAT16: return (range){-HALF_MAX, HALF_MAX};
    case LINNET_FLOAT32: return (range){-FLT_MAX, FLT_MAX};
    case LINNET_FLOAT64: return (range){-DBL_MAX, DBL_MAX};
    case LINNET_INT8: return (range){INT8_MIN, INT8_MAX};
    case LINNET_UINT8: return (range){0, UINT8_MAX};
    case LINNET_INT16: return (range){INT16_MIN, INT16_MAX};
    case LINNET_INT32: return (range){INT32_MIN, INT32_MAX};
    case LINNET_INT64: return (range){-0x1p63, 0x1.fffffffffffffp62};
    case LINNET_UINT16: return (range){0, UINT16_MAX};
    case LINNET_UINT32: return (range){0, UINT32_MAX};
    case LINNET_UINT64: return (range){0, 0x1.fffffffffffffp63};
    case LINNET_BFLOAT16: return (range){-0x1.fep127, 0x1.fep127};
    default: return (range){0, 1};
    }
}

static double dequantize(const linnet_tensor *tensor, double stored) {
    return is_quantized(tensor) ? tensor->scale * (stored - tensor->zero_point) : stored;
}

range real_range(const linnet_tensor *tensor) {
    const range stored = stored_range(tensor->type);
    return (range){dequantize(tensor, stored.low), dequantize(tensor, stored.high)};
}

int64_t get_integer(const linnet_tensor *tensor, size_t index) {
    switch (tensor->type) {
    case LINNET_INT8: return ((const int8_t *)tensor->data)[index];
    case LINNET_INT16: return ((const int16_t *)tensor->data)[index];
    case LINNET_INT32: return ((const int32_t *)tensor->data)[index];
    case LINNET_UINT16: return ((const uint16_t *)tensor->data)[index];
    case LINNET_UINT32: return ((const uint32_t *)tensor->data)[index];
    case LINNET_UINT64:
    case LINNET_INT64: return ((const int64_t *)tensor->data)[index];
    default: return ((const uint8_t *)tensor->data)[index];
    }
}

void set_integer(const linnet_tensor *tensor, size_t index, int64_t value) {
    switch (tensor->type) {
    case LINNET_UINT16:
    case LINNET_INT16: ((int16_t *)tensor->data)[index] = (int16_t)value; break;
    case LINNET_UINT32:
    case LINNET_INT32: ((int32_t *)tensor->data)[index] = (int32_t)value; break;
    case LINNET_UINT64:
    case LINNET_INT64: ((int64_t *)tensor->data)[index] = value; break;
    default: ((uint8_t *)tensor->data)[index] = (uint8_t)value; break;
    }
}

double get_stored(const linnet_tensor *tensor, size_t index) {
    switch (tensor->type) {
    case LINNET_FLOAT16: return from_half(((const uint16_t *)tensor->data)[index], FLOAT16_FRACTION_BITS);
    case LINNET_FLOAT32: return ((const float *)tensor->data)[index];
    case LINNET_FLOAT64: return ((const double *)tensor->data)[index];
    case LINNET_BFLOAT16: return from_half(((const uint16_t *)tensor->data)[index], BFLOAT16_FRACTION_BITS);
    case LINNET_UINT64: return (double)((const uint64_t *)tensor->data)[index];
    default: return (double)get_integer(tensor, index);
    }
}

double get_real(const linnet_tensor *tensor, size_t index) { return dequantize(tensor, get_stored(tensor, index)); }

double finite_peak(const linnet_tensor *tensor) {
    const size_t count = element_count(tensor);
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(get_stored(tensor, i))) peak = fmax(peak, fabs(get_stored(tensor, i)));
    return peak;
}

double quantize(const linnet_tensor *tensor, double real) {
    if (is_float(tensor->type)) return real;
    return is_quantized(tensor) ? round(real / tensor->scale) + tensor->zero_point : round(real);
}

bool set_stored(const linnet_tensor *tensor, size_t index, double value) {
    switch (tensor->type) {
    case LINNET_FLOAT16: ((uint16_t *)tensor->data)[index] = to_half(value, FLOAT16_FRACTION_BITS); return true;
    case LINNET_BFLOAT16: ((uint16_t *)tensor->data)[index] = to_half(value, BFLOAT16_FRACTION_BITS); return true;
    case LINNET_FLOAT32: ((float *)tensor->data)[index] = (float)value; return true;
    case LINNET_FLOAT64: ((double *)tensor->data)[index] = value; return true;
    default: break;
    }
    const range limits = stored_range(tensor->type);
    const double clamped = fmin(fmax(value, limits.low), limits.high);
    set_integer(tensor, index, clamped < 0 ? (int64_t)clamped : (int64_t)(uint64_t)clamped);
    return clamped == value;
}

bool set_real(const linnet_tensor *tensor, size_t index, double value) {
    return set_stored(tensor, index, quantize(tensor, value));
}

phrase element_phrase(const linnet_tensor *tensor, size_t index) {
    const linnet_tensor parts = as_parts(*tensor);
    const int digits = parts.type == LINNET_FLOAT64 ? 17 : 9;
    if (is_complex(tensor->type))
        return make_phrase("%.*g%+.*gj", digits, get_stored(&parts, 2 * index), digits,
                           get_stored(&parts, 2 * index + 1));
    if (is_float(tensor->type)) return make_phrase("%.*g", digits, get_stored(tensor, index));
    if (tensor->type == LINNET_UINT64) return make_phrase("%" PRIu64, (uint64_t)get_integer(tensor, index));
    return make_phrase("%" PRId64, get_integer(tensor, index));
}

phrase shape_phrase(const linnet_tensor *tensor) {
    phrase shape = {""};
    for (size_t axis = 0; axis < tensor->rank; axis++)
        extend_phrase(&shape, "%s%zu", axis ? "," : "", tensor->shape[axis]);
    return shape;
}

phrase type_phrase(const linnet_tensor *tensor) {
    return make_phrase("%s[%s]", linnet_type_name(tensor->type), shape_phrase(tensor).text);
}

void print_tensor_heading(const char *side, size_t index, const linnet_tensor *tensor) {
    printf("%s %zu \"", side, index);
    print_escaped(stdout, tensor->name);
    if (tensor->alias && strcmp(tensor->alias, tensor->name) != 0) {
        fputs("\" as \"", stdout);
        print_escaped(stdout, tensor->alias);
    }
    printf("\": %s", type_phrase(tensor).text);
    if (is_quantized(tensor)) printf(", scale %g, zero point %d", tensor->scale, (int)tensor->zero_point);
    putchar('\n');
}

void write_tensor_fields(json *out, const linnet_tensor *tensor) {
    json_string(out, "name", tensor->name);
    if (tensor->alias) json_string(out, "alias", tensor->alias);
    json_string(out, "type", linnet_type_name(tensor->type));
    json_open(out, "shape", '[');
    for (size_t axis = 0; axis < tensor->rank; axis++) json_count(out, NULL, tensor->shape[axis]);
    json_close(out, ']');
    if (!is_quantized(tensor)) return;
    json_real(out, "scale", tensor->scale);
    json_real(out, "zero_point", tensor->zero_point);
}
