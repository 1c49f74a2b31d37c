"""Reaches the memory of NumPy arrays and PyTorch tensors, to reduce and pickle them in place."""

import pickle
import sys
from typing import Any, NamedTuple

import numpy as np

from understudy import _native

ALIGNMENT = 64
"""PyTorch aligns its memory so, and the bits that a BLAS computes may depend on that."""

_REDUCED_TYPES = {np.dtype(name): name for name in ("float32", "float64", "int32", "int64")}


def aligned(size: int) -> memoryview:
    memory = memoryview(np.empty(size + ALIGNMENT, np.uint8))  # type: ignore[arg-type]
    start = -_native.address_of(memory) % ALIGNMENT
    return memory[start : start + size]


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_plain_tensor(value: Any) -> bool:
    """Whether it is only numbers in this host's memory."""
    torch = sys.modules.get("torch")
    return (
        torch is not None
        and type(value) in (torch.Tensor, torch.nn.Parameter)
        and value.is_cpu
        and value.layout == torch.strided
        and not (value.is_quantized or value.is_nested or value.is_conj() or value.is_neg())
    )


def _memory_of(tensor: Any) -> memoryview:
    return _native.memory_at(tensor.data_ptr(), tensor.numel() * tensor.element_size())


class ReductionTarget(NamedTuple):
    """Contiguous memory that holds the worker's operand, and then the result."""

    holder: Any
    memory: Any
    type_name: str
    out: Any
    device: Any = None

    def result(self) -> Any:
        if self.out is None:
            return self.holder if self.device is None else self.holder.to(self.device)
        if self.out is not self.holder:
            (self.out.detach() if is_tensor(self.out) else self.out)[...] = self.holder
        return self.out


def reduction_target(value: Any, out: Any) -> ReductionTarget | None:
    """None unless the engine can fold the value's type."""
    if out is not None and (out.shape, out.dtype) != (value.shape, value.dtype):
        raise ValueError("out must have the shape and the type of the value")
    if type(value) is np.ndarray and value.dtype in _REDUCED_TYPES:
        in_place = out is not None and out.flags.c_contiguous and out.flags.writeable
        holder = out if in_place else np.empty(value.shape, value.dtype)
        if holder is not value:
            holder[...] = value
        return ReductionTarget(holder, holder, _REDUCED_TYPES[value.dtype], out)
    if not is_tensor(value) or value.is_sparse:
        return None
    type_name = str(value.dtype).removeprefix("torch.")
    if type_name not in _REDUCED_TYPES.values():
        return None
    in_place = is_plain_tensor(out) and out.is_contiguous()
    holder = (
        out
        if in_place
        else sys.modules["torch"].empty(value.shape, dtype=value.dtype, device="cpu")
    )
    if holder is not value:
        holder.detach().copy_(value.detach())
    return ReductionTarget(holder, _memory_of(holder), type_name, out, value.device)


def _bytes_of(memory: Any) -> "np.ndarray[Any, Any]":
    return np.frombuffer(memory, np.uint8)


def _array(
    memory: Any,
    dtype: Any,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    offset: int,
    writeable: bool,
) -> "np.ndarray[Any, Any]":
    array: np.ndarray[Any, Any] = np.ndarray(shape, dtype, _bytes_of(memory), offset, strides)
    array.flags.writeable = writeable
    return array


def _storage(memory: Any, resizable: bool) -> Any:
    import torch

    all_bytes = torch.from_numpy(_bytes_of(memory))
    return (all_bytes.clone() if resizable else all_bytes).untyped_storage()


def _tensor(
    storage: Any, dtype: str, view: tuple[Any, ...], requires_grad: bool, is_parameter: bool
) -> Any:
    import torch

    tensor = torch.empty(0, dtype=getattr(torch, dtype), device="cpu").set_(storage, *view)
    if is_parameter:
        return torch.nn.Parameter(tensor, requires_grad)
    return tensor.requires_grad_(requires_grad)


def _view_of(base: Any, *view: Any) -> Any:
    return base.as_strided(*view)


def _set_attributes(tensor: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(tensor, name, value)


class Reduced:
    """Pickles as the call `function(*arguments)`."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self.call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


class ArrayReducer:
    """Pickles arrays and tensors as views of their memory, which goes out of band.

    Pickle alone would part arrays that share memory, and would drop a tensor's gradient. With
    `compact`, a view is sent without the memory between its elements, and as a value of its own.
    """

    def __init__(self, compact: bool) -> None:
        self._compact = compact
        self._storages: dict[int, Reduced] = {}
        self.owners: list[Any] = []
        """They keep the memory alive."""

    def reduce(self, value: Any) -> Any:
        if (
            type(value) is np.ndarray
            and value.size
            and value.itemsize
            and not value.dtype.hasobject
        ):
            return self._reduce_array(value)
        if is_plain_tensor(value):
            return self.reduce_tensor(value, self._compact)
        if is_tensor(value) and value.is_leaf and value.grad is not None:
            reduced = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
            return *reduced[:2], {"grad": value.grad}, None, None, _set_attributes
        return NotImplemented

    def _reduce_array(self, array: "np.ndarray[Any, Any]") -> tuple[Any, ...]:
        if self._compact and not array.flags.forc:
            array = array.copy()
        self.owners.append(array)
        reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
        offset = -sum(reach for reach in reaches if reach < 0)
        size = sum(map(abs, reaches)) + array.itemsize
        memory = _native.memory_at(array.__array_interface__["data"][0] - offset, size)
        dtype = array.dtype.str if array.dtype.kind in "biufc" else array.dtype
        writeable = self._compact or array.flags.writeable
        return _array, (
            pickle.PickleBuffer(memory),
            dtype,
            array.shape,
            array.strides,
            offset,
            writeable,
        )

    def reduce_tensor(self, tensor: Any, compact: bool) -> tuple[Any, ...]:
        if not compact and tensor._base is not None and tensor.grad_fn and tensor._base.is_leaf:
            # Gradients must still reach the parameter that it is a view of.
            return _view_of, (
                tensor._base,
                tuple(tensor.shape),
                tensor.stride(),
                tensor.storage_offset(),
            )
        is_parameter = type(tensor).__name__ == "Parameter"
        attributes = dict(vars(tensor))
        if compact:
            data = tensor.detach().contiguous()
            storage = Reduced(_storage, pickle.PickleBuffer(_memory_of(data)), False)
            view = 0, tuple(data.shape), data.stride()
            requires_grad = is_parameter and tensor.requires_grad
        else:
            data = tensor.untyped_storage()
            memory = pickle.PickleBuffer(_native.memory_at(data.data_ptr(), data.nbytes()))
            storage = Reduced(_storage, memory, data.resizable())
            # A storage that NumPy shares is not resizable, and is restored by its address alone.
            if data.nbytes() and data.resizable():
                storage = self._storages.setdefault(data.data_ptr(), storage)
            view = tensor.storage_offset(), tuple(tensor.shape), tensor.stride()
            requires_grad = tensor.requires_grad
            if tensor.is_leaf and tensor.grad is not None:
                attributes["grad"] = tensor.grad
        self.owners.append(data)
        dtype = str(tensor.dtype).removeprefix("torch.")
        call = _tensor, (storage, dtype, view, requires_grad, is_parameter)
        return (*call, attributes, None, None, _set_attributes) if attributes else call
