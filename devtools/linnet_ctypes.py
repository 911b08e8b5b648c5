"""A small binding to liblinnet.so, for the tests and the benchmark."""

import ctypes
import enum
import functools
import itertools
import os
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_bool, c_char, c_char_p, c_float, c_int, c_int32, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BUILD_DIR = Path(os.environ.get("LINNET_BUILD_DIR", Path(__file__).resolve().parents[1] / "build/release")).resolve()

_MAX_RANK = 8
_OTHER_TYPE = 0


class Status(enum.IntEnum):
    OK = 0
    BAD_MODEL = 1
    UNSUPPORTED = 2
    BAD_ARGUMENT = 3
    OUT_OF_MEMORY = 4
    SYSTEM_ERROR = 5


class LinnetError(RuntimeError):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class TensorInfo:
    name: str
    type: str
    shape: tuple[int, ...]
    scale: float
    zero_point: int


@dataclass(frozen=True)
class CustomOp:
    """`run(inputs, outputs, options)` fills the outputs, and `infer(inputs, options)` returns their shapes.

    An absent input is None. The arrays are valid only during the call. Either function may raise a LinnetError.
    """

    name: str
    run: Callable[[list[Any], list[Any], bytes], object]
    infer: Callable[[list[Any], bytes], Sequence[Sequence[int]]] | None = None


class Plan(ctypes.Structure):
    _fields_ = (
        ("step_count", c_size_t),
        ("macs", ctypes.c_uint64),
        ("arena_bytes", c_size_t),
        ("constant_bytes", c_size_t),
        ("partial", c_bool),
    )


class _Error(ctypes.Structure):
    _fields_ = (("message", c_char * 2048),)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("rank", c_size_t),
        ("shape", c_size_t * _MAX_RANK),
        ("scale", c_float),
        ("zero_point", c_int32),
        ("data", c_void_p),
        ("bytes", c_size_t),
        ("alias", c_char_p),
    )

    def info(self) -> TensorInfo:
        name, type_name = self.name.decode(errors="replace"), _library().linnet_type_name(self.type).decode()
        return TensorInfo(name, type_name, tuple(self.shape[: self.rank]), self.scale, self.zero_point)

    def copy(self) -> NDArray[Any]:
        info = self.info()
        return np.frombuffer(ctypes.string_at(self.data, self.bytes), info.type).reshape(info.shape)

    def view(self) -> NDArray[Any] | None:
        if self.type == _OTHER_TYPE:
            return None
        info = self.info()
        memory = (c_char * self.bytes).from_address(self.data or 0) if self.bytes else bytearray()
        return np.frombuffer(memoryview(memory), info.type).reshape(info.shape)


class _CustomCall(ctypes.Structure):
    _fields_ = (
        ("inputs", POINTER(_Tensor)),
        ("input_count", c_size_t),
        ("outputs", POINTER(_Tensor)),
        ("output_count", c_size_t),
        ("options", c_void_p),
        ("options_bytes", c_size_t),
    )


_CustomFunction = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(_CustomCall), POINTER(_Error))


class _CustomOp(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("infer", _CustomFunction), ("run", _CustomFunction), ("context", c_void_p))


class _Backend(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("description", c_char_p), ("available", c_bool))


class _ModelOptions(ctypes.Structure):
    _fields_ = (
        ("allocator", c_void_p * 3),
        ("signature", c_char_p),
        ("input_names", POINTER(c_char_p)),
        ("input_name_count", c_size_t),
        ("output_names", POINTER(c_char_p)),
        ("output_name_count", c_size_t),
        ("borrow_memory", c_bool),
        ("allow_unsupported", c_bool),
        ("expose_all_tensors", c_bool),
        ("custom_ops", POINTER(_CustomOp)),
        ("custom_op_count", c_size_t),
    )


class _SessionOptions(ctypes.Structure):
    _fields_ = (("backend", c_char_p), ("threads", c_size_t))


