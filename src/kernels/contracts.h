/* What every kernel must do. Kernels are freestanding: no allocation, state or I/O.
 *
 * A kernel works on float32 ("f32"), on 8-bit quantized values stored unsigned ("q8"), on quantized int16 ("q16"), on
 * raw bytes, or on the type that its parameters name ("any"). map_contracts.h has the elementwise ones. Images are
 * channel-blocked, [channels / lanes][pixels][lanes], with the target's vector width as `lanes`. Sizes and strides
 * are in bytes unless named otherwise. A kernel writes only its output, which never overlaps an input; it may read
 * up to the target's `slack_bytes` around an input. docs/numerics.md has the integer formulas. */
#ifndef LN_KERNELS_CONTRACTS_H
#define LN_KERNELS_CONTRACTS_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/map_contracts.h"
#include "kernels/min_max.h"

/* A window that slides over one image. Taps outside the image are left out. */
typedef struct ln_window {
    uint32_t in_height, in_width, out_height, out_width;
    uint32_t height, width;
    uint32_t stride_y, stride_x, dilation_y, dilation_x;
    uint32_t pad_top, pad_left;
} ln_window;

/* ---- gemm: dense layers and convolutions of any geometry ----
 *
 * y[pixel][channel] = epilogue(bias[channel] + addend + sum over taps of x[pixel's start + tap] . w[tap][channel])
 *
 * A tap is an offset to four bytes of input: one float, or the target's `dot_depth` integers (bytes, or bytes widened
 * to 16 bits). So the table of taps holds the input's layout, the window and its dilation, and x has no borders to
 * test. A panel of `blocks` output blocks is packed as one stream:
 *     bias[blocks][lanes], w[taps][blocks][lanes][dot_depth], and for q8 scale[blocks][lanes].
 * Some ARM sets order a block's 8-bit weights differently (ln_weight_order), and all pack ln_fixed_scales.
 *
 * Type "q4" is q8 with weights of -8..7, whose sums stay within 28 bits. The bytes of one tap of one block are folded
 * in half, the first half going in the low four bits. Its ln_gemm_fn takes 16 times the bias and 1/16 of the scale. */
enum { LN_TAP_BYTES = 4 };

/* ARM's gemms read no table. Their input is gathered first, into quads of pixels: [quad][run][4 pixels][run's bytes].
 * A run is four float taps, or one 8-bit tap. In a job of one pixel, the 8-bit taps follow each other, and no other
 * 8-bit job leaves one pixel over. A set that widens the bytes has its own order within a run.
 *
 * Gathered bytes are XORed with the set's `x_mask`, and their gemm multiplies each as if its byte of the mask had been
 * taken from it. The bias makes up for that. */
enum { LN_QUAD = 4, LN_FLOAT_RUN = 4 };

/* On ARM, a block's scales are packed as int32 multiplier[lanes], then shift[lanes]. See ln_fix_scale. */

typedef struct ln_gemm_params {
    uint32_t tap_count;
    uint32_t row_pixels;                   /* output pixels in a row */
    uint32_t x_pixel_stride, x_row_stride; /* from one output pixel's start to the next one's, and between rows */
    uint32_t y_block_stride;
    uint32_t packed_block_bytes;
    int32_t weight_offset;            /* q8: every true weight is its packed byte plus this */
    uint32_t part_taps;               /* gemm_wide: the taps that share a scale */
    uint32_t ranges_step;             /* gemm_wide: 1 if each pixel has its own range, or 0 if all have the first */
    uint32_t quad_stride, run_stride; /* of the gathered input */
    uint32_t x_flip, x_mask;          /* gather: XORs the first to make x unsigned, and then the second */
    uint32_t taps_adjoin;             /* gather: each tap starts where the one before ends */
    ln_epilogue epilogue;
} ln_gemm_params;

typedef struct ln_gemm_job {
    const uint8_t *x; /* the start of the first pixel's row */
    const uint32_t *taps;
    const uint8_t *panel;
    /* NULL, or for f32 a tensor laid out like y, or for q8 an int32 per pixel from ln_gemm_offsets_fn. */
    const uint8_t *addend;
    const ln_row_range *ranges; /* gemm_wide: NULL, or how x was quantized */
    uint8_t *y;
    size_t column;         /* of the first pixel */
    size_t pixels, blocks; /* those of one panel, except that a lone pixel may go through several */
} ln_gemm_job;

