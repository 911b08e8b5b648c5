/* Across the lanes of a vector. Every lane gets the result. */
#ifndef LN_KERNELS_BODY_LANES_H
#define LN_KERNELS_BODY_LANES_H

/* Exchanges lanes that are `distance` apart. Compilers make one shuffle of it. */
LN_INLINE ln_vf ln_vf_exchange(ln_vf v, size_t distance) {
    float exchanged[LN_LANES];
    LN_UNROLLED_FOR (i, LN_LANES) exchanged[i] = v[i ^ distance];
    return ln_vf_load(exchanged);
}

LN_INLINE ln_vf ln_vf_across(ln_vf v, bool adds) {
    LN_UNROLLED_FOR (level, 4) {
        const size_t distance = LN_LANES / 2 >> level;
        if (distance) v = adds ? v + ln_vf_exchange(v, distance) : ln_vf_max(v, ln_vf_exchange(v, distance));
    }
    return v;
}

LN_INLINE ln_vf ln_vf_total(ln_vf v) { return ln_vf_across(v, true); }
LN_INLINE ln_vf ln_vf_greatest(ln_vf v) { return ln_vf_across(v, false); }

#endif
