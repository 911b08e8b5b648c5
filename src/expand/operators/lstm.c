/* LSTM layers in floats, hybrid and integer, as dense layers and arithmetic in a loop. */
#include "expand/operators/sequence.h"

enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE, GATES };

/* One direction's inputs, from its first. There is no peephole for the cell gate. */
enum {
    INPUT_WEIGHTS,
    RECURRENT_WEIGHTS = 4,
    PEEPHOLES = 8,
    BIASES = 11,
    PROJECTION = 15,
    PROJECTION_BIAS,
    INPUTS_EACH
};
enum { HIDDEN, CELL };

typedef struct lstm {
    const ln_attributes *attributes;
    ln_tensor *const *in, *const *norms; /* norms is NULL without layer normalization */
    ln_tensor *recurrent_weights;        /* of all gates */
    size_t first_gate, units;            /* with no input gate, it is one less the forget gate */
    bool integer;
    float gate_scales[GATES];   /* integer: of each gate's sum */
    const ln_tensor *projected; /* integer: the encoding of what goes into the projection */
} lstm;

static const ln_tensor *fixed_point(ln_builder *b, int fraction_bits) {
    return ln_quantized(b, LINNET_INT16, ldexpf(1, -fraction_bits), 0);
}

static ln_bounds clip(float limit) { return limit > 0 ? (ln_bounds){-limit, limit} : LN_UNBOUNDED; }

/* Integer gates are in 15 fraction bits. */
static ln_tensor *activate(ln_builder *b, const lstm *l, bool logistic, ln_tensor *x) {
    if (l->integer) return ln_apply(b, LN_WITH(.function = logistic ? LN_LOGISTIC : LN_TANH), x, fixed_point(b, 15));
    return logistic ? ln_unary(b, LN_LOGISTIC, x) : ln_apply(b, l->attributes, x, x);
}

/* Takes the four gates before their activations, but for the output gate, which may depend on the new cell. */
static ln_tensor *update_cell(ln_builder *b, const lstm *l, ln_tensor *const gates[GATES], ln_tensor *cell) {
    ln_tensor *forget = activate(b, l, true, gates[FORGET_GATE]);
    ln_tensor *one =
        l->integer ? ln_relabel(b, ln_number(b, LINNET_INT16, INT16_MAX), forget) : ln_number(b, LINNET_FLOAT32, 1);
    ln_tensor *input = l->first_gate ? ln_binary(b, LN_SUBTRACT, one, forget) : activate(b, l, true, gates[INPUT_GATE]);
    ln_tensor *kept = ln_combine(b, LN_MULTIPLY, forget, cell, cell, LN_UNBOUNDED);
    ln_tensor *added = ln_combine(b, LN_MULTIPLY, input, activate(b, l, false, gates[CELL_GATE]), cell, LN_UNBOUNDED);
    return ln_combine(b, LN_ADD, kept, added, cell, clip(l->attributes->cell_clip));
}

static ln_tensor *emit_hidden(ln_builder *b, const lstm *l, ln_tensor *output_gate, ln_tensor *cell,
                              const ln_tensor *like) {
    const ln_tensor *wide = l->integer ? ln_quantized(b, LINNET_INT16, ln_tensor_scale(like), 0) : like;
    ln_tensor *gate = activate(b, l, true, output_gate);
    return ln_convert(b, ln_combine(b, LN_MULTIPLY, gate, activate(b, l, false, cell), wide, LN_UNBOUNDED), like,
                      LN_UNBOUNDED);
}

