"""Checks of plain arguments, with messages that name them."""

import math
import operator
from collections.abc import Sequence


def whole(name: str, value: int, least: int = 0, most: int = 2**31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; it must be a whole number") from None
    if not least <= number <= most:
        raise ValueError(f"{name} is {number}; it must be from {least} to {most}")
    return number


def real(name: str, value: float, least: float = 0, most: float = 1e6) -> float:
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}; it must be from {least:g} to {most:g}")
    return float(value)


def tolerance(value: float) -> float:
    if not (math.isfinite(value) and 0 < value < 1):
        raise ValueError(f"tolerance is {value}; it must be above 0 and below 1")
    return float(value)


def four(name: str, values: Sequence[int], least: int, most: Sequence[int] = (16384,) * 4) -> tuple[int, ...]:
    if len(values) != 4:
        raise ValueError(f"{name} is {values!r}; it must be four numbers (x, y, z, t)")
    return tuple(
        whole(f"{axis} of {name}", n, least, limit) for axis, n, limit in zip("xyzt", values, most, strict=True)
    )


def choice(name: str, value: str, offered: Sequence[str]) -> int:
    if value not in offered:
        raise ValueError(f"{name} is {value!r}; choose one of {', '.join(offered)}")
    return offered.index(value)
