#include "targets/filter.h"

#include "kernels/requantize.h"

typedef struct weight_totals {
    int64_t positive, negative;
    int32_t least, greatest;
} weight_totals;

static weight_totals total_weights(const ln_filter *f, size_t channel) {
    const size_t inputs = f->conv->in_channels / f->conv->groups;
    weight_totals t = {0};
    for (size_t tap = 0; tap < ln_filter_taps(f); tap++) {
        const size_t first = channel * f->conv->w_channel_step + tap * f->conv->w_tap_step;
        for (size_t i = first; i < first + inputs; i++) {
            const int32_t weight = ln_filter_weight(f, i);
            t.positive += weight > 0 ? weight : 0;
            t.negative += weight < 0 ? weight : 0;
            t.least = weight < t.least ? weight : t.least;
            t.greatest = weight > t.greatest ? weight : t.greatest;
        }
    }
    return t;
}

void ln_analyze_filter(const ln_backend *backend, const ln_filter *f, const float *scales,
                       ln_filter_analysis *analysis) {
    const ln_epilogue *e = &f->conv->epilogue;
    double largest = 0;
    const int64_t least_x = -f->conv->x_zero_point, greatest_x = 255 + least_x;
    for (size_t c = 0; c < f->conv->out_channels; c++) {
        const weight_totals t = total_weights(f, c);
        const int32_t bias = f->bias && !f->real_scales ? ((const int32_t *)f->bias)[c] : 0;
        int64_t least = bias + t.positive * least_x + t.negative * greatest_x;
        int64_t greatest = bias + t.positive * greatest_x + t.negative * least_x;
        if (least < INT32_MIN || greatest > INT32_MAX) { /* the sum may wrap to anything */
            least = INT32_MIN;
            greatest = INT32_MAX;
        }
        const float scale = scales ? scales[c] : 0;
        const int32_t output = ln_requantize((int32_t)least, scale, e);
        if (scales && output == ln_requantize((int32_t)greatest, scale, e)) {
            analysis->channels[c] =
                (ln_channel){.bias = 256 * (output - e->zero_point), .scale = 0x1p-8f, .constant = true};
            continue;
        }
        analysis->channels[c] = (ln_channel){bias, scale, (int32_t)(t.positive + t.negative), false};
        if (t.least < analysis->least_weight) analysis->least_weight = t.least;
        if (t.greatest > analysis->greatest_weight) analysis->greatest_weight = t.greatest;
        const double bound = (double)(greatest > -least ? greatest : -least);
        analysis->wide |= scales && ln_needs_wide(backend, e, bound, scale);
        largest = bound > largest ? bound : largest;
    }
    analysis->foldable = analysis->least_weight >= -8 && analysis->greatest_weight <= 7 && largest < 0x1p26;
}
