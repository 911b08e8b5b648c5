/* ln_lookup_fn a byte at a time, for sets whose registers cannot hold the table. */

void LN_FOR_ISA(ln_lookup_q8)(const ln_map_params *p, const ln_rows *r) {
    (void)p;
    const uint8_t *table = r->b;
    for (ln_rows row = *r; row.rows; ln_skip_rows(&row, 1)) {
        const uint8_t *a = row.a, *end = a + row.count;
        uint8_t *y = row.y;
        for (; end - a >= 4; a += 4, y += 4) {
            uint8_t found[4];
            LN_UNROLLED_FOR (i, 4) found[i] = table[a[i]];
            LN_UNROLLED_FOR (i, 4) y[i] = found[i];
        }
        while (a != end) *y++ = table[*a++];
    }
}
