/* ln_copy_fn, ln_fill_fn and ln_repeat_fn. */

/* A cache line, if four vectors hold one. */
#define LARGEST_PIECE (LN_LANES > 1 ? 64 : 16)

typedef uint32_t half_line __attribute__((vector_size(32)));
typedef uint32_t quarter_line __attribute__((vector_size(16)));

/* Moves one piece of a constant size. The cases differ only in the register that holds it. */
LN_INLINE void move_piece(uint8_t *y, const uint8_t *a, size_t at, size_t piece, uint32_t pattern, bool fill) {
#define MOVE_AS(type, repeated_pattern)                                                                                \
    do {                                                                                                               \
        type value = {0};                                                                                              \
        if (!fill) memcpy(&value, a + at, sizeof value);                                                               \
        value ^= (repeated_pattern);                                                                                   \
        memcpy(y + at, &value, sizeof value);                                                                          \
    } while (0)
    if (piece >= LN_VECTOR_BYTES) {
        ln_vu values[LARGEST_PIECE / LN_VECTOR_BYTES] = {{0}};
        LN_UNROLLED_FOR (i, piece / LN_VECTOR_BYTES)
            if (!fill) memcpy(&values[i], a + at + i * LN_VECTOR_BYTES, LN_VECTOR_BYTES);
        LN_UNROLLED_FOR (i, piece / LN_VECTOR_BYTES) {
            values[i] ^= pattern;
            memcpy(y + at + i * LN_VECTOR_BYTES, &values[i], LN_VECTOR_BYTES);
        }
    } else if (piece == 32)
        MOVE_AS(half_line, pattern);
    else if (piece == 16)
        MOVE_AS(quarter_line, pattern);
    else if (piece == 8)
        MOVE_AS(uint64_t, pattern * UINT64_C(0x100000001));
    else if (piece == 4)
        MOVE_AS(uint32_t, pattern);
    else if (piece == 2)
        MOVE_AS(uint16_t, (uint16_t)pattern);
    else
        MOVE_AS(uint8_t, (uint8_t)pattern);
#undef MOVE_AS
}

/* For rows of at least one piece; the last piece of a row overlaps the one before. */
LN_INLINE void move_rows(ln_rows r, size_t piece, uint32_t pattern, bool fill) {
    if (r.count == piece) {
        for (; r.rows; r.rows--, r.a += r.a_stride, r.y += r.y_stride) move_piece(r.y, r.a, 0, piece, pattern, fill);
        return;
    }
    for (size_t row = 0; row < r.rows; row++, r.a += r.a_stride, r.y += r.y_stride) {
        for (size_t at = 0; at + piece < r.count; at += piece) move_piece(r.y, r.a, at, piece, pattern, fill);
        move_piece(r.y, r.a, r.count - piece, piece, pattern, fill);
    }
}

LN_INLINE void move(uint32_t pattern, const ln_rows *r, bool fill) {
    LN_UNROLLED_FOR (halvings, 7) {
        const size_t piece = LARGEST_PIECE >> halvings;
        if (piece && r->count >= piece && (!halvings || r->count < 2 * piece)) move_rows(*r, piece, pattern, fill);
    }
}

/* The C library has ways to write long rows without first reading them into the cache. */
enum { LONG_ROW = 8192 };

void LN_FOR_ISA(ln_copy_bytes)(const ln_map_params *p, const ln_rows *r) {
    if (p->pattern || r->count < LONG_ROW)
        move(p->pattern, r, false);
    else
        for (ln_rows row = *r; row.rows; ln_skip_rows(&row, 1)) memcpy(row.y, row.a, row.count);
}
void LN_FOR_ISA(ln_fill_bytes)(const ln_map_params *p, const ln_rows *r) {
    if (p->pattern != (p->pattern & 0xff) * 0x01010101 || r->count < LONG_ROW)
        move(p->pattern, r, true);
    else
        for (ln_rows row = *r; row.rows; ln_skip_rows(&row, 1)) memset(row.y, (int)(p->pattern & 0xff), row.count);
}

void LN_FOR_ISA(ln_repeat_bytes)(const ln_map_params *p, const ln_rows *r) {
    const size_t bytes = p->element_bytes;
    ln_rows row = {.a = r->a, .y = r->y, .rows = 1, .count = r->count};
    for (size_t n = r->rows; n; n--, row.a += r->a_stride, row.y += r->y_stride) {
        uint32_t word; /* little-endian, so the element is its low bytes */
        memcpy(&word, row.a, sizeof word);
        move(p->pattern ^ (bytes == 1   ? (word & 0xff) * 0x01010101
                           : bytes == 2 ? (word & 0xffff) * 0x10001
                                        : word),
             &row, true);
    }
}
