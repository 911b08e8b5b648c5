"""LSTM, RNN and SVDF in all their forms, over several calls that carry state."""

from copy import deepcopy

import numpy as np
import pytest

from programs import Program
from sequences import (
    assert_results,
    clear_of_ties,
    compare,
    elements,
    flip,
    floats,
    linnet_results,
    litert_results,
    pick,
    seeded,
    size,
)
from tflite_builder import Quantization

# Errors pass from step to step, and layer normalization magnifies them.
TOLERANCE = 2e-5
CALLS = 3
each_kind = pytest.mark.parametrize("hybrid", [False, True], ids=["float", "hybrid"])


class Recurrent(Program):
    """A model of one recurrent node in float, with float or int8 weights."""

    def __init__(self, random, hybrid, sequence, may_be_time_major=True):
        super().__init__()
        self.random, self.hybrid, self.batch = random, hybrid, pick(random, 1, 1, 2, 3, 5)
        self.options = {"asymmetric_quantize_inputs": hybrid and flip(random)}
        self.leading = (self.batch,)
        if sequence:
            self.options["time_major"], steps = may_be_time_major and flip(random), pick(random, 1, 2, 3, 5)
            self.leading = (steps, self.batch) if self.options["time_major"] else (self.batch, steps)
        self.sources = []
        self.x = self.source(size(random))

    def source(self, depth):
        self.sources.append(self.input((*self.leading, depth), np.float32))
        return self.sources[-1]

    def weights(self, *shape):
        deviation = 0.7 * shape[-1] ** -0.5 if len(shape) == 2 else 0.4
        if not self.hybrid:
            return self.constant(floats(self.random, shape, deviation))
        values = self.random.integers(-127, 128, shape, np.int8)
        return self.constant(values, Quantization(deviation / 73 * self.random.uniform(0.7, 1.3)))

    def vector(self, length, mean=0.0):
        return self.constant(floats(self.random, length, 0.3) + np.float32(mean))

    def zeros(self, depth):
        return self.state((self.batch, depth), np.float32)

    def second_input(self, may_feed_backward=True):
        """Returns the auxiliary input, the depth of its weights if it has any, and the main input's depth.

        One without weights feeds the backward direction. LiteRT misreads one whose depth differs from the main input's.
        """
        use, depth = pick(self.random, "none", "weighted", *["backward"] * may_feed_backward), self.x.shape[-1]
        return None if use == "none" else self.source(depth), depth if use == "weighted" else 0, depth

    def check(self, op, inputs, depths, merge_outputs=False, **options):
        outputs = [self.tensor((*self.leading, depth), np.float32) for depth in depths]
        node = self.node(op, inputs, outputs, **self.options, **options)
        content = separate = self.finish(*outputs)
        if merge_outputs:  # LiteRT overruns its state when it merges batch-major outputs, so NumPy merges them
            merged = self.tensor((*self.leading, sum(depths)), np.float32)
            node.builtinOptions.mergeOutputs = True
            node.outputs = self.model.subgraphs[0].outputs = [merged.index]
            content = self.build()
        # A last bit can flip a quantized state by a step. That is rare, so other inputs get past it; a fault stays.
        for attempts_left in reversed(range(4 if self.hybrid else 1)):
            calls = [[floats(self.random, x.shape) for x in self.sources] for _ in range(CALLS)]
            calls.append([np.zeros(x.shape, np.float32) for x in self.sources])
            want, results = litert_results(separate, calls), linnet_results(content, calls)
            if merge_outputs:
                want = [[np.concatenate(pair, axis=-1)] for pair in want]
            try:
                for label, got in results.items():
                    assert_results(got, want, label, TOLERANCE)
            except AssertionError:
                if not attempts_left:
                    raise
            else:
                return


