"""Sums of products whose elements, scales or sizes are at a kernel's limits. The reference backend is the judge."""

import numpy as np
import pytest

from linnet_ctypes import Model, Session
from programs import Program
from sequences import compare, elements, flip, floats, pick, seeded, size
from test_weights import CONV, DENSE, DEPTHWISE, TRANSPOSED, Layer, hybrid_calls, weight_scales
from tflite_builder import Quantization

OPS = [DENSE, CONV, DEPTHWISE, TRANSPOSED]
WEIGHTS = [(op, bits) for op in OPS for bits in (8, 4) if (op, bits) != (TRANSPOSED, 4)]


def compare_with_reference(content: bytes, calls: list[list[np.ndarray]], **limits: float) -> None:
    reference = Session(Model(content), "reference")
    compare(content, calls, [reference.run(inputs) for inputs in calls], **limits)


def extremes(random: np.random.Generator, shape: tuple[int, ...], dtype: str, bits: int = 0) -> np.ndarray:
    """All the lowest element, all the highest, a mix of both, or any."""
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if bits else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return random.choice(pick(random, [low], [high], [low, high], range(low, high + 1)), shape).astype(dtype)


def zero_point(random: np.random.Generator, dtype: str) -> int:
    return 0 if dtype == "int16" else int(extremes(random, (), dtype))


def random_layer(random: np.random.Generator, op: str) -> Layer:
    return Layer(random, op, groups=pick(random, 1, 1, 2, 3) if op == CONV else 1)


@pytest.mark.parametrize(
    ("op", "bits", "dtype"),
    [*((*weights, dtype) for weights in WEIGHTS for dtype in ("int8", "int16")), *((op, 8, "uint8") for op in OPS)],
)
@seeded
def test_integer_layer(op: str, bits: int, dtype: str, random: np.random.Generator) -> None:
    layer = random_layer(random, op)
    layer.options["fused_activation_function"] = "NONE"
    fitting = 2.0 ** -(bits + random.uniform(-1, 1)) / layer.terms  # the largest sums do not quite saturate
    if dtype == "uint8":
        values, scales = extremes(random, layer.weight_shape, dtype), (pick(random, fitting, fitting * 30),)
        quantization = Quantization(scales, zero_point(random, dtype))
    else:
        values = extremes(random, layer.weight_shape, "int8", bits)
        scales = tuple(random.choice([fitting, fitting, fitting * 30, 1e-30, 2**-32, 0.5, 1, 255], layer.channels))
        quantization = Quantization(scales, axis=layer.axis)
    content = layer.build(
        lambda b: b.constant(values, quantization) if bits == 8 else b.packed_constant(values, bits, quantization),
        random.integers(-300, 300, layer.channels, "int64" if dtype == "int16" else "int32"),
        *((dtype, Quantization(1.0, zero_point(random, dtype))) for _ in range(2)),
        Quantization(scales),
    )
    compare_with_reference(content, [[extremes(random, layer.input_shape, dtype)] for _ in range(3)])


@pytest.mark.parametrize(("op", "bits"), WEIGHTS)
@seeded
def test_hybrid_layer(op: str, bits: int, random: np.random.Generator) -> None:
    layer = random_layer(random, op)
    layer.options["fused_activation_function"] = "NONE"
    values = extremes(random, layer.weight_shape, "int8", bits)
    quantization = weight_scales(random, layer.channels, op == DEPTHWISE or flip(random), layer.axis)
    options = {"asymmetric_quantize_inputs": flip(random)} if op == DENSE else {}
    content = layer.build(
        lambda b: b.packed_constant(values, bits, quantization), floats(random, layer.channels), **options
    )
    calls = [[np.full(layer.input_shape, value, np.float32)] for value in (-1, 1)]
    compare_with_reference(content, [*calls, *layer.float_calls(random)], tolerance=2e-5)


@pytest.mark.parametrize("block", [4, 8, 12, 20, 28, 32, 36])
@seeded
def test_blockwise_dense_with_any_number_of_taps(block: int, random: np.random.Generator) -> None:
    b, rows, units, blocks = Program(), pick(random, 1, size(random)), size(random), pick(random, 1, 2, 3, 5)
    values = extremes(random, (units, blocks * block), "int8", 4)
    weights = b.blockwise_constant(values, 4, random.uniform(0.01, 0.1, (units, blocks)).astype(np.float16))
    x = b.input((rows, blocks * block), np.float32)
    y = b.apply(DENSE, x, weights, floats(random, units), shape=(rows, units))
    compare_with_reference(b.finish(y), hybrid_calls(random, x.shape, x.shape[:1]), tolerance=2e-5)


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8", "int16"])
@seeded
def test_matrix_product_of_two_inputs(dtype: str, random: np.random.Generator) -> None:
    b, rows, depth, columns = Program(), size(random), size(random), size(random)
    adj_x, adj_y, real = flip(random), flip(random), dtype == "float32"
    shapes = [(2, depth, rows) if adj_x else (2, rows, depth), (columns, depth) if adj_y else (depth, columns)]
    scales = (1.0, 1.0, 1.0 if real else np.iinfo(dtype).max * pick(random, depth, depth**0.5))
    left, right, result = (None if real else Quantization(scale, zero_point(random, dtype)) for scale in scales)
    operands = [b.input(shapes[0], dtype, left), b.input(shapes[1], dtype, right)]
    y = b.op("BATCH_MATMUL", operands, b.tensor((2, rows, columns), dtype, result), adj_x=adj_x, adj_y=adj_y)
    draw = elements if real else extremes
    compare_with_reference(b.finish(y), [[draw(random, shape, dtype) for shape in shapes] for _ in range(3)])