# Each function's result, then its arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "type_name": (c_char_p, c_int),
    "backend_at": (c_bool, c_size_t, c_void_p),
    "model_load_memory": (c_int, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p),
    "model_free": (None, c_void_p),
    "model_input_count": (c_size_t, c_void_p),
    "model_output_count": (c_size_t, c_void_p),
    "model_input": (c_int, c_void_p, c_size_t, c_void_p, c_void_p),
    "model_output": (c_int, c_void_p, c_size_t, c_void_p, c_void_p),
    "model_find_input": (c_int, c_void_p, c_char_p, c_void_p, c_void_p),
    "model_find_output": (c_int, c_void_p, c_char_p, c_void_p, c_void_p),
    "session_create": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "session_free": (None, c_void_p),
    "session_backend": (c_char_p, c_void_p),
    "session_resize": (c_int, c_void_p, c_size_t, c_size_t, c_void_p, c_void_p),
    "session_prepare": (c_int, c_void_p, c_void_p),
    "session_input": (c_int, c_void_p, c_size_t, c_void_p, c_void_p),
    "session_set_input": (c_int, c_void_p, c_size_t, c_void_p, c_size_t, c_void_p),
    "session_run": (c_int, c_void_p, c_void_p),
    "session_output": (c_int, c_void_p, c_size_t, c_void_p, c_void_p),
    "session_plan": (c_int, c_void_p, c_void_p, c_void_p),
    "session_reset": (None, c_void_p),
}


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILD_DIR / "liblinnet.so"))
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, f"linnet_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def _call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function that returns a status and whose last argument is an error."""
    error = _Error()
    status = function(*arguments, byref(error))
    if status:
        raise LinnetError(Status(status), error.message.decode(errors="replace"))


def _describe(function: Callable[..., int], handle: c_void_p, index: int) -> _Tensor:
    tensor = _Tensor()
    _call(function, handle, index, byref(tensor))
    return tensor


def _c_strings(strings: Sequence[str]) -> ctypes.Array[c_char_p]:
    return (c_char_p * len(strings))(*(string.encode() for string in strings))


def _c_function(function: Callable[[list[Any], list[_Tensor], bytes], object]) -> Any:
    def call(_context: object, pointer: Any, error: Any) -> int:
        node = pointer.contents
        try:
            inputs = [tensor.view() for tensor in node.inputs[: node.input_count]]
            function(inputs, node.outputs[: node.output_count], ctypes.string_at(node.options, node.options_bytes))
        except Exception as failure:  # ctypes would print it and carry on
            error.contents.message = str(failure).encode()[: ctypes.sizeof(_Error) - 1]
            return failure.status if isinstance(failure, LinnetError) else Status.SYSTEM_ERROR
        return Status.OK

    return _CustomFunction(call)


def _c_custom_op(op: CustomOp) -> _CustomOp:
    def infer(inputs: list[Any], outputs: list[_Tensor], options: bytes) -> None:
        assert op.infer
        for tensor, shape in zip(outputs, op.infer(inputs, options), strict=True):
            tensor.rank = len(shape)
            tensor.shape[: len(shape)] = shape

    def run(inputs: list[Any], outputs: list[_Tensor], options: bytes) -> None:
        op.run(inputs, [tensor.view() for tensor in outputs], options)

    return _CustomOp(op.name.encode(), _c_function(infer) if op.infer else _CustomFunction(), _c_function(run))


def available_backends() -> list[str]:
    """The backends that this CPU can run, slowest first."""
    names, backend = [], _Backend()
    for index in itertools.count():
        if not _library().linnet_backend_at(index, byref(backend)):
            break
        if backend.available:
            names.append(backend.name.decode())
    return names