/* Integers are added exactly, and the rest is basic float arithmetic, so every backend gives the same. */
static ln_tensor *normalize(ln_builder *b, const lstm *l, ln_tensor *x) {
    if (!l->integer) {
        x = ln_binary(b, LN_SUBTRACT, x, ln_reduce_rows(b, LN_MEAN, x));
        return ln_binary(
            b, LN_MULTIPLY, x,
            ln_unary(b, LN_RSQRT,
                     ln_with_number(b, LN_ADD, ln_reduce_rows(b, LN_MEAN, ln_unary(b, LN_SQUARE, x)), 1e-8)));
    }
    x = ln_cast(b, x, LINNET_INT64);
    ln_tensor *sum = ln_reduce_rows(b, LN_ADD, x), *scaled = ln_with_number(b, LN_MULTIPLY, x, (double)l->units);
    ln_tensor *spread = ln_binary(b, LN_SUBTRACT, ln_reduce_rows(b, LN_ADD, ln_binary(b, LN_MULTIPLY, scaled, x)),
                                  ln_unary(b, LN_SQUARE, sum));
    ln_tensor *deviation = ln_unary(b, LN_SQRT, ln_cast(b, ln_with_number(b, LN_MAXIMUM, spread, 1), LINNET_FLOAT32));
    return ln_binary(b, LN_DIVIDE, ln_cast(b, ln_binary(b, LN_SUBTRACT, scaled, sum), LINNET_FLOAT32), deviation);
}

/* One gate's share of the sums, with its peephole and its normalization. */
static ln_tensor *finish_gate(ln_builder *b, const lstm *l, size_t gate, ln_tensor *sums, ln_tensor *cell) {
    if (gate < l->first_gate) return NULL;
    ln_tensor *x = ln_slice(b, sums, 1, (gate - l->first_gate) * l->units, l->units);
    ln_tensor *peephole = gate == CELL_GATE ? NULL : l->in[PEEPHOLES + ln_min(gate, 2)];
    if (l->integer) x = ln_relabel(b, x, ln_quantized(b, LINNET_INT16, l->gate_scales[gate], 0));
    if (peephole && !l->integer) peephole = ln_real(b, ln_as_signed_weights(b, peephole));
    if (peephole) x = ln_binary(b, LN_ADD, x, ln_combine(b, LN_MULTIPLY, cell, peephole, x, LN_UNBOUNDED));
    if (!l->norms) return x;
    ln_tensor *norm = l->norms[gate], *bias = l->in[BIASES + gate];
    if (!ln_insist(b, norm && bias, "a gate's normalization is missing")) return x;
    if (l->integer) bias = ln_relabel(b, bias, ln_quantized(b, LINNET_INT32, ln_tensor_scale(norm) / 1024, 0));
    x = ln_binary(b, LN_ADD, ln_binary(b, LN_MULTIPLY, normalize(b, l, x), ln_real(b, norm)), ln_real(b, bias));
    return l->integer ? ln_convert(b, x, fixed_point(b, 12), LN_UNBOUNDED) : x;
}

static ln_tensor *multiply(ln_builder *b, const lstm *l, ln_tensor *x, ln_tensor *w, ln_tensor *bias,
                           ln_bounds bounds) {
    return ln_dense(b, &(ln_attributes){bounds, .symmetric = l->attributes->symmetric}, x, w, bias,
                    l->integer ? ln_quantized(b, LINNET_INT32, 1, 0) : x);
}

static ln_tensor *project(ln_builder *b, const lstm *l, ln_tensor *x, const ln_tensor *like) {
    const ln_attributes a = {l->integer ? LN_UNBOUNDED : clip(l->attributes->output_clip),
                             .symmetric = l->attributes->symmetric};
    x = ln_dense(b, &a, x, l->in[PROJECTION], l->in[PROJECTION_BIAS], like);
    /* As in LiteRT, an integer clip is of the stored elements. */
    return l->integer ? ln_relabel(b,
                                   ln_clamp(b, ln_cast(b, x, x->type),
                                            clip(truncf(l->attributes->output_clip / ln_tensor_scale(like)))),
                                   like)
                      : x;
}

static void lstm_cell(ln_builder *b, const void *context, ln_tensor *input, ln_tensor **states) {
    const lstm *l = context;
    ln_tensor *hidden = states[HIDDEN], *sums, *gates[GATES];
    if (l->attributes->diagonal)
        sums = ln_reshape(b,
                          ln_binary(b, LN_MULTIPLY, ln_widen_shape(b, hidden, 1),
                                    ln_reshape(b, l->recurrent_weights, LN_SHAPE(GATES - l->first_gate, l->units))),
                          input->shape);
    else
        sums = multiply(b, l, hidden, l->recurrent_weights, NULL, LN_UNBOUNDED);
    sums = ln_binary(b, LN_ADD, sums, input);
    if (l->integer) sums = ln_rescale(b, sums, 1, fixed_point(b, 0), LN_UNBOUNDED);
    for (size_t gate = 0; gate < OUTPUT_GATE; gate++) gates[gate] = finish_gate(b, l, gate, sums, states[CELL]);
    states[CELL] = update_cell(b, l, gates, states[CELL]);
    ln_tensor *y = emit_hidden(b, l, finish_gate(b, l, OUTPUT_GATE, sums, states[CELL]), states[CELL],
                               l->integer ? l->projected : hidden);
    states[HIDDEN] = l->in[PROJECTION] ? project(b, l, y, hidden) : ln_relabel(b, y, hidden);
}

