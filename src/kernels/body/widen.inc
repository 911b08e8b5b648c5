/* ln_widen_fn, for sets whose gemms read 16-bit pairs through the table. */

void LN_FOR_ISA(ln_widen_bytes)(const ln_map_params *p, const ln_rows *r) {
    const size_t piece = 2 * LN_LANES, count = r->count;
    const int32_t pattern = (int32_t)(p->pattern & 0x00ff00ff);
    for (size_t row = 0; row < r->rows; row++) {
        const uint8_t *a = r->a + (ptrdiff_t)row * r->a_stride;
        uint16_t *y = (uint16_t *)(r->y + row * r->y_stride);
        if (count < piece) {
            for (size_t i = 0; i < count; i++) y[i] = (uint8_t)(a[i] ^ pattern);
            continue;
        }
        for (size_t at = 0; at + piece < count; at += piece) ln_vi_store(y + at, ln_vi_load_u8_pairs(a + at) ^ pattern);
        ln_vi_store(y + count - piece, ln_vi_load_u8_pairs(a + count - piece) ^ pattern);
    }
}
