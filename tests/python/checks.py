"""Runs a Network on every backend and thread count, and judges each layer against LiteRT and against NumPy.

A layer is judged on the inputs that Linnet itself gave it, so errors never add up along a chain:
- Integers are the same bytes on every backend and thread count, and within one step of both oracles.
  Sums of products and pools are the integers nearest to the exact result.
- Floats are within FLOAT_TOLERANCE of both oracles, times the layer's largest input or output if that is above 1.
- A layer that only moves elements is exact.
"""

import copy
import itertools

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from linnet_ctypes import Model, Session, available_backends
from remote_session import remote_sessions
from tflite_builder import serialize

FLOAT_TOLERANCE = 3e-6
THREAD_COUNTS = (1, 2, 3)

# Half a step, and what rounding the combined scale to float32 adds over 255 steps.
_NEAREST = 0.5 + 1e-3


def sessions(model, choices=None):
    """A session for each (backend, threads), by default all, then one in each of LINNET_SERVERS. Each has a label."""
    for backend, threads in choices or itertools.product(available_backends(), THREAD_COUNTS):
        session = Session(model, backend, threads)
        yield f"{backend} on {threads} thread(s)", session
        session.close()
    yield from remote_sessions(model)


def run_everywhere(content, inputs, **model_options):
    """The outputs of each session, by label."""
    results = {}
    for label, session in sessions(Model(content, **model_options)):
        # A first run leaves wrong values behind, which show if the second reads memory that it has not written.
        session.run([np.full_like(array, np.nan) if array.dtype.kind == "f" else ~array for array in inputs])
        results[label] = session.run(inputs)
        assert_same(session.inputs(), inputs, f"{label} changed an input")
    (first_label, first), *others = results.items()
    for label, outputs in others:
        assert_same(_integers(outputs), _integers(first), f"{label} differs from {first_label}")
    return results


def run_litert(content, inputs):
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, array in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    for index, array in zip(indices, inputs, strict=True):
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return [np.asarray(interpreter.get_tensor(details["index"])) for details in interpreter.get_output_details()]


def check(net, outputs=None):
    """Judges every layer, with all tensors exposed as outputs. Then checks that a model with only `outputs` (by
    default the last node's), where layers may fuse and share memory, gives the same. Returns its results by label."""
    exposed = run_everywhere(net.build(net.node_outputs()), net.input_values())
    values = {label: net.values | dict(zip(net.node_outputs(), got, strict=True)) for label, got in exposed.items()}
    distinct = {b"".join(array.tobytes() for array in got): label for label, got in reversed(exposed.items())}
    check_layers(net, {label: values[label] for label in distinct.values()})

    outputs = outputs or [net.nodes[-1].output]
    if outputs == net.node_outputs():
        return exposed
    results = run_everywhere(net.build(outputs), net.input_values())
    for label, got in results.items():
        float_limit = len(net.nodes) * _float_limit(values[label].values())
        for tensor, array in zip(outputs, got, strict=True):
            limit = float_limit if tensor.dtype.kind == "f" else 0
            assert_close(array, values[label][tensor], limit, f"{label}: {tensor.name} changes when others are hidden")
    return results


def check_layers(net, values_by_label):
    """Each dictionary of values holds an array for every tensor."""
    for position, node in enumerate(net.nodes):
        variables = [tensor for tensor in dict.fromkeys(node.inputs) if tensor and tensor not in net.constants]
        alone = _isolate(net, position, variables)
        for label, values in values_by_label.items():
            got, what = values[node.output], f"{label}: node {position} ({node.op})"
            assert got.dtype == node.output.dtype, what
            numpy_limit, litert_limit = _limits(node, values)
            assert_close(got, node.exact_output(values), numpy_limit, f"{what} against NumPy")
            if node.ask_litert:
                (want,) = run_litert(alone, [values[tensor] for tensor in variables])
                assert_close(got, want, litert_limit, f"{what} against LiteRT")


def assert_close(got, want, limit, what):
    assert got.shape == want.shape, what
    if np.array_equal(got, want):  # infinities included
        return
    error = np.abs(got.astype(np.float64) - want)
    if not (error <= limit).all():
        at = tuple(map(int, np.unravel_index(error.argmax(), error.shape)))
        wrong = np.count_nonzero(~(error <= limit))
        raise AssertionError(f"{what}: {got[at]} for {want[at]} at {at}; {wrong} of {error.size} off by over {limit}")


def assert_same(got, want, what=""):
    for ours, theirs in zip(got, want, strict=True):
        assert ours.dtype == theirs.dtype, what
        assert_close(ours, theirs, 0, what)


def _integers(arrays):
    return [array for array in arrays if array.dtype.kind != "f"]


def _float_limit(arrays):
    return FLOAT_TOLERANCE * max([1, *(float(np.abs(a).max(initial=0)) for a in arrays if a.dtype.kind == "f")])


def _limits(node, values):
    """How far a node's output may be from NumPy's unrounded result, and from LiteRT's."""
    if node.output.dtype.kind != "f":
        return {"none": (1e-9, 0), "nearest": (_NEAREST, 1), "any": (1.5, 1)}[node.rounding]
    limit = _float_limit(values[tensor] for tensor in [*node.inputs, node.output] if tensor)
    return (0, 0) if node.rounding == "none" else (limit, limit)


def _isolate(net, position, inputs):
    """A model of one node, for LiteRT."""
    model = copy.copy(net.builder.model)
    graph = copy.copy(model.subgraphs[0])
    graph.operators = [copy.copy(graph.operators[position])]
    graph.operators[0].inputs = [tensor.index if tensor else -1 for tensor in net.nodes[position].litert_inputs]
    graph.inputs, graph.outputs = [tensor.index for tensor in inputs], [net.nodes[position].output.index]
    model.subgraphs = [graph]
    return serialize(model)
