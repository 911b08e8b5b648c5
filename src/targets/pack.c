#include "targets/pack.h"

#include <string.h>

#include "base/sizes.h"
#include "kernels/half.h"
#include "steps/steps.h"

enum { WORD_BYTES = 4 }; /* of a bias or a scale */

static size_t scale_words(const ln_backend *backend, const ln_filter *f) {
    return !f->analysis ? 0 : backend->fixed_scales ? 2 : 1;
}

static size_t block_bytes(const ln_backend *backend, const ln_filter *f, size_t lane_weight_bytes) {
    return ln_size_multiply(backend->lanes, ln_size_add(lane_weight_bytes, (1 + scale_words(backend, f)) * WORD_BYTES));
}

/* What a channel's zero point adds to its bias, for a kernel that multiplies raw inputs. */
static uint32_t of_zero_point(const ln_filter *f, size_t channel) {
    return f->analysis ? -(uint32_t)f->conv->x_zero_point * (uint32_t)f->analysis->channels[channel].weight_sum : 0;
}

/* Writes a channel's bias, and for q8 its scale. `extra` is added to a q8 bias. */
static void pack_ends(const ln_backend *backend, const ln_filter *f, size_t channel, uint32_t extra, uint8_t *bias,
                      uint8_t *scale) {
    if (!f->analysis) {
        if (f->bias) memcpy(bias, (const float *)f->bias + channel, WORD_BYTES);
        return;
    }
    const ln_channel *c = &f->analysis->channels[channel];
    const uint32_t factor = f->folded && c->scale > 0 ? 16 : 1;
    *(uint32_t *)bias = ((uint32_t)c->bias + extra) * factor;
    if (backend->fixed_scales) {
        const ln_fixed_scale fixed = ln_fix_scale(c->scale / (float)factor);
        ((int32_t *)scale)[0] = fixed.multiplier;
        /* Lanes past the last channel need a shift that is valid too. */
        const size_t lanes = channel + 1 < f->conv->out_channels ? 1 : backend->lanes - channel % backend->lanes;
        for (size_t i = 0; i < lanes; i++) ((int32_t *)scale)[backend->lanes + i] = fixed.shift;
    } else {
        *(float *)scale = c->scale / (float)factor;
    }
}

static bool fits_signed_byte(const ln_filter *f) {
    return f->analysis->least_weight >= INT8_MIN && f->analysis->greatest_weight <= INT8_MAX;
}

int32_t ln_gemm_weight_offset(const ln_filter *f) {
    return !f->analysis || fits_signed_byte(f) ? 0 : 128 - f->conv->w_zero_point;
}

static size_t part_count(const ln_filter *f) { return f->real_scales ? f->conv->parts : 1; }

static size_t float_weight_bytes(const ln_filter *f) { return f->narrow_bytes ? f->narrow_bytes : sizeof(float); }

/* Of one tap of one block. */
static size_t tap_bytes(const ln_gemm_packing *p) {
    return p->backend->lanes *
           (p->filter->analysis ? ln_gemm_depth(p->backend, p->filter) : float_weight_bytes(p->filter)) /
           (p->filter->folded ? 2 : 1);
}

size_t ln_gemm_block_bytes(const ln_gemm_packing *packing) {
    const ln_filter *f = packing->filter;
    const size_t words = f->real_scales ? 2 + part_count(f) + (f->analysis && packing->backend->x_mask)
                                        : 1 + scale_words(packing->backend, f);
    return ln_size_add(ln_size_multiply(packing->tap_count, tap_bytes(packing)),
                       ln_size_multiply(words, packing->backend->lanes * WORD_BYTES));
}

enum { HALF_GAIN_BITS = 10 };

/* A power of two that leaves none of a channel's float16s subnormal, if they can take it; otherwise 1. Some converters
 * of float16s, QEMU's among them, take subnormals as zero when a run asks that of floats. */