class Cell:
    """The layout of an LSTM. Gates come in the order input, forget, cell, output."""

    def __init__(self, random, may_normalize=True, may_project=True):
        self.coupled, self.peepholes = flip(random), flip(random)
        self.normalized, self.projected = may_normalize and flip(random), may_project and flip(random)
        self.projection_bias = self.projected and flip(random)
        self.cells = size(random, 8 if self.normalized else 1)
        # LiteRT overruns a buffer if a projection widens.
        self.outputs = min(size(random), self.cells) if self.projected else self.cells

    def gates(self, make, present=True, count=4):
        return [make() if present and (gate or not self.coupled) else None for gate in range(count)]

    def parameters(self, net, depth, diagonal=False):
        """Diagonal weights are float even in a hybrid layer."""
        return [
            *self.gates(lambda: net.weights(self.cells, depth)),
            *self.gates(lambda: net.vector(self.cells) if diagonal else net.weights(self.cells, self.outputs)),
            *self.gates(lambda: net.weights(self.cells), self.peepholes, 3),
            *self.gates(lambda: net.vector(self.cells)),
            net.weights(self.outputs, self.cells) if self.projected else None,
            net.vector(self.outputs) if self.projection_bias else None,
        ]

    def states(self, net):
        return [net.zeros(self.outputs), net.zeros(self.cells)]


def lstm_options(random):
    """With no activation LiteRT reads stale memory."""
    return {
        "fused_activation_function": pick(random, "TANH", "TANH", "TANH", "RELU", "RELU6", "RELU_N1_TO_1"),
        "cell_clip": pick(random, 0.0, 0.6, 10.0),
        "proj_clip": pick(random, 0.0, 0.3),
    }


@each_kind
@pytest.mark.parametrize("op", ["LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM"])
@seeded
def test_lstm(op, hybrid, random):
    net, cell = Recurrent(random, hybrid, op != "LSTM"), Cell(random)
    inputs = [net.x, *cell.parameters(net, net.x.shape[-1]), *cell.states(net)]
    if cell.normalized or flip(random):
        inputs += cell.gates(lambda: net.vector(cell.cells, 0.7), cell.normalized)
    net.check(op, inputs, [cell.outputs], **lstm_options(random))


@each_kind
@seeded
def test_lstm_with_diagonal_recurrent_weights(hybrid, random):
    net, cell = Recurrent(random, hybrid, True), Cell(random, may_normalize=False, may_project=False)
    inputs = [net.x, *cell.parameters(net, net.x.shape[-1], diagonal=True), *cell.states(net)]
    net.check(
        "UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [cell.outputs], diagonal_recurrent_tensors=True, **lstm_options(random)
    )


@each_kind
@seeded
def test_bidirectional_lstm(hybrid, random):
    net, cell = Recurrent(random, hybrid, True), Cell(random, may_normalize=False)
    aux, aux_depth, depth = net.second_input()
    inputs = [
        net.x,
        *cell.parameters(net, depth),
        *cell.parameters(net, depth),
        *cell.states(net),
        *cell.states(net),
        aux,
    ]
    for _ in range(2):
        inputs += cell.gates(lambda: net.weights(cell.cells, aux_depth), aux_depth)
    net.check(
        "BIDIRECTIONAL_SEQUENCE_LSTM", inputs, [cell.outputs] * 2, merge_outputs=flip(random), **lstm_options(random)
    )


def rnn_operands(net, depth, units):
    return [net.weights(units, depth), net.weights(units, units), net.vector(units), net.zeros(units)]


def rnn_activation(random):
    return {"fused_activation_function": pick(random, "TANH", "RELU", "RELU6", "RELU_N1_TO_1", "NONE")}


@each_kind
@pytest.mark.parametrize("op", ["RNN", "UNIDIRECTIONAL_SEQUENCE_RNN"])
@seeded
def test_rnn(op, hybrid, random):
    net, units = Recurrent(random, hybrid, op != "RNN"), size(random)
    net.check(op, [net.x, *rnn_operands(net, net.x.shape[-1], units)], [units], **rnn_activation(random))


@each_kind
@seeded
def test_bidirectional_rnn(hybrid, random):
    """LiteRT's hybrid kernel runs a time-major sequence once for each of its steps.

    Its batch-major kernels never read a second input that feeds the backward direction.
    """
    net, units = Recurrent(random, hybrid, True, may_be_time_major=not hybrid), [size(random), size(random)]
    aux, aux_depth, depth = net.second_input(may_feed_backward=net.options["time_major"])
    inputs = [net.x, *rnn_operands(net, depth, units[0]), *rnn_operands(net, depth, units[1]), aux]
    inputs += [net.weights(count, aux_depth) if aux_depth else None for count in units]
    net.check("BIDIRECTIONAL_SEQUENCE_RNN", inputs, units, merge_outputs=flip(random), **rnn_activation(random))


