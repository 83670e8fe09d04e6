"""What the table is written in: rows, and the tensors that are their arguments."""

import re
from dataclasses import dataclass

import numpy as np

# The size that varies between runs of a row. As an argument, it reaches treejit as a Dim.
N = "N"
ROWS = []


@dataclass(frozen=True)
class Drawn:
    """A tensor of seeded values. Floats are distinct multiples of a power of two."""

    dtype: str
    shape: tuple
    low: float
    high: float
    seed: int

    def at(self, n):
        shape = tuple(n if size == N else size for size in self.shape)
        random = np.random.default_rng(self.seed)
        if self.dtype == "bool":
            return random.random(shape) < 0.5
        if "int" in self.dtype:
            return random.integers(self.low, self.high, shape).astype(self.dtype)

        def part():
            steps = random.choice(512, shape, replace=False) + 0.5
            return self.low + (self.high - self.low) * steps / 512

        values = part() + 1j * part() if "complex" in self.dtype else part()
        return np.asarray(values).astype(self.dtype)


def drawer(dtype, low, high):
    return lambda *shape, low=low, high=high, seed=0, dtype=dtype: Drawn(
        dtype, shape, low, high, seed
    )


floats = drawer("float64", -2, 2)
positives = drawer("float64", 0.25, 4.25)
complexes = drawer("complex128", -2, 2)
integers = drawer("int32", -9, 10)
bools = drawer("bool", 0, 1)


def fixed(values, dtype="float64"):
    return np.array(values, dtype)


def snake(name):
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)


RENAMED = {
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "neg": "negative",
    "keepDims": "keepdims",
    "cumulativeSum": "cumulative_sum",
    "empty": "zeros",
    "emptyLike": "zeros_like",
    "vectorNorm": "linalg.vector_norm",
    "cholesky": "linalg.cholesky",
    "solve": "linalg.solve",
    "inv": "linalg.inv",
    "diagonal": "linalg.diagonal",
    "trace": "linalg.trace",
}


def namesake(op):
    """The function of the same name in NumPy or jax.numpy."""

    def reference(xp, *args):
        function = xp
        for name in RENAMED.get(op, snake(op)).split("."):
            function = getattr(function, name)
        if args and isinstance(args[-1], dict):
            return function(
                *args[:-1], **{RENAMED.get(k, snake(k)): v for k, v in args[-1].items()}
            )
        return function(*args)

    return reference


def row(op, *args, numpy=None, jax=None, dtype=None, guarded=False, smooth=True, exact=False):
    """Adds the case op(...args).

    numpy: the reference, as a function of `xp` (NumPy or jax.numpy) and the arguments.
    jax: a reference that only JAX has, as a function of the arguments.
    dtype: the result's, where treejit documents another than JAX's.
    guarded: whether the op has to tell the sizes apart, so that one trace cannot serve them all.
    smooth: whether to check derivatives.
    exact: whether the signs of zeros count, and float32 inputs would give other results.
    """
    reference = (lambda xp, *given: jax(*given)) if jax else numpy or namesake(op)
    ROWS.append(
        dict(
            op=op,
            args=args,
            reference=reference,
            has_numpy=jax is None,
            dtype=dtype,
            guarded=guarded,
            smooth=smooth and not exact,
            exact=exact,
        )
    )
