/* The elementwise kernels for q8 or q16. */
#include "kernels/body/each_vector.h"
#include "kernels/requantize.h"

LN_INLINE ln_vi stored(ln_operand x) { return ln_operand_quantized(x, LN_ELEMENT_BYTES); }

LN_INLINE ln_vi requantized(const ln_map_params *p, ln_vi sum, ln_vf scale) {
    return ln_vi_requantize(sum, scale, p->epilogue.zero_point, LN_ELEMENT_BYTES > 1);
}

LN_INLINE ln_vi add(const ln_map_params *p, ln_operand a, ln_operand b) {
    if (LN_ELEMENT_BYTES == 1) return (stored(a) * p->a_multiplier + stored(b) * p->b_multiplier + p->bias) >> p->shift;
    const ln_vi x = stored(a) - p->a_zero_point, y = stored(b) - p->b_zero_point;
    return requantized(p, LN_Q16_TERM(x, p->a_multiplier) + LN_Q16_TERM(y, p->b_multiplier), ln_vf_splat(p->scale));
}

LN_INLINE ln_vi multiply(const ln_map_params *p, ln_operand a, ln_operand b) {
    return requantized(p, (stored(a) - p->a_zero_point) * (stored(b) - p->b_zero_point), ln_vf_splat(p->scale));
}

LN_INLINE ln_vi extreme(const ln_map_params *p, ln_operand a, ln_operand b) {
    return p->function == LN_MINIMUM ? ln_vi_min(stored(a), stored(b)) : ln_vi_max(stored(a), stored(b));
}

LN_INLINE ln_vi prelu(const ln_map_params *p, ln_operand a, ln_operand b) {
    const ln_vi x = stored(a) - p->a_zero_point;
    return ln_vi_select(x < 0, requantized(p, x * (stored(b) - p->b_zero_point), ln_vf_splat(p->negative_scale)),
                        requantized(p, x, ln_vf_splat(p->scale)));
}

void LN_KERNEL(ln_binary)(const ln_map_params *p, const ln_rows *r) {
    if (LN_ELEMENT_BYTES == 1 && p->function <= LN_SUBTRACT) {
        ln_each_pair(p, r, add, LN_ELEMENT_BYTES);
        return;
    }
    const unsigned saved = ln_requantize_begin();
    if (LN_ELEMENT_BYTES > 1 && p->function <= LN_SUBTRACT)
        ln_each_pair(p, r, add, LN_ELEMENT_BYTES);
    else if (p->function == LN_MULTIPLY)
        ln_each_pair(p, r, multiply, LN_ELEMENT_BYTES);
    else if (LN_ELEMENT_BYTES == 1 && p->function == LN_PRELU)
        ln_each_pair(p, r, prelu, LN_ELEMENT_BYTES);
    else
        ln_each_pair(p, r, extreme, LN_ELEMENT_BYTES);
    ln_requantize_end(saved);
}

LN_INLINE ln_vi quantize(const ln_map_params *p, ln_operand a, ln_operand unused) {
    (void)unused;
    const ln_vf steps = ln_operand_f32(a) / p->scale;
    return ln_vf_round_away(ln_vf_min(ln_vf_max(steps, ln_vf_splat(-0x1p16f)), ln_vf_splat(0x1p16f))) +
           p->epilogue.zero_point;
}

void LN_KERNEL(ln_quantize)(const ln_map_params *p, const ln_rows *r) {
    ln_each_vector(*p, *r, quantize, (ln_element_bytes){sizeof(float), 0, LN_ELEMENT_BYTES});
}

LN_INLINE ln_vi dequantize(const ln_map_params *p, ln_operand a, ln_operand unused) {
    (void)unused;
    return (ln_vi)(ln_vi_to_float((stored(a) ^ (int32_t)p->pattern) - p->a_zero_point) * p->scale);
}

void LN_KERNEL(ln_dequantize)(const ln_map_params *p, const ln_rows *r) {
    ln_each_vector(*p, *r, dequantize, (ln_element_bytes){LN_ELEMENT_BYTES, 0, sizeof(float)});
}