@each_kind
@seeded
def test_svdf(hybrid, random):
    net, rank, units, memory = Recurrent(random, hybrid, False), pick(random, 1, 2, 3), size(random), size(random)
    filters, bias = rank * units, net.vector(units) if flip(random) else None
    inputs = [
        net.x,
        net.weights(filters, net.x.shape[1]),
        net.weights(filters, memory),
        bias,
        net.zeros(filters * memory),
    ]
    y = net.apply("SVDF", *inputs, shape=(net.batch, units), rank=rank, **net.options, **rnn_activation(random))
    calls = [[clear_of_ties(floats(random, net.x.shape), net.batch)] for _ in range(min(memory, 8) + 2)]
    compare(net.finish(y), calls, tolerance=1e-5)


def quantized(random, b, shape, dtype, deviation, padding=0):
    """A constant over the type's whole range."""
    limit = np.iinfo(dtype).max
    values = np.pad(random.integers(-limit, limit + 1, shape, dtype), padding)
    return b.constant(values, Quantization(deviation * 3**0.5 / limit * random.uniform(0.7, 1.3)))


def integer_bias(random, b, length, scale, padding=0):
    return b.constant(np.pad(np.int32(random.normal(0, 0.3, length) / scale), padding), Quantization(scale))


def check_integer_steps(random, content, sources, first_step=lambda array: array, judge=None):
    """One step from the start is within one of LiteRT. After it, differences in the state may add up."""
    calls = [[elements(random, x.shape, x.dtype) for x in sources] for _ in range(CALLS + 2)]
    want = judge(calls) if judge else litert_results(content, calls)
    for label, got in compare(content, calls, want, steps=3).items():
        assert_results([[first_step(got[0][0])]], [[first_step(want[0][0])]], label, steps=1)


@seeded
def test_integer_svdf(random):
    """LiteRT demands RELU here, and then does not apply it."""
    b, batch, rank, units, memory = Program(), pick(random, 1, 2, 3), pick(random, 1, 2), size(random), size(random)
    x, filters = (
        b.input((batch, size(random)), np.int8, Quantization(1 / 64, int(random.integers(-30, 30)))),
        rank * units,
    )
    feature = quantized(random, b, (filters, x.shape[1]), np.int8, x.shape[1] ** -0.5)
    time = b.constant(random.integers(-2000, 2000, (filters, memory), np.int16), Quantization(1 / 3000))
    state = b.state((batch, filters * memory), np.int16, Quantization(2**-11))
    bias = integer_bias(random, b, units, 2**-11 / 3000) if flip(random) else None
    y = b.tensor((batch, units), np.int8, Quantization(0.03, int(random.integers(-30, 30))))
    b.op("SVDF", [x, feature, time, bias, state], y, rank=rank, fused_activation_function="RELU")
    compare(b.finish(y), [[elements(random, x.shape, np.int8)] for _ in range(min(memory, 8) + 2)], steps=1)


def integer_lstm(op, random, cell, spare=0):
    """The model, its input and its time axis. The `spare` outputs at the end have only zero weights, in and out."""
    b, depth, leading, padding = Program(), size(random), (pick(random, 1, 2, 3),), (0, spare)
    batch, options = leading[0], {"cell_clip": pick(random, 0.0, 0.6), "proj_clip": pick(random, 0.0, 0.3)}
    if op != "LSTM":
        options["time_major"], steps = flip(random), pick(random, 1, 2, 4)
        leading = (steps, batch) if options["time_major"] else (batch, steps)
    x = b.input((*leading, depth), np.int8, Quantization(1 / 64, int(random.integers(-30, 30))))
    hidden = Quantization(1 / 120, int(random.integers(-8, 8)))
    output = Quantization(1 / 90, int(random.integers(-8, 8))) if cell.projected else hidden
    from_input = cell.gates(lambda: quantized(random, b, (cell.cells, depth), np.int8, 0.7 * depth**-0.5))
    norms = cell.gates(lambda: quantized(random, b, cell.cells, np.int16, 0.5), cell.normalized)
    bias_scales = [
        w and (n.quantization.scale / 1024 if n else w.quantization.scale / 64)
        for w, n in zip(from_input, norms, strict=True)
    ]
    projection = (
        quantized(random, b, (cell.outputs, cell.cells), np.int8, 0.7 * cell.cells**-0.5, [padding, (0, 0)])
        if cell.projected
        else None
    )
    inputs = [
        x,
        *from_input,
        *cell.gates(
            lambda: quantized(
                random, b, (cell.cells, cell.outputs), np.int8, 0.5 * cell.outputs**-0.5, [(0, 0), padding]
            )
        ),
        *cell.gates(lambda: quantized(random, b, cell.cells, np.int16, 0.3), cell.peepholes, 3),
        *(scale and integer_bias(random, b, cell.cells, scale) for scale in bias_scales),
        projection,
        integer_bias(random, b, cell.outputs, projection.quantization.scale * hidden.scale, padding)
        if cell.projection_bias
        else None,
        b.state((batch, cell.outputs + spare), np.int8, output),
        b.state((batch, cell.cells), np.int16, Quantization(2.0 ** -pick(random, 10, 11, 12, 15))),
        *norms,
    ]
    y = b.tensor((*leading, cell.outputs + spare), np.int8, output)
    inner = [
        *(b.tensor((0,), np.int16, Quantization(random.uniform(2, 4) * 1e-4)) for _ in range(4)),
        b.tensor((0,), np.int8, hidden),
    ]
    b.node(op, inputs, [y], fused_activation_function="TANH", **options).intermediates = [t.index for t in inner]
    return b.finish(y), x, 0 if options.get("time_major") else 1


