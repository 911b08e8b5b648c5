"""Every stateless operator in every type, on the random cases of devtools/operator_cases, against LiteRT."""

import itertools
import zlib

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import BuiltinOperator
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import checks
from linnet_ctypes import LinnetError, Model, Status, available_backends
from operator_cases import OPERATORS, make_case, run_litert
from operator_cases.signal import RANDOM_OPERATORS

TESTED_ELSEWHERE = {
    *["LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM", "BIDIRECTIONAL_SEQUENCE_LSTM"],
    *["RNN", "UNIDIRECTIONAL_SEQUENCE_RNN", "BIDIRECTIONAL_SEQUENCE_RNN", "SVDF"],
    *["VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE", "IF", "WHILE", "CALL", "CALL_ONCE"],
    *["DENSIFY", "CUSTOM", "STABLEHLO_COMPOSITE"],
}
REFUSED = {
    *["SKIP_GRAM", "HASHTABLE", "HASHTABLE_FIND", "HASHTABLE_IMPORT", "HASHTABLE_SIZE", "HASHTABLE_LOOKUP"],
    *["CONCAT_EMBEDDINGS", "DELEGATE", "PLACEHOLDER_FOR_GREATER_OP_CODES"],  # LiteRT has no kernel either
    *(name for name in vars(BuiltinOperator) if name.startswith("STABLEHLO_") and name not in TESTED_ELSEWHERE),
}


def variants(types_of):
    return [(name, type_) for name, operator in sorted(OPERATORS.items()) for type_ in types_of(operator)]


def generator(name, type_, seed):
    return np.random.default_rng([seed, zlib.crc32(f"{name} {type_}".encode())])


def sessions(content):
    """Every backend on one thread, the fastest on three, and each of LINNET_SERVERS."""
    backends = available_backends()
    return checks.sessions(Model(content), [*itertools.product(backends, [1]), (backends[-1], 3)])


def assert_within(got, want, limit, what):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), what
    wrong = got != want
    if wrong.any() and limit.any():
        wrong &= ~(np.abs(got.astype(np.complex128) - want.astype(np.complex128)) <= limit)
    if wrong.any():
        at = tuple(map(int, np.argwhere(wrong)[0]))
        raise AssertionError(f"{what}: {got[at]} for {want[at]} at {at}; {wrong.sum()} of {wrong.size} are wrong")


def check(name, case):
    first = None
    for label, session in sessions(case.content):
        if name not in RANDOM_OPERATORS:
            # This leaves wrong values behind, which show if the next run reads memory that it has not written.
            session.run(case.decoys)
        outputs = session.run(case.inputs)
        what = f"{label}, inputs {[array.shape for array in case.inputs]}"
        for index, (got, want, limit) in enumerate(zip(outputs, case.expected, case.limits, strict=True)):
            assert_within(got, want, limit, f"{what}, output {index}")
        assert [a.tobytes() for a in session.inputs()] == [a.tobytes() for a in case.inputs], f"{what}: changed"
        integers = [array.tobytes() for array in outputs if array.dtype.kind in "iub"]
        first = first or integers
        assert integers == first, f"{what}: differs from the first backend"


def check_random_cases(name, type_, share, blocked=False):
    """Draws that share of the usual number of examples. A seed has no simpler form, so nothing is shrunk."""

    @settings(max_examples=max(2, round(share * settings().max_examples)), phases=[Phase.explicit, Phase.generate])
    @given(seed=st.integers(0, 2**32))
    def run(seed):
        check(name, make_case(name, type_, generator(name, type_, seed), "random", blocked))

    run()


@pytest.mark.parametrize(("name", "type_"), variants(lambda operator: operator.types))
def test_operator(name, type_):
    check_random_cases(name, type_, min(0.3, 1.2 / len(OPERATORS[name].types)))


@pytest.mark.parametrize(("name", "type_"), variants(lambda operator: operator.blocked_types))
def test_operator_between_convolutions(name, type_):
    check_random_cases(name, type_, 0.12, blocked=True)


@pytest.mark.parametrize(("name", "type_"), variants(lambda operator: operator.main_types))
def test_operator_on_enough_elements_to_share_among_threads(name, type_):
    check(name, make_case(name, type_, generator(name, type_, 0), "large"))


@pytest.mark.parametrize("name", RANDOM_OPERATORS)
@pytest.mark.parametrize("seed", range(4))
def test_each_run_continues_the_random_stream(name, seed):
    case = make_case(name, OPERATORS[name].types[0], np.random.default_rng(seed), "random")
    for label, session in sessions(case.content):
        for runs in (1, 2, 3):
            (got,), (want,) = session.run(case.inputs), run_litert(case.content, case.inputs, runs=runs)
            assert_within(got, want, np.asarray(5 * case.limits[0].max()), f"{label}, run {runs}")


# An operator, a type, which of the small case's inputs to spoil, and what to put in its last element.
BAD_DATA = [
    *itertools.product(["GATHER", "GATHER_ND"], ["float32", "qint8"], [1], [8, -1, 2**31 - 1]),
    *itertools.product(["SCATTER_ND"], ["float32"], [1], [8, -1, 2**31 - 1]),
    *itertools.product(["SPARSE_TO_DENSE"], ["float32"], [1], [16, -1, 2**31 - 1]),
    *itertools.product(["EMBEDDING_LOOKUP", "EMBEDDING_LOOKUP_SPARSE"], ["float32"], [0], [100, -1, 2**31 - 1]),
    *itertools.product(["SEGMENT_SUM"], ["float32"], [1], [-1]),
    *itertools.product([n for n in OPERATORS if n.startswith("UNSORTED_")], ["float32"], [1], [4, 2**31 - 1]),
    *itertools.product(["REVERSE_SEQUENCE"], ["float32"], [1], [9]),
    *itertools.product(["DIV", "FLOOR_DIV", "FLOOR_MOD"], ["int32"], [1], [0]),
    *itertools.product(["FLOOR_DIV", "FLOOR_MOD"], ["int8", "int16"], [1], [0]),
    ("FLOOR_MOD", "int64", 1, 0),
]


@pytest.mark.parametrize(("name", "type_", "position", "value"), BAD_DATA)
def test_a_bad_index_or_divisor_fails_only_that_run(name, type_, position, value):
    case = make_case(name, type_, np.random.default_rng(0), "small")
    spoiled = [array.copy() for array in case.inputs]
    assert spoiled[position].dtype.kind == "i"
    spoiled[position].flat[-1] = value
    for label, session in sessions(case.content):
        for _ in range(2):
            with pytest.raises(LinnetError) as caught:
                session.run(spoiled)
            assert caught.value.status == Status.BAD_ARGUMENT, label
            assert_within(session.run(case.inputs)[0], case.expected[0], case.limits[0], label)


def test_every_builtin_is_accounted_for():
    builtins = [name for name in vars(BuiltinOperator) if not name.startswith("_")]
    assert sorted([*OPERATORS, *TESTED_ELSEWHERE, *REFUSED]) == sorted(builtins)