/* The tensors of all gates, as one. */
static ln_tensor *join_gates(ln_builder *b, const lstm *l, ln_tensor *const *tensors, bool weights) {
    const ln_tensor_list gates = ln_new_list(b, GATES - l->first_gate);
    for (size_t i = 0; i < gates.count; i++) {
        ln_tensor *t = tensors[l->first_gate + i];
        if (!ln_insist(b, t && t->shape.rank && t->shape.dim[0] == l->units,
                       "a gate's tensor is missing, or is not for %zu units", l->units))
            return &b->placeholder;
        gates.at[i] = weights ? t : ln_cast(b, t, t->type);
    }
    return weights ? ln_join_weights(b, gates, l->integer ? l->gate_scales + l->first_gate : NULL)
                   : ln_join(b, gates, 0);
}

/* Without normalization, the gates' sums have 12 fraction bits. */
static void read_intermediates(ln_builder *b, const ln_node *node, lstm *l) {
    const ln_tensor_list *given = &node->intermediates;
    for (size_t i = 0; i <= GATES; i++) {
        const ln_tensor *t = given->count > GATES ? given->at[i] : NULL;
        const bool needed = i == GATES || (l->norms && i >= l->first_gate);
        if (needed && !ln_insist(b, t && ln_tensor_scale(t) >= 0x1p-126f && isfinite(ln_tensor_scale(t)),
                                 "its intermediate tensors have no scales"))
            return;
        if (i < GATES) l->gate_scales[i] = needed ? ln_tensor_scale(t) : 0x1p-12f;
        if (i == GATES)
            l->projected =
                ln_quantized(b, node->in.at[0]->type, ln_tensor_scale(t), (int8_t)t->quantization.zero_point);
    }
}

/* Where one direction's tensors are among the node's inputs. */
typedef struct places {
    size_t weights, states, auxiliary_weights, norms;
} places;

static ln_tensor *run_lstm(ln_builder *b, const ln_node *node, places at, ln_tensor *x, ln_tensor *auxiliary,
                           bool backward) {
    if (!ln_insist(b, node->in.count > ln_max(at.states + CELL, auxiliary ? at.auxiliary_weights + OUTPUT_GATE : 0),
                   "has %zu inputs", node->in.count))
        return &b->placeholder;
    ln_tensor *const *in = node->in.at + at.weights, *output_weights = in[INPUT_WEIGHTS + OUTPUT_GATE];
    const bool normalized = at.norms && ln_node_input(node, at.norms + OUTPUT_GATE);
    lstm l = {&node->attributes,
              in,
              normalized ? node->in.at + at.norms : NULL,
              .first_gate = !in[INPUT_WEIGHTS + INPUT_GATE],
              .units = output_weights ? output_weights->shape.dim[0] : 0,
              .integer = !ln_is_float(x)};
    if (l.integer) read_intermediates(b, node, &l);
    const size_t batch = x->shape.dim[1], outputs = in[PROJECTION] ? in[PROJECTION]->shape.dim[0] : l.units;
    ln_tensor *states[] = {ln_read_state(b, node, at.states + HIDDEN, LN_SHAPE(batch, outputs)),
                           ln_read_state(b, node, at.states + CELL, LN_SHAPE(batch, l.units))};
    if (!ln_support(b,
                    l.integer ? states[HIDDEN]->type == x->type && states[CELL]->type == LINNET_INT16 &&
                                    ln_tensor_scale(states[HIDDEN]) > 0 && ln_tensor_scale(states[CELL]) > 0
                              : states[HIDDEN]->type == x->type && states[CELL]->type == x->type,
                    "its states do not go with %s input", linnet_type_name(x->type)))
        return &b->placeholder;
    l.recurrent_weights = join_gates(b, &l, in + RECURRENT_WEIGHTS, true);
    ln_tensor *inputs = multiply(b, &l, x, join_gates(b, &l, in + INPUT_WEIGHTS, true),
                                 normalized ? NULL : join_gates(b, &l, in + BIASES, false),
                                 l.integer ? (ln_bounds){INT16_MIN, INT16_MAX} : LN_UNBOUNDED);
    if (auxiliary)
        inputs = ln_binary(b, LN_ADD, inputs,
                           multiply(b, &l, auxiliary, join_gates(b, &l, node->in.at + at.auxiliary_weights, true), NULL,
                                    LN_UNBOUNDED));
    ln_tensor *y = ln_recur(b, lstm_cell, &l, inputs, (ln_tensor_list){LN_COUNT(states), states}, backward);
    for (size_t i = 0; i < LN_COUNT(states); i++) ln_keep_state(b, at.states + i, states[i]);
    return y;
}