typedef void ln_gemm_fn(const ln_gemm_params *p, const ln_gemm_job *job);
/* Writes to y an int32 per pixel: weight_offset times the sum of the pixel's taps. */
typedef ln_gemm_fn ln_gemm_offsets_fn;
/* Writes to y the pixels' taps in quads. It may write a quad's four runs past their end. */
typedef ln_gemm_fn ln_gather_fn;

/* A q8 gemm whose output has 32 bits. With no ranges, y is the int32 sums themselves. With ranges it is float:
 *     y = epilogue(range.scale * (sum over parts of (scale * sum) - range.zero_point * total) + bias + addend)
 * where the addend is laid out like y, `total` is the sum of a channel's real weights, and a panel is
 *     total[blocks][lanes], then w and scale for each part, then bias[blocks][lanes].
 * With an x_mask, one more row of floats follows, which adds back to the sum over parts what the mask took.
 *
 * Types "f16" and "s8" have a float x and no ranges, and their weights are float16s or signed bytes. They take each
 * range to have a scale of 1 and a zero point of 0. */
typedef ln_gemm_fn ln_gemm_wide_fn;

/* The first block of a panel, or for the panel past the last the block count. Panels are full, except that a lone
 * last block takes one from the panel before: a tile of one block makes a load for every multiply. */
static inline size_t ln_panel_start(size_t panel, size_t blocks, size_t panel_blocks) {
    const size_t start = panel * panel_blocks;
    return start >= blocks ? blocks : start - (start && start + 1 == blocks && panel_blocks > 2);
}

/* Packs weights that are known only at run time. Each row of a is a matrix [count][inner], which becomes the panels
 * of `inner` channels for taps that take the inputs in order. b is a bias for each channel unless b_repeats, and then
 * there is none. For q8, a_zero_point is x's, b_zero_point the weights', and weight_offset is 128 less that. A
 * fixed scale comes as a_multiplier and shift. */
typedef ln_map_fn ln_pack_fn;

/* ---- Winograd's F(4x4, 3x3), for undilated float 3x3 convolutions of stride 1 ----
 *
 * A tile of 4x4 outputs needs 6x6 inputs. Transformed, each of the 36 positions is one 1x1 gemm over the tiles: a
 * quarter of the multiplies. The transforms interpolate at 0, +-5/8, +-3/2 and infinity, which lose less
 * precision than the usual +-1 and +-2. Both kernels work on one block of some tiles, in row order. */
enum { LN_WINOGRAD_OUT = 4, LN_WINOGRAD_IN = 6, LN_WINOGRAD_POSITIONS = 36 };
#define LN_WINOGRAD_A 0.625f
#define LN_WINOGRAD_B 1.5f

typedef struct ln_winograd_params {
    ln_window window;
    uint32_t row_tiles;
    ln_epilogue epilogue;
} ln_winograd_params;

typedef struct ln_winograd_job {
    uint8_t *image;       /* x, or y */
    uint8_t *transformed; /* [36 positions][tiles][lanes] */
    size_t position_stride;
    const uint8_t *bias, *addend; /* for y; the addend is NULL or laid out like it */
    size_t first_tile, tiles;
} ln_winograd_job;

typedef void ln_winograd_fn(const ln_winograd_params *p, const ln_winograd_job *job);
typedef ln_winograd_fn ln_winograd_in_fn, ln_winograd_out_fn;

/* ---- depthwise: one filter a channel ----
 *
 * Each block is packed as bias[lanes], then its weights, then for q8 scale[lanes]. The weights of ln_depthwise_fn are
 * w[height][width][lanes], as floats or as int16. */
typedef struct ln_depthwise_params {
    ln_window window;
    uint32_t x_block_stride, w_block_stride, y_block_stride;
    int32_t x_zero_point;
    uint32_t weight_parts; /* ln_depthwise_quads_fn only */
    ln_epilogue epilogue;
} ln_depthwise_params;

typedef struct ln_depthwise_job {
    const uint8_t *x, *w; /* the first block's image and weights */
    uint8_t *y;
    size_t first_row, end_row, blocks;
} ln_depthwise_job;

typedef void ln_depthwise_fn(const ln_depthwise_params *p, const ln_depthwise_job *job);

/* For sets with an 8-bit dot product. Along the width the window has no dilation, a stride of 1 or 2, and the limits
 * below; the epilogue is wide only with fixed scales. A weight is the sum of `weight_parts` (1 or 2) signed bytes,
 * packed w[part][height][group][lanes][4 columns] with zeros after the last column. The bias has x's zero point and
 * mask folded in. */
