"""Arrays of NumPy, CuPy and PyTorch. Each library allocates its results, and the extension fills them by DLPack."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

Array = Any
Shape = tuple[int, ...]


def _is_from(library: str, kind: str, array: Array) -> bool:
    return library in sys.modules and isinstance(array, getattr(sys.modules[library], kind))


def complex_array(array: Array) -> Array:
    """Contiguous and in double precision, on the device where it is. It is a copy only if it has to be."""
    if _is_from("torch", "Tensor", array):
        return array.detach().to(sys.modules["torch"].complex128).resolve_conj().resolve_neg().contiguous()
    if _is_from("cupy", "ndarray", array):
        with array.device:
            return sys.modules["cupy"].ascontiguousarray(array, dtype=np.complex128)
    return np.require(np.asarray(array), np.complex128, ["C", "A"])


def zeros(shape: Shape, like: Array = None) -> Array:
    if _is_from("torch", "Tensor", like):
        return like.new_zeros(shape, dtype=sys.modules["torch"].complex128)
    if _is_from("cupy", "ndarray", like):
        with like.device:
            return sys.modules["cupy"].zeros(shape, np.complex128)
    return np.zeros(shape, np.complex128)


def batch(name: str, array: Array, kinds: Sequence[Shape]) -> tuple[Array, Shape]:
    """The vectors of an array along one first axis, and the first of the kinds that its last axes have."""
    array = complex_array(array)
    for shape in kinds:
        if tuple(array.shape[-len(shape) :]) == shape and 0 not in array.shape:
            return array.reshape((-1, *shape)), shape
    wanted = " or ".join(map(str, kinds))
    raise ValueError(
        f"{name} has the shape {tuple(array.shape)}; its last axes must be {wanted}, and none may be empty"
    )
