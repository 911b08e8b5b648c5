"""Networks of several layers, where layouts change, nodes fuse, constants fold and tensors share memory."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import drawing
import layers
from checks import assert_same, check, run_everywhere
from network import INTEGER_TYPES, TYPES, Network

each_type = pytest.mark.parametrize("dtype", TYPES)


# Each of these grows a network from the image `x` and returns another image. `earlier` holds all images so far.


def grow_conv(draw, net, x, earlier):
    return drawing.conv(draw, net, x)


def grow_depthwise(draw, net, x, earlier):
    return drawing.depthwise(draw, net, x, draw(st.sampled_from([1, 1, 2])) if x.shape[3] < 40 else 1)


def grow_pool(draw, net, x, earlier):
    return drawing.pool(draw, net, x, draw(st.sampled_from(list(layers.POOLS))))


def grow_padded_window(draw, net, x, earlier):
    padded = drawing.pad(
        draw, net, x, draw(st.sampled_from([(1, 2), (1, 2), (3,), (1, 2, 3)])), not draw(drawing.MOSTLY)
    )
    return draw(st.sampled_from([grow_conv, grow_depthwise, grow_pool]))(draw, net, padded, earlier)


def grow_activation(draw, net, x, earlier):
    op = draw(st.sampled_from(list(layers.UNARY)))
    return layers.unary(net, op, x, x.quantization if draw(st.booleans()) else None)


def grow_residual(draw, net, x, earlier):
    branch = layers.random_conv(net, x, x.shape[3], activation=draw(drawing.ACTIVATIONS))
    return drawing.binary(draw, net, x, branch, "ADD")


def grow_join(draw, net, x, earlier):
    matching = [other for other in earlier if other.shape == x.shape]
    return drawing.binary(draw, net, x, draw(st.sampled_from(matching)), draw(st.sampled_from(list(layers.BINARY))))


def grow_broadcast(draw, net, x, earlier):
    other = net.operand(drawing.broadcastable(draw, x.shape), draw(drawing.MOSTLY))
    return drawing.binary(draw, net, x, other, draw(st.sampled_from(list(layers.BINARY))))


def grow_gate(draw, net, x, earlier):
    gate = layers.random_conv(net, layers.mean(net, x, [1, 2], keep_dims=True), x.shape[3])
    return drawing.binary(draw, net, x, layers.unary(net, "LOGISTIC", gate), "MUL")


def grow_concatenation(draw, net, x, earlier):
    axis = draw(st.sampled_from([3, 3, 2, 1, 0]))
    channels = draw(drawing.CHANNELS) if axis == 3 else x.shape[3]
    branch = layers.random_conv(net, x, channels, quantization=x.quantization)
    return layers.concatenate(net, draw(st.permutations([x, branch])), axis)


def grow_reshape(draw, net, x, earlier):
    batch, height, width, channels = x.shape
    shapes = [(batch, width, height, channels), (batch, height, channels, width), (1, batch * height, width, channels)]
    return layers.reshape(net, x, draw(st.sampled_from(shapes)))


def grow_slice(draw, net, x, earlier):
    return layers.strided_slice(net, x, tuple(slice(None, None, draw(st.sampled_from([1, 2, -1]))) for _ in x.shape))


def grow_along_channels(draw, net, x, earlier):
    if draw(st.booleans()):
        return layers.softmax(net, x)
    return layers.random_dense(net, x, draw(drawing.CHANNELS), keep_num_dims=True)


def grow_mean(draw, net, x, earlier):
    return layers.mean(net, x, draw(st.lists(st.integers(0, 3), min_size=1, max_size=2)), keep_dims=True)


GROWTHS = [
    *[grow_conv, grow_depthwise, grow_padded_window, grow_activation, grow_residual] * 2,
    *[
        grow_pool,
        grow_join,
        grow_broadcast,
        grow_gate,
        grow_concatenation,
        grow_reshape,
        grow_slice,
        grow_along_channels,
        grow_mean,
    ],
]
LARGEST_IMAGE = 30_000


@each_type
@pytest.mark.parametrize("branches", [False, True], ids=["chain", "branches"])
@given(data=st.data(), growths=st.lists(st.sampled_from(GROWTHS), min_size=2, max_size=6), classify=st.booleans())
def test_random_network(dtype, branches, data, growths, classify):
    net = drawing.network(data.draw, dtype)
    images = [net.operand(drawing.image_shape(data.draw))]
    if data.draw(drawing.MOSTLY):
        images.append(layers.random_conv(net, images[0], data.draw(drawing.CHANNELS)))
    for grow in growths:
        x = data.draw(st.sampled_from(images[::-1]), label="source") if branches else images[-1]
        images.append(grow(data.draw, net, x, images))
        if math.prod(images[-1].shape) > LARGEST_IMAGE:
            break
    if classify:
        layers.softmax(net, layers.random_dense(net, layers.mean(net, images[-1], [1, 2]), 10))
    others = st.lists(st.sampled_from(net.node_outputs() + net.inputs), max_size=3 if branches else 0)
    check(net, [net.nodes[-1].output, *data.draw(others, label="more outputs")])


@each_type
def test_inverted_residual_network(dtype):
    net = Network(dtype)
    x = layers.random_conv(net, net.operand((1, 64, 64, 3)), 8, (3, 3), stride=(2, 2), activation="RELU6")
    for channels, stride in [(8, 1), (24, 2), (24, 1), (40, 2), (40, 1)]:
        wide = layers.random_conv(net, x, 6 * x.shape[3], activation="RELU6")
        wide = layers.random_depthwise(net, wide, stride=(stride, stride), activation="RELU6")
        narrow = layers.random_conv(net, wide, channels)
        x = layers.binary(net, "ADD", x, narrow) if stride == 1 else narrow
    layers.softmax(net, layers.random_dense(net, layers.reshape(net, x, [1, -1]), 12))
    check(net)


@each_type
def test_a_network_large_enough_to_be_divided_among_threads(dtype):
    """Small plans stay on one thread, whatever the session has."""
    net = Network(dtype)
    x = layers.random_conv(net, net.operand((1, 45, 43, 64)), 112, (3, 3), activation="RELU")
    x = layers.binary(net, "ADD", layers.random_depthwise(net, x), x)
    x = layers.pool(net, "MAX_POOL_2D", layers.random_conv(net, x, 200), (5, 5), (5, 5), "SAME")
    layers.random_conv(net, layers.random_depthwise(net, x), 256, (3, 3))
    results = run_everywhere(net.build(), net.input_values())
    first_of_backend = {}
    for label, outputs in results.items():
        assert_same(outputs, first_of_backend.setdefault(label.partition(" on ")[0], outputs), label)


@each_type
def test_outputs_that_are_inputs_repeats_or_constants(dtype):
    net = Network(dtype)
    x, unused, constant = net.operand((1, 5, 6, 16)), net.operand((3,)), net.operand((2, 2), constant=True)
    inner = layers.random_conv(net, x, 32)
    last = layers.random_depthwise(net, inner)
    check(net, [last, x, inner, last, constant, unused, layers.reshape(net, x, [-1]), layers.reshape(net, inner, [-1])])


@each_type
def test_fusion_spares_a_tensor_that_has_other_readers(dtype):
    net = Network(dtype)
    padded = layers.pad(net, net.operand((1, 6, 6, 16)), [(0, 0), (1, 1), (1, 1), (0, 0)])
    linear = layers.random_conv(net, padded, 16, (3, 3), padding="VALID")
    activated = layers.unary(net, "RELU", linear, linear.quantization)
    check(net, [layers.binary(net, "SUB", activated, linear), layers.unary(net, "TANH", padded)])


@each_type
@pytest.mark.parametrize("op", layers.POOLS)
def test_padding_before_a_pool_counts_as_elements(dtype, op):
    net = Network(dtype)
    layers.pool(net, op, layers.pad(net, net.operand((1, 6, 6, 16)), [(0, 0), (1, 1), (1, 1), (0, 0)]), (2, 2), (2, 2))
    check(net)


@each_type
def test_activations_in_a_row_all_apply(dtype):
    net = Network(dtype)
    x = layers.random_conv(net, net.operand((1, 6, 6, 16)), 16, activation="RELU_N1_TO_1")
    layers.unary(net, "TANH", layers.unary(net, "RELU6", layers.leaky_relu(net, layers.unary(net, "RELU", x), 0.1)))
    check(net)


@each_type
def test_a_view_keeps_its_source_alive_and_unchanged(dtype):
    net = Network(dtype)
    source = layers.random_dense(net, net.operand((6, 16)), 16)
    view = layers.reshape(net, source, [2, 3, 16])
    normalized = layers.reshape(net, layers.softmax(net, layers.unary(net, "TANH", view)), [6, 16])
    joined = layers.binary(net, "ADD", layers.random_dense(net, normalized, 16), source)
    layers.binary(net, "MUL", layers.reshape(net, joined, [2, 3, 16]), view)
    check(net)


@each_type
def test_constant_layers_fold(dtype):
    net = Network(dtype)
    folded = layers.random_conv(net, net.operand((1, 4, 4, 5), constant=True), 16, (3, 3), activation="RELU")
    folded = layers.binary(net, "MUL", layers.unary(net, "TANH", folded), net.operand((16,), constant=True))
    check(net, [layers.binary(net, "SUB", folded, layers.random_conv(net, net.operand((1, 4, 4, 3)), 16)), folded])


@pytest.mark.parametrize("stored", ["float16", "int8"])
def test_weights_that_are_dequantized_in_the_graph(stored):
    net = Network(stored)
    x = net.given(net.random_elements((1, 7, 7, 8), np.dtype("float32")))

    def dequantized(*shape):
        return layers.convert(net, net.operand(shape, constant=True), "float32")

    x = layers.depthwise(net, x, dequantized(1, 3, 3, 8), dequantized(8))
    layers.conv(net, x, dequantized(20, 1, 1, 8), dequantized(20))
    check(net)


@pytest.mark.parametrize("outer", TYPES)
@pytest.mark.parametrize("inner", INTEGER_TYPES)
def test_conversions_around_a_quantized_network(outer, inner):
    net = Network(outer)
    x = layers.random_conv(net, layers.convert(net, net.operand((1, 9, 9, 3)), inner), 24, (3, 3))
    x = layers.random_depthwise(net, layers.convert(net, x, "uint8" if inner == "int8" else "int8"))
    layers.convert(net, x, outer)
    check(net)
