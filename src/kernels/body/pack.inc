/* ln_pack_fn, for either type. */
#include "kernels/body/gemm_geometry.h"

/* Packs one block's weights for one tap, whose first input is at `w`, and gives what they take from the bias. */
LN_INLINE ln_vu pack_tap(const ln_map_params *p, uint8_t *to, const uint8_t *w, size_t inputs) {
    ln_vu sum = {0}, masked = {0}, words[(LN_GEMM_DEPTH + 3) / 4] = {{0}};
    if (LN_ELEMENT_BYTES > 1) {
        words[0] = (ln_vu)ln_vi_load(w);
        ln_gemm_store_w(to, words);
        return sum;
    }
    LN_UNROLLED_FOR (i, LN_GEMM_DEPTH) {
        const ln_vi weights = i < inputs ? ln_vi_load_u8(w + i * p->inner) : ln_vi_splat(p->b_zero_point);
        sum += (ln_vu)(weights - p->b_zero_point);
        masked += (ln_vu)(weights - 128) * (LN_X_MASK >> 8 * (i % 4) & 0xff);
        words[i / 4] |= (ln_vu)(weights ^ 0x80) << (uint32_t)(8 * (i % 4));
    }
    ln_gemm_store_w(to, words);
    return sum * (uint32_t)p->a_zero_point - masked;
}

/* Returns the panel's end. Lanes past the last channel take whatever follows it. */
LN_INLINE uint8_t *pack_panel(const ln_map_params *p, const ln_rows *r, uint8_t *panel, size_t channel, size_t blocks) {
    ln_vu taken[TILE_BLOCKS] = {{0}};
    uint8_t *to = panel + blocks * LN_VECTOR_BYTES;
    for (size_t input = 0; input < r->count; input += LN_GEMM_DEPTH) {
        const uint8_t *w = r->a + (input * p->inner + channel) * LN_ELEMENT_BYTES;
        LN_UNROLLED_FOR (b, TILE_BLOCKS)
            if (b < blocks)
                taken[b] += pack_tap(p, to + b * LN_GEMM_WEIGHT_BYTES, w + b * LN_PIXEL_BYTES, r->count - input);
        to += blocks * LN_GEMM_WEIGHT_BYTES;
    }
    for (size_t b = 0; b < blocks; b++, channel += LN_LANES) {
        const ln_vi bias = p->b_repeats ? (ln_vi){0} : ln_vi_load(r->b + channel * sizeof(int32_t));
        ln_vi_store(panel + b * LN_VECTOR_BYTES, (ln_vi)((ln_vu)bias - taken[b]));
        if (LN_ELEMENT_BYTES > 1) continue;
        ln_vi_store(to, LN_FIXED_SCALES ? ln_vi_splat(p->a_multiplier) : (ln_vi)ln_vf_splat(p->scale));
        if (LN_FIXED_SCALES) ln_vi_store(to + LN_VECTOR_BYTES, ln_vi_splat(p->shift));
        to += LN_SCALE_BYTES;
    }
    return to;
}

void LN_KERNEL(ln_pack)(const ln_map_params *params, const ln_rows *rows) {
    const ln_map_params p = *params; /* copies, which stores cannot change */
    const size_t blocks = (p.inner + LN_LANES - 1) / LN_LANES;
    for (ln_rows r = *rows; r.rows; r.rows--, r.a += r.a_stride, r.y += r.y_stride) {
        uint8_t *to = r.y;
        for (size_t panel = 1, first = 0, end; first < blocks; panel++, first = end) {
            end = ln_panel_start(panel, blocks, TILE_BLOCKS);
            to = pack_panel(&p, &r, to, first * LN_LANES, end - first);
        }
    }
}