static float half_gain(const ln_filter *f, size_t channel) {
    enum { SIXTY_FOUR = 0x5400 };
    if (f->narrow_bytes != sizeof(uint16_t)) return 1;
    const uint16_t *weights = (const uint16_t *)f->weights + channel * f->conv->w_channel_step;
    unsigned too_large = 0;
    for (size_t i = 0; i < f->conv->w_channel_step; i++) too_large |= (weights[i] & INT16_MAX) >= SIXTY_FOUR;
    return too_large ? 1 : 1 << HALF_GAIN_BITS;
}

static uint16_t amplify(uint16_t half, float gain) {
    if (gain == 1) return half;
    return half & 0x7c00 ? (uint16_t)(half + (HALF_GAIN_BITS << 10)) : ln_to_f16(ln_from_f16(half) * gain);
}

static void copy_weight(void *to, size_t at, const ln_filter *f, size_t index, float gain) {
    if (!f->narrow_bytes)
        ((float *)to)[at] = ((const float *)f->weights)[index];
    else if (f->narrow_bytes == sizeof(uint16_t))
        ((uint16_t *)to)[at] = amplify(((const uint16_t *)f->weights)[index], gain);
    else
        ((uint8_t *)to)[at] = ((const uint8_t *)f->weights)[index];
}

static size_t weight_place(ln_weight_order order, size_t lane, size_t depth, size_t i) {
    return order == LN_BY_PAIRS_ORDER ? i / 2 * 8 + lane * 2 + i % 2
           : order == LN_SIMD32_ORDER ? lane / 2 * 8 + i % 2 * 4 + i / 2 * 2 + lane % 2
                                      : lane * depth + i;
}

/* Of q8 weights: the true ones, and the packed ones times their bytes of the x_mask. */
typedef struct weight_sums {
    int64_t plain, masked;
} weight_sums;

/* Packs one channel's weights for some taps, `tap_stride` apart, where `to` is its block's first. Those for inputs
 * outside its group are zero. */
static weight_sums pack_gemm_taps(const ln_gemm_packing *p, size_t channel, float gain, ln_range taps, uint8_t *to,
                                  size_t tap_stride) {
    const ln_filter f = *p->filter;
    const size_t inputs = f.conv->in_channels / f.conv->groups, tap_step = f.conv->w_tap_step;
    const size_t first_input = channel / (f.conv->out_channels / f.conv->groups) * inputs;
    const size_t first = channel * f.conv->w_channel_step, group = ln_gemm_tap_group(p->backend, &f);
    const size_t used_inputs = f.analysis && f.analysis->channels[channel].constant ? 0 : inputs;
    const size_t depth = group * ln_gemm_depth(p->backend, &f), fold = group * tap_bytes(p);
    const int32_t offset = ln_gemm_weight_offset(&f);
    weight_sums sums = {0};
    for (size_t i = 0; i < depth; i++) {
        const size_t place = weight_place(f.analysis ? p->backend->weight_order : LN_BY_LANE_ORDER,
                                          channel % p->backend->lanes, depth, i);
        const ln_tap_element *element = p->elements + taps.first / group * depth + i;
        uint8_t *at = to;
        int64_t sum = 0;
        for (size_t tap = taps.first; tap < taps.end; tap += group, at += group * tap_stride, element += depth) {
            const size_t input = element->channel - first_input, index = first + element->window_tap * tap_step + input;
            const int32_t weight = f.analysis && input < used_inputs ? ln_filter_weight(&f, index) : 0;
            sum += weight;
            if (f.folded)
                at[place < fold ? place : place - fold] |= (uint8_t)((weight & 15) << (place < fold ? 0 : 4));
            else if (f.analysis)
                at[place] = (uint8_t)(weight - offset);
            else if (input < used_inputs)
                copy_weight(at, place, &f, index, gain);
        }
        sums.plain += sum;
        sums.masked += (sum - offset * (int64_t)((taps.end - taps.first) / group)) *
                       (p->backend->x_mask >> 8 * (i % LN_TAP_BYTES) & 0xff);
    }
    return sums;
}