ln_tensor *ln_expand_lstm(ln_builder *b, const ln_node *node) {
    return ln_like_input(b, node,
                         run_lstm(b, node, (places){1, 1 + INPUTS_EACH, .norms = 3 + INPUTS_EACH},
                                  ln_time_first(b, node, node->in.at[0]), NULL, false));
}

enum { BOTH_STATES = 1 + 2 * INPUTS_EACH, AUXILIARY = BOTH_STATES + 4, AUXILIARY_WEIGHTS };

static ln_tensor *run_direction(ln_builder *b, const ln_node *node, bool backward, ln_tensor *x, ln_tensor *auxiliary) {
    const size_t side = backward;
    return run_lstm(b, node,
                    (places){1 + side * INPUTS_EACH, BOTH_STATES + 2 * side, AUXILIARY_WEIGHTS + side * GATES, 0}, x,
                    auxiliary, backward);
}

ln_tensor *ln_expand_bidirectional_lstm(ln_builder *b, const ln_node *node) {
    return ln_both_directions(b, node, run_direction, ln_node_input(node, AUXILIARY),
                              ln_node_input(node, AUXILIARY_WEIGHTS + FORGET_GATE));
}

/* One dense layer over the input and the hidden state, with the gates in another order. It also gives that layer's
 * input and output. Quantized, the cell has 11 fraction bits. */
ln_tensor *ln_expand_basic_lstm(ln_builder *b, const ln_node *node) {
    enum { HIDDEN_INPUT = 1, WEIGHTS, BIAS, CELL_INPUT };
    static const size_t order[GATES] = {0, 2, 1, 3};
    const lstm l = {LN_WITH(.function = LN_TANH), .units = ln_shape_channels(&node->in.at[HIDDEN_INPUT]->shape),
                    .integer = !ln_is_float(node->in.at[0])};
    if (!ln_has_rank(b, node->in.at[0], "input", 2)) return &b->placeholder;
    node->out.at[2] = ln_join(b, LN_LIST(node->in.at[0], ln_relabel(b, node->in.at[HIDDEN_INPUT], node->in.at[0])), 1);
    node->out.at[3] = ln_dense(b, LN_NO_ATTRIBUTES, node->out.at[2], node->in.at[WEIGHTS], node->in.at[BIAS],
                               l.integer ? fixed_point(b, 12) : node->in.at[0]);
    ln_tensor *gates[GATES];
    for (size_t gate = 0; gate < GATES; gate++)
        gates[gate] = ln_slice(b, node->out.at[3], 1, order[gate] * l.units, l.units);
    node->out.at[1] = update_cell(
        b, &l, gates, l.integer ? ln_relabel(b, node->in.at[CELL_INPUT], fixed_point(b, 11)) : node->in.at[CELL_INPUT]);
    ln_tensor *y = emit_hidden(b, &l, gates[OUTPUT_GATE], node->out.at[1],
                               l.integer ? ln_quantized(b, LINNET_UINT8, 0x1p-7f, 128) : node->in.at[0]);
    ln_keep_state(b, HIDDEN_INPUT, y);
    ln_keep_state(b, CELL_INPUT, node->out.at[1]);
    return y;
}