enum { LN_QUADS_MAX_WIDTH = 31, LN_QUADS_MAX_PADDING = 4 };
static inline size_t ln_quad_groups(const ln_window *w) { return w->width / 4 + 1; }
typedef ln_depthwise_fn ln_depthwise_quads_fn;

/* ln_depthwise_fn for an undilated 3x3 window, whose strides are both 1 or both 2, with at most one column of padding
 * on each side.
 */
typedef ln_depthwise_fn ln_depthwise_3x3_fn;

/* ---- pool: a run of output pixels of one block, whose windows have the same size and lie inside the image ---- */
typedef struct ln_pool_job {
    const uint8_t *x;
    uint8_t *y;
    size_t pixels, x_pixel_stride;
    size_t rows, columns, x_row_stride;
    size_t lanes;         /* of the block, which may have any width */
    float scale;          /* average: y = epilogue(scale * sum of (x - x_zero_point)) */
    int32_t x_zero_point; /* average */
} ln_pool_job;

typedef void ln_pool_fn(const ln_epilogue *epilogue, const ln_pool_job *job);
typedef ln_pool_fn ln_average_pool_fn, ln_max_pool_fn;

/* ---- resize: one output row of one block, by bilinear interpolation ---- */
enum { LN_RESIZE_WEIGHT_BITS = 11 };

/* Where an output row or column comes from: first + weight * (second - first). */
typedef struct ln_resize_tap {
    uint32_t first, second; /* offsets */
    float weight;           /* f32 */
    int32_t fixed_weight;   /* q8, in LN_RESIZE_WEIGHT_BITS */
} ln_resize_tap;

typedef struct ln_resize_job {
    const uint8_t *x;
    uint8_t *y;
    const ln_resize_tap *row, *columns;
    size_t pixels, lanes; /* the block may have any width */
} ln_resize_job;

typedef void ln_resize_fn(const ln_resize_job *job);

/* ---- fft: Fourier transforms down the columns of a matrix of floats ----
 *
 * x is [length][real, imaginary][columns], with no imaginary part if `real`. y is the same, always complex, and for
 * real input has only the first length / 2 + 1 rows. */
typedef struct ln_fft_job {
    const float *x;
    float *y;
    const float *twiddles; /* cosine and sine of -2 pi k / length, for k in 0..length / 2 */
    uint8_t *scratch;      /* for `length` pairs of vectors, or of doubles */
    size_t length;         /* a power of two, at least 2 */
    size_t columns, first_column, end_column;
    uint32_t real;
} ln_fft_job;

typedef void ln_fft_fn(const ln_fft_job *job);

/* ---- lstm_cell: the elementwise part of a float LSTM ----
 *
 * new_cell = epilogue(logistic(forget) * cell + logistic(input) * tanh(candidate))
 * hidden = logistic(output) * tanh(new_cell) */
typedef struct ln_lstm_cell_job {
    const float *input, *forget, *candidate, *output, *cell;
    float *new_cell, *hidden;
    size_t count;
} ln_lstm_cell_job;

typedef void ln_lstm_cell_fn(const ln_epilogue *epilogue, const ln_lstm_cell_job *job);

/* ---- conv: the definition of convolution, on tensors as files store them ----
 *
 * x is [rows of all images][in_width][in_channels], and y likewise. The weight for an output channel, a tap and an
 * input channel within the group is at
 *     w[image * w_image_step + channel * w_channel_step + tap * w_tap_step + input * w_input_step].
 * conv_wide has the outputs of ln_gemm_wide_fn. */
typedef struct ln_conv_params {
    ln_window window;
    uint32_t in_channels, out_channels, groups;
    uint32_t w_image_step, w_channel_step, w_tap_step, w_input_step; /* in elements */
    uint32_t parts;       /* conv_wide: the runs of inputs that each have a scale */
    uint32_t ranges_step; /* conv_wide: 1 if each output row has its own range, or 0 if each image has */
    int32_t x_zero_point, w_zero_point;
    ln_epilogue epilogue;
} ln_conv_params;

typedef struct ln_conv_job {
    const void *x, *w;
    const void *bias, *addend; /* either may be NULL; the addend is f32 only, and laid out like y */
    const float *scales;       /* q8: [output channel][part] */
    const ln_row_range *ranges;
    void *y;
    size_t first_row, end_row; /* counted through all images */
} ln_conv_job;

typedef void ln_conv_fn(const ln_conv_params *p, const ln_conv_job *job);
typedef ln_conv_fn ln_conv_wide_fn;

#endif
