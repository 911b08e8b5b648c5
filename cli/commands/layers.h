/* A plan as `inspect` and `bench` show it. */
#ifndef CLI_COMMANDS_LAYERS_H
#define CLI_COMMANDS_LAYERS_H

#include "network.h"
#include "support/json.h"

/* Adjacent steps of one node that call the same kernel. A node with two kernels makes two layers. */
typedef struct layer {
    linnet_step step; /* the first, with the MACs of them all */
    size_t first_step, step_count;
} layer;

typedef struct layer_list {
    layer *items; /* the caller frees them */
    size_t count;
} layer_list;

layer_list list_layers(const network *net);
bool same_kernel(const linnet_step *one, const linnet_step *other);
#define ANY_NODE SIZE_MAX
bool has_kernel(const network *net, size_t node_index, const char *kernel);
/* Whether steps may repeat or be skipped. */
bool has_jumps(const network *net);
/* Says what the plan's figures leave out, if anything. */
void print_plan_limits(const network *net);

/* The columns that every table of layers starts with, and the name that ends each row. */
void print_layer_heading(void);
void print_layer_columns(const linnet_step *step);
/* Fills those columns with a text. */
void print_layer_remark(const char *text);
void print_layer_name(const linnet_step *step);

void write_node_fields(json *out, const linnet_node *node);
void write_step_fields(json *out, const linnet_step *step);
void write_plan_fields(json *out, const network *net);

#endif
