/* Simple recurrent layers, and SVDF. */
#include "expand/operators/sequence.h"

enum { WEIGHTS, RECURRENT_WEIGHTS, BIAS, STATE, INPUTS_EACH };

typedef struct rnn {
    const ln_attributes *attributes;
    ln_tensor *recurrent_weights;
} rnn;

static ln_tensor *activate(ln_builder *b, const ln_attributes *a, ln_tensor *x) {
    return a->function == LN_CLAMP ? ln_clamp(b, x, a->bounds) : ln_apply(b, a, x, x);
}

static ln_tensor *multiply(ln_builder *b, const ln_attributes *a, ln_tensor *x, ln_tensor *w, ln_tensor *bias) {
    return ln_dense(b, LN_WITH(.symmetric = a->symmetric), x, w, bias, x);
}

static void rnn_cell(ln_builder *b, const void *context, ln_tensor *input, ln_tensor **states) {
    const rnn *r = context;
    states[0] =
        activate(b, r->attributes,
                 ln_binary(b, LN_ADD, multiply(b, r->attributes, states[0], r->recurrent_weights, NULL), input));
}

static ln_tensor *run_rnn(ln_builder *b, const ln_node *node, bool backward, ln_tensor *x, ln_tensor *auxiliary) {
    enum { AUXILIARY_WEIGHTS = 10 };
    const size_t first = backward ? 1 + INPUTS_EACH : 1;
    ln_tensor *const *in = node->in.at + first, *auxiliary_weights = ln_node_input(node, AUXILIARY_WEIGHTS + backward);
    ln_tensor *inputs = multiply(b, &node->attributes, x, in[WEIGHTS], in[BIAS]);
    if (auxiliary && ln_insist(b, auxiliary_weights, "auxiliary weights are missing"))
        inputs = ln_binary(b, LN_ADD, inputs, multiply(b, &node->attributes, auxiliary, auxiliary_weights, NULL));
    ln_tensor *state = ln_read_state(b, node, first + STATE, LN_SHAPE(x->shape.dim[1], in[WEIGHTS]->shape.dim[0]));
    ln_tensor *y = ln_recur(b, rnn_cell, &(rnn){&node->attributes, in[RECURRENT_WEIGHTS]}, inputs,
                            (ln_tensor_list){1, &state}, backward);
    ln_keep_state(b, first + STATE, state);
    return y;
}

ln_tensor *ln_expand_rnn(ln_builder *b, const ln_node *node) {
    return ln_like_input(b, node, run_rnn(b, node, false, ln_time_first(b, node, node->in.at[0]), NULL));
}

ln_tensor *ln_expand_bidirectional_rnn(ln_builder *b, const ln_node *node) {
    return ln_both_directions(b, node, run_rnn, ln_node_input(node, 9), ln_node_input(node, 10));
}

/* A dense layer whose outputs each go through a filter over time, and are then added in groups of `rank`. The state is
 * kept as [time, batch, filters], so that each part of this works on long rows. */
ln_tensor *ln_expand_svdf(ln_builder *b, const ln_node *node) {
    enum { FEATURE_WEIGHTS = 1, TIME_WEIGHTS, SVDF_BIAS, SVDF_STATE };
    ln_tensor *x = node->in.at[0], *bias = ln_node_input(node, SVDF_BIAS), *in_time = node->in.at[TIME_WEIGHTS];
    const size_t batch = x->shape.dim[0], filters = in_time->shape.dim[0], memory = in_time->shape.dim[1],
                 rank = (size_t)node->attributes.count;
    if (!ln_has_rank(b, x, "input", 2) || !ln_has_rank(b, in_time, "the filter over time", 2) ||
        !ln_insist(b, node->attributes.count > 0 && filters % rank == 0 && memory,
                   "has rank %d for filters of shape %s", (int)node->attributes.count,
                   ln_describe_shape(&in_time->shape).text))
        return &b->placeholder;
    const bool floats = ln_is_float(x);
    ln_tensor *state = ln_read_state(b, node, SVDF_STATE, LN_SHAPE(memory, batch, filters));
    if (!ln_support(b, floats || (ln_is_quantized(state) && in_time->quantization.count == 1),
                    "its state and filters are not quantized with one scale"))
        return &b->placeholder;
    ln_tensor *features =
        ln_dense(b, LN_WITH(.symmetric = node->attributes.symmetric), x, node->in.at[FEATURE_WEIGHTS], NULL, state);
    state = ln_join(b, LN_LIST(ln_slice(b, state, 0, 1, memory - 1), ln_widen_shape(b, features, 0)), 0);
    ln_keep_state(b, SVDF_STATE, state);

    in_time = ln_as_signed_weights(b, in_time);
    ln_tensor *weights =
        ln_permute(b, floats ? ln_real(b, in_time) : ln_centered(b, in_time), LN_SHAPE(filters, 1, memory), "210");
    ln_tensor *y =
        ln_reduce(b, LN_ADD, ln_binary(b, LN_MULTIPLY, floats ? state : ln_centered(b, state), weights), 1, weights);
    y = ln_reshape(b, ln_reduce_rows(b, LN_ADD, ln_reshape(b, y, LN_SHAPE(batch, filters / rank, rank))),
                   LN_SHAPE(batch, filters / rank));
    if (bias) y = ln_binary(b, LN_ADD, y, bias);
    /* As in LiteRT, an integer layer leaves its ReLU to the output's range. */
    return floats ? activate(b, &node->attributes, y)
                  : ln_rescale(b, y, (double)ln_tensor_scale(state) * ln_tensor_scale(in_time), node->out.at[0],
                               LN_UNBOUNDED);
}