class Model:
    """`source` is a file's bytes, or a byte array that is used in place and must not change."""

    def __init__(
        self,
        source: bytes | NDArray[np.uint8],
        signature: str | None = None,
        input_names: Sequence[str] = (),
        output_names: Sequence[str] = (),
        allow_unsupported: bool = False,
        expose_all_tensors: bool = False,
        custom_ops: Sequence[CustomOp] = (),
        allocator: Sequence[c_void_p] = (),
    ) -> None:
        library = _library()
        self._custom_ops = (_CustomOp * len(custom_ops))(*map(_c_custom_op, custom_ops))  # keeps the callbacks alive
        content = np.frombuffer(source, np.uint8) if isinstance(source, bytes) else source
        options = _ModelOptions(
            allocator=tuple(allocator),
            signature=None if signature is None else signature.encode(),
            input_names=_c_strings(input_names),
            input_name_count=len(input_names),
            output_names=_c_strings(output_names),
            output_name_count=len(output_names),
            borrow_memory=content is source,
            allow_unsupported=allow_unsupported,
            expose_all_tensors=expose_all_tensors,
            custom_ops=self._custom_ops,
            custom_op_count=len(custom_ops),
        )
        self.source = source
        self.handle = handle = c_void_p()
        _call(library.linnet_model_load_memory, content.ctypes.data, content.size, byref(options), byref(handle))
        weakref.finalize(self, library.linnet_model_free, handle)
        input_count, output_count = library.linnet_model_input_count(handle), library.linnet_model_output_count(handle)
        self.inputs = [_describe(library.linnet_model_input, handle, i).info() for i in range(input_count)]
        self.outputs = [_describe(library.linnet_model_output, handle, i).info() for i in range(output_count)]

    def find_input(self, name: str) -> int:
        return self._find(_library().linnet_model_find_input, name)

    def find_output(self, name: str) -> int:
        return self._find(_library().linnet_model_find_output, name)

    def _find(self, function: Callable[..., int], name: str) -> int:
        index = c_size_t()
        _call(function, self.handle, name.encode(), byref(index))
        return index.value


class Session:
    def __init__(self, model: Model, backend: str = "auto", threads: int = 1) -> None:
        self.model = model
        self._handle = c_void_p()
        options = _SessionOptions(backend.encode(), threads)
        _call(_library().linnet_session_create, model.handle, byref(options), byref(self._handle))
        self.close = weakref.finalize(self, _library().linnet_session_free, self._handle)
        self.backend: str = _library().linnet_session_backend(self._handle).decode()

    def resize(self, index: int, shape: Sequence[int]) -> None:
        _call(_library().linnet_session_resize, self._handle, index, len(shape), (c_size_t * len(shape))(*shape))

    def prepare(self) -> None:
        _call(_library().linnet_session_prepare, self._handle)

    def plan(self) -> Plan:
        plan = Plan()
        _call(_library().linnet_session_plan, self._handle, byref(plan))
        return plan

    def set_inputs(self, inputs: Sequence[NDArray[Any]]) -> None:
        """Resizes every input to its array's shape, then copies the arrays in."""
        for index, (info, array) in enumerate(zip(self.model.inputs, inputs, strict=True)):
            if array.dtype.name != info.type:
                raise TypeError(f"input {index} is {info.type}, not {array.dtype}")
            self.resize(index, array.shape)
        for index, array in enumerate(inputs):
            _call(_library().linnet_session_set_input, self._handle, index, array.tobytes(), array.nbytes)

    def invoke(self) -> None:
        _call(_library().linnet_session_run, self._handle)

    def bare_invoke(self) -> Callable[[], object]:
        """`invoke` with no Python code and no error check in the way, for timing. Valid while the session lives."""
        # Indexing gives a function without argtypes, whose conversions would add to each call.
        return functools.partial(_library()["linnet_session_run"], self._handle, None)

    def inputs(self) -> list[NDArray[Any]]:
        return self._copies(_library().linnet_session_input, len(self.model.inputs))

    def outputs(self) -> list[NDArray[Any]]:
        return self._copies(_library().linnet_session_output, len(self.model.outputs))

    def run(self, inputs: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        self.set_inputs(inputs)
        self.invoke()
        return self.outputs()

    def reset(self) -> None:
        _library().linnet_session_reset(self._handle)

    def _copies(self, function: Callable[..., int], count: int) -> list[NDArray[Any]]:
        return [_describe(function, self._handle, index).copy() for index in range(count)]
