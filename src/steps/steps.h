/* Steps: the loop nests around kernels. Like kernels they are freestanding, and their parameters have fixed widths.
 *
 * A step's work is divided into units. Any ranges of them may run in any order or at once, with the same result. */
#ifndef LN_STEPS_STEPS_H
#define LN_STEPS_STEPS_H

#include "kernels/contracts.h"

/* A step's operands. Those that it does not use are NULL. A map's are y, a, b and c. */
enum { LN_Y, LN_X, LN_WEIGHTS, LN_TABLE, LN_ADDEND, LN_BIAS, LN_RANGES, LN_STEP_OPERANDS };
enum { LN_A = LN_X, LN_B, LN_C, LN_STARTS, LN_SECOND_Y, LN_THIRD_Y };
enum { LN_STEP_KERNELS = 3 };

/* Stands for any contract; a step casts it back. */
typedef void ln_any_kernel(void);

typedef struct ln_call {
    const void *params;
    ln_any_kernel *kernels[LN_STEP_KERNELS];
    uint8_t *operands[LN_STEP_OPERANDS];
} ln_call;

/* One thread's share of a step. */
typedef struct ln_part {
    size_t first_unit, end_unit;
    uint8_t *scratch; /* as much as the plan asked for, which no other part uses meanwhile */
} ln_part;

/* After a fault, which the data caused, the output holds anything. */
typedef enum ln_outcome { LN_DONE, LN_JUMP, LN_FAULT } ln_outcome;

typedef ln_outcome ln_step_fn(const ln_call *call, const ln_part *part);

/* ---- Weights are packed panels and the table is taps. Kernels: gemm, then gather if `gathers`, then gemm_offsets
 * if there is a weight offset. Scratch holds a chunk of gathered input. ---- */
enum { LN_GEMM_MAX_CHUNK = 384 };

typedef struct ln_gemm_step {
    ln_gemm_params gemm;
    uint32_t images, image_pixels, x_image_stride, w_image_stride, y_pixel_bytes;
    uint32_t blocks, panel_blocks;
    uint32_t tile_pixels;
    uint32_t chunk_pixels;     /* taken through all panels while their input is in cache; a multiple of the tile */
    uint32_t units_are_panels; /* otherwise they are each image's tiles */
    uint32_t gathers;
    uint32_t in_quads; /* the kernel takes quads of pixels, so a last lone pixel is a job of its own */
} ln_gemm_step;

/* The pixels of one image that a part has, when units are each image's tiles. */
typedef struct ln_range {
    size_t first, end;
} ln_range;

static inline size_t ln_gemm_image_tiles(const ln_gemm_step *s) {
    return (s->image_pixels + s->tile_pixels - 1) / s->tile_pixels;
}

static inline ln_range ln_gemm_part_pixels(const ln_gemm_step *s, const ln_part *part, size_t image) {
    const size_t before = image ? image * ln_gemm_image_tiles(s) : 0;
    const size_t first = part->first_unit > before ? (part->first_unit - before) * s->tile_pixels : 0;
    const size_t end = part->end_unit > before ? (part->end_unit - before) * s->tile_pixels : 0;
    return (ln_range){first, ln_min(end, s->image_pixels)};
}

ln_step_fn ln_step_gemm;

/* ---- As gemm, with panels for each position and a separate bias. Kernels: gemm, winograd_in, winograd_out. ----
 * A unit is `gemm.tile_pixels` of an image's tiles. Scratch holds a chunk's transformed input, then one panel's output,
 * each as [position][block][tile][lanes]. */
typedef struct ln_winograd_step {
    ln_winograd_params winograd;
    ln_gemm_step gemm; /* of one position, with tiles for pixels, from scratch to scratch */
    uint32_t in_blocks;
    uint32_t x_block_stride, y_block_stride, y_image_stride;
    uint32_t in_position_stride, out_position_stride;
} ln_winograd_step;

ln_step_fn ln_step_winograd;

/* ---- Weights are packed blocks. ---- */
typedef struct ln_depthwise_step {
    ln_depthwise_params depthwise;
    uint32_t images, x_image_stride, y_image_stride;
    uint32_t blocks;
    uint32_t blocks_at_once, rows_at_once; /* as much as stays in cache */
    uint32_t units_are_blocks;             /* otherwise they are the output rows of an image */
} ln_depthwise_step;

ln_step_fn ln_step_depthwise;

/* ---- Units are the output rows of all planes, a plane being one block of one image. ---- */
typedef struct ln_pool_step {
    ln_window window; /* undilated, and never wholly outside the image */
    uint32_t lanes, pixel_bytes;
    int32_t x_zero_point;
    double scale_ratio; /* of the input to the output */
    ln_epilogue epilogue;
} ln_pool_step;

/* The scale that averages `count` elements: the least float that is not below ratio / count, and at most 256. */
float ln_average_scale(double ratio, size_t count);

ln_step_fn ln_step_pool;

/* ---- Units are the rows of a loop nest, or with no loops the pieces of its one row. ---- */
enum { LN_MAP_OPERANDS = 4, LN_MAP_MAX_LOOPS = 10, LN_MAP_PIECE = 64 };

typedef struct ln_loop {
    uint32_t count;
    int32_t stride[LN_MAP_OPERANDS];
} ln_loop;

typedef struct ln_map_step {
    ln_map_params map;
    ln_loop row;
    uint32_t loop_count;
    ln_loop loops[LN_MAP_MAX_LOOPS]; /* innermost first */
} ln_map_step;

ln_step_fn ln_step_map;

/* Element `i` of a list of int32 or int64. */
static inline int64_t ln_read_index(const uint8_t *list, size_t i, size_t bytes) {
    return bytes == sizeof(int32_t) ? ((const int32_t *)list)[i] : ((const int64_t *)list)[i];
}

/* ---- A map, one of whose operands starts at the coordinates in LN_STARTS. Those are clamped if the operand is y, and
 * otherwise a fault when out of range. ---- */
enum { LN_STEP_MAX_RANK = 8 };

typedef struct ln_shifted_map_step {
    ln_map_step map;
    uint32_t operand, rank, start_bytes;
    uint32_t last_start[LN_STEP_MAX_RANK], stride[LN_STEP_MAX_RANK];
} ln_shifted_map_step;

ln_step_fn ln_step_shifted_map;

/* ---- The table has an ln_resize_tap for each row, then for each column. Units are the output rows of all planes. ----
 */
typedef struct ln_resize_step {
    uint32_t out_height, out_width, lanes, x_plane_stride, y_row_stride;
} ln_resize_step;

ln_step_fn ln_step_resize;

/* ---- The table is twiddles. Units are runs of LN_FFT_RUN columns, of each matrix in turn. ---- */
enum { LN_FFT_RUN = 16 };

typedef struct ln_fft_step {
    uint32_t length, columns, real;
} ln_fft_step;

ln_step_fn ln_step_fft;

/* ---- Operands: the new cell, the four gates, the cell, and the hidden state. One unit. ---- */
typedef struct ln_lstm_cell_step {
    uint32_t count;
    ln_epilogue epilogue;
} ln_lstm_cell_step;

ln_step_fn ln_step_lstm_cell;

/* ---- With no parameters or kernel, and one unit. If x is a zero byte or is absent, they jump or fault. ---- */
ln_step_fn ln_step_jump, ln_step_require;

/* ---- Parameters are ln_conv_params and the table is scales. Units are output rows. ---- */
ln_step_fn ln_step_conv;

#endif