/* Channel `i` of a panel of so many blocks. */
static void pack_gemm_channel(const ln_gemm_packing *p, size_t channel, uint8_t *panel, size_t blocks, size_t i) {
    const ln_filter *f = p->filter;
    const size_t lanes = p->backend->lanes, row_bytes = blocks * lanes * WORD_BYTES, word = i * WORD_BYTES;
    const size_t parts = part_count(f), taps = p->tap_count / parts, tap_stride = blocks * tap_bytes(p);
    const size_t block_at = i / lanes * ln_gemm_tap_group(p->backend, f) * tap_bytes(p);
    uint8_t *at = panel + row_bytes;
    const float gain = half_gain(f, channel);
    double total = 0, masked_total = 0;
    for (size_t part = 0; part < parts; part++, at += row_bytes) {
        const weight_sums sums =
            pack_gemm_taps(p, channel, gain, (ln_range){part * taps, (part + 1) * taps}, at + block_at, tap_stride);
        at += taps * tap_stride;
        if (!f->real_scales) {
            pack_ends(p->backend, f, channel, of_zero_point(f, channel) + (uint32_t)sums.masked, panel + word,
                      at + (i / lanes * lanes * scale_words(p->backend, f) + i % lanes) * WORD_BYTES);
            return;
        }
        *(float *)(at + word) = f->real_scales[channel * parts + part] / gain;
        total += (double)sums.plain * f->real_scales[channel * parts + part];
        masked_total += (double)sums.masked * f->real_scales[channel * parts + part];
    }
    *(float *)(panel + word) = (float)total;
    if (f->bias) *(float *)(at + word) = ((const float *)f->bias)[channel];
    if (f->analysis && p->backend->x_mask) *(float *)(at + row_bytes + word) = (float)masked_total;
}

void ln_pack_gemm(const ln_gemm_packing *packing, uint8_t *packed) {
    const size_t lanes = packing->backend->lanes;
    for (size_t panel = 1, block = 0, end; block < packing->blocks; panel++, block = end) {
        end = ln_panel_start(panel, packing->blocks, packing->backend->tile_blocks);
        const size_t first = (packing->first_block + block) * lanes;
        for (size_t i = 0; i < ln_min((end - block) * lanes, packing->filter->conv->out_channels - first); i++)
            pack_gemm_channel(packing, first + i, packed + block * ln_gemm_block_bytes(packing), end - block, i);
    }
}

/* What tap 0, 1 or 2 adds to an interpolation point: the point's power, over its distances to the other points. */
static double winograd_factor(size_t point, size_t tap) {
    const double a = LN_WINOGRAD_A, b = LN_WINOGRAD_B, points[LN_WINOGRAD_IN - 1] = {0, a, -a, b, -b};
    if (point == LN_COUNT(points)) return tap == 2; /* infinity */
    double factor = tap == 0 ? 1 : tap == 1 ? points[point] : points[point] * points[point];
    for (size_t other = 0; other < LN_COUNT(points); other++)
        if (other != point) factor /= points[point] - points[other];
    return factor;
}

void ln_transform_winograd_weights(const ln_filter *f, size_t position, size_t first, size_t count, float *weights) {
    const size_t inputs = f->conv->in_channels;
    float factors[9];
    for (size_t tap = 0; tap < 9; tap++)
        factors[tap] = (float)(winograd_factor(position % LN_WINOGRAD_IN, tap / 3) *
                               winograd_factor(position / LN_WINOGRAD_IN, tap % 3));
    for (size_t channel = first; channel < first + count; channel++, weights += inputs) {
        memset(weights, 0, inputs * sizeof *weights);
        for (size_t tap = 0; tap < 9; tap++) {
            const float *w = (const float *)f->weights + channel * f->conv->w_channel_step + tap * f->conv->w_tap_step;
            for (size_t i = 0; i < inputs; i++) weights[i] += factors[tap] * w[i];
        }
    }
}

