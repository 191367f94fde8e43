"""The tool's equations in plain NumPy, with sums in the same order, so that bits can be compared."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

BOUNDARIES: dict[str, Any] = {"clamp": "edge", "periodic": "wrap", "zero": "constant"}


def noise(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    return np.random.default_rng(1).uniform(-1, 1, shape).astype(dtype)


def same_bits(a: Array, b: Array) -> bool:
    return (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())


def laplacian(u: Array, boundary: str) -> Array:
    padded = np.pad(u, 1, BOUNDARIES[boundary])
    inner = (slice(1, -1),) * u.ndim
    neighbours = [np.roll(padded, by, axis)[inner] for axis in range(u.ndim) for by in (1, -1)]
    total: Array = sum(neighbours[1:], neighbours[0]) - u.dtype.type(2 * u.ndim) * u
    return total


def heat(u: Array, steps: int, alpha: float = 0.2, boundary: str = "clamp") -> Array:
    for _ in range(steps):
        u = u + u.dtype.type(alpha) * laplacian(u, boundary)
    return u


def wave(u: Array, steps: int, alpha: float = 0.2, boundary: str = "clamp") -> Array:
    change = np.zeros_like(u)
    for step in range(steps):
        change = change + u.dtype.type(alpha if step else alpha / 2) * laplacian(u, boundary)
        u = u + change
    return u


def life(board: Array, steps: int, boundary: str = "clamp") -> Array:
    for _ in range(steps):
        padded = np.pad(board, 1, BOUNDARIES[boundary])
        around = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).sum((2, 3)) - board
        board = ((around == 3) | ((around == 2) & (board == 1))).astype(np.uint8)
    return board


def jacobi(start: Array, steps: int) -> Array:
    """`start` counts the border, whose values are replaced."""
    u = start.copy()
    rows = len(u)
    u[:, 0] = u[:, -1] = [math.sin(2 * math.pi * iy / (rows - 1)) for iy in range(rows)]
    for step in range(steps + 1):
        if step > 0:
            u[1:-1, 1:-1] = 0.25 * (u[1:-1, 2:] + u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1])
        u[0, 1:-1], u[-1, 1:-1] = u[-2, 1:-1], u[1, 1:-1]
    return u