@pytest.mark.parametrize("op", ["LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM"])
@seeded
def test_integer_lstm(op, random):
    """LiteRT applies only as many peepholes as there are outputs, so it gets a model with an output for each cell."""
    cell = Cell(random)
    widened, _, _ = integer_lstm(op, deepcopy(random), cell, cell.cells - cell.outputs)
    content, x, time_axis = integer_lstm(op, random, cell)

    def judge(calls):
        return [[y[..., : cell.outputs]] for (y,) in litert_results(widened, calls)]

    check_integer_steps(random, content, [x], lambda y: y if op == "LSTM" else y.take(0, time_axis), judge)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@seeded
def test_basic_lstm(dtype, random):
    """A uint8 state starts as zero bytes, not at its zero point."""
    b, batch, depth, cells = Program(), pick(random, 1, 2, 4), size(random), size(random)
    shape = (4 * cells, depth + cells)
    if dtype == "uint8":
        narrow, wide, gates = (
            (dtype, Quantization(2**-7, 128)),
            ("int16", Quantization(2**-11)),
            ("int16", Quantization(2**-12)),
        )
        weights = b.constant(random.integers(1, 256, shape, np.uint8), Quantization(0.02 * shape[1] ** -0.5, 128))
        bias = integer_bias(random, b, 4 * cells, weights.quantization.scale * 2**-7)
    else:
        narrow = wide = gates = (dtype,)
        weights, bias = b.constant(floats(random, shape, shape[1] ** -0.5)), b.constant(floats(random, 4 * cells))
    x = b.input((batch, depth), *narrow)
    inputs = [x, b.state((batch, cells), *narrow), weights, bias, b.state((batch, cells), *wide)]
    outputs = [
        b.tensor((batch, n), *kind)
        for n, kind in [(cells, narrow), (cells, wide), (shape[1], narrow), (shape[0], gates)]
    ]
    b.node("LSTM", inputs, outputs, kernel_type="BASIC", fused_activation_function="TANH")
    if dtype == "uint8":
        check_integer_steps(random, b.finish(outputs[0]), [x])
    else:
        compare(b.finish(*outputs[:2]), [[floats(random, x.shape)] for _ in range(CALLS)], tolerance=TOLERANCE)


def test_sequences_of_changing_length_carry_the_state_on():
    """Pieces of a sequence give what the whole gives. LiteRT forgets its state at a resize, so it runs the whole."""
    random, b = np.random.default_rng(0), Program()
    x = b.input((1, 9, 5), np.float32)
    parameters = [floats(random, shape, 0.3) for shape in [(7, 5), (7, 7), 7]]
    state = b.state((1, 7), np.float32)
    y = b.apply("UNIDIRECTIONAL_SEQUENCE_RNN", x, *parameters, state, shape=(1, 9, 7), fused_activation_function="TANH")
    content, whole = b.finish(y), floats(random, x.shape)
    ((want,),) = litert_results(content, [[whole]])
    calls, pieces = ([[piece] for piece in np.split(array, [1, 4, 5], axis=1)] for array in (whole, want))
    compare(content, calls, pieces, TOLERANCE)