static size_t depthwise_index(const ln_filter *f, size_t channel, size_t tap) {
    return channel * f->conv->w_channel_step + tap * f->conv->w_tap_step;
}

static int32_t depthwise_weight(const ln_filter *f, size_t channel, size_t tap) {
    return f->analysis->channels[channel].constant ? 0 : ln_filter_weight(f, depthwise_index(f, channel, tap));
}

/* Writes a channel's bias and scale, and returns where its block's weights start. */
static uint8_t *pack_depthwise_ends(const ln_backend *backend, const ln_filter *f, size_t channel, uint32_t extra,
                                    uint8_t *packed, size_t bytes) {
    const size_t lanes = backend->lanes;
    uint8_t *block = packed + channel / lanes * bytes, *bias = block + channel % lanes * WORD_BYTES;
    pack_ends(backend, f, channel, extra, bias, bias + bytes - scale_words(backend, f) * lanes * WORD_BYTES);
    return block + lanes * WORD_BYTES;
}

size_t ln_depthwise_block_bytes(const ln_backend *backend, const ln_filter *f) {
    return block_bytes(backend, f, ln_size_multiply(ln_filter_taps(f), f->analysis ? sizeof(int16_t) : sizeof(float)));
}

void ln_pack_depthwise(const ln_backend *backend, const ln_filter *f, uint8_t *packed) {
    const size_t lanes = backend->lanes, bytes = ln_depthwise_block_bytes(backend, f);
    for (size_t channel = 0; channel < f->conv->out_channels; channel++) {
        void *weights = pack_depthwise_ends(backend, f, channel, 0, packed, bytes);
        for (size_t tap = 0, at = channel % lanes; tap < ln_filter_taps(f); tap++, at += lanes) {
            if (f->analysis)
                ((int16_t *)weights)[at] = (int16_t)depthwise_weight(f, channel, tap);
            else
                ((float *)weights)[at] = ((const float *)f->weights)[depthwise_index(f, channel, tap)];
        }
    }
}

size_t ln_depthwise_quads_parts(const ln_filter *f) {
    return fits_signed_byte(f) ? 1 : f->analysis->greatest_weight <= 2 * INT8_MAX ? 2 : 0;
}

size_t ln_depthwise_quads_block_bytes(const ln_backend *backend, const ln_filter *f) {
    return block_bytes(backend, f,
                       ln_depthwise_quads_parts(f) * f->conv->window.height * ln_quad_groups(&f->conv->window) *
                           WORD_BYTES);
}

void ln_pack_depthwise_quads(const ln_backend *backend, const ln_filter *f, uint8_t *packed) {
    const ln_window *window = &f->conv->window;
    const size_t lanes = backend->lanes, bytes = ln_depthwise_quads_block_bytes(backend, f);
    for (size_t channel = 0; channel < f->conv->out_channels; channel++) {
        const uint32_t masked = (backend->x_mask & 0xff) * (uint32_t)f->analysis->channels[channel].weight_sum;
        uint8_t *weights = pack_depthwise_ends(backend, f, channel, of_zero_point(f, channel) + masked, packed, bytes);
        for (size_t tap = 0; tap < ln_filter_taps(f); tap++) {
            const size_t column = tap % window->width;
            int32_t rest = depthwise_weight(f, channel, tap);
            for (size_t row = tap / window->width; rest; row += window->height) {
                const int32_t part = rest < INT8_MIN ? INT8_MIN : rest > INT8_MAX ? INT8_MAX : rest;
                const size_t group = row * ln_quad_groups(window) + column / 4;
                weights[(group * lanes + channel % lanes) * 4 + column % 4] = (uint8_t)part;
                rest -= part;
            }
        }
    }
}
