"""Works out table.py with NumPy and JAX, and writes tests/fixtures/conformance.json.

Run it with `node tools/generate-conformance.js`. Values are NumPy's where it has the function;
dtypes and derivatives are JAX's.
"""

import json
import math
import warnings
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_disable_most_optimizations", True)
warnings.simplefilter("ignore")
np.seterr(all="ignore")

import table  # Fills ROWS, once JAX is set up.
from rows import ROWS, Drawn, N

SIZES = [3, 1, 0]
NARROWER = {"int64": "int32", "float64": "float32"}


def substitute(item, tensor, size):
    """The arguments with `tensor(item)` for each tensor, and `size` for N."""
    if isinstance(item, (Drawn, np.ndarray)):
        return tensor(item)
    if isinstance(item, (list, tuple)):
        return [substitute(child, tensor, size) for child in item]
    return size if isinstance(item, str) and item == N else item


def number(value, digits):
    if isinstance(value, int):
        return int(value) if abs(value) <= 2**53 else str(value)
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    rounded = float(f"{value:.{digits}g}")
    return (
        int(rounded)
        if rounded.is_integer() and 0 < abs(rounded) < 1e15 or str(rounded) == "0.0"
        else rounded
    )


def encode(array, digits):
    """[dtype, shape, elements], with the parts of complex elements in turn."""
    flat = np.asarray(array).ravel()
    if flat.dtype.kind == "c":
        flat = np.stack([flat.real, flat.imag], -1).ravel()
    values = flat.tolist() if flat.dtype.kind in "biu" else flat.astype("float64").tolist()
    return [array.dtype.name, list(array.shape), [number(value, digits) for value in values]]


def results_of(row, xp, tensors, n):
    remaining = iter(tensors)
    args = substitute(row["args"], lambda _: next(remaining), n)
    if xp is np:
        # NumPy takes lists of axes only as tuples.
        args = [tuple(item) if isinstance(item, list) else item for item in args]
    results = row["reference"](xp, *args)
    return list(results) if isinstance(results, (list, tuple)) else [results]


def dtype_of(row, dtype, tensors):
    """JAX's dtype, but 64 bits wide only if an operand is, or if the arguments ask for it."""
    operands = {tensor.dtype.name for tensor in tensors}
    last = row["args"][-1]
    asked = last.get("dtype") if isinstance(last, dict) else last if isinstance(last, str) else None
    sources = {"int64"} if dtype == "int64" else {"int64", "float64", "complex128"}
    is_wide = asked == dtype or operands & sources or {"int32", "uint32"} <= operands
    return row["dtype"] or (dtype if is_wide else NARROWER.get(dtype, dtype))


def weights(like, phase):
    """Fixed numbers that the tests work out too."""
    angles = np.arange(like.size).reshape(like.shape) + phase
    return np.cos(angles) + 1j * np.sin(angles) if like.dtype.kind == "c" else np.cos(angles)


def derivatives(row, tensors):
    """The gradient of a loss by each inexact operand, and the gradient of a sum of those."""
    varied = [index for index, tensor in enumerate(tensors) if tensor.dtype.kind in "fc"]

    def loss(values):
        operands = [
            values[varied.index(index)] if index in varied else tensor
            for index, tensor in enumerate(tensors)
        ]
        results = results_of(row, jnp, operands, SIZES[0])
        return sum(
            jnp.sum(jnp.real(result * (result + 1) * weights(result, 1))) for result in results
        )

    def slope(values):
        return sum(jnp.sum(jnp.real(each * weights(each, 2))) for each in jax.grad(loss)(values))

    both = jax.jit(lambda values: (jax.grad(loss)(values), jax.grad(slope)(values)))
    return both([tensors[index] for index in varied])


def work_out(row, pool):
    drawn = []
    args = substitute(
        row["args"], lambda item: drawn.append(item) or {"tensor": len(drawn) - 1}, {"size": True}
    )
    varies = '"size"' in json.dumps(args) or any(
        isinstance(item, Drawn) and N in item.shape for item in drawn
    )
    case = {"op": row["op"], "args": args, "runs": []} | {
        flag: True for flag in ["guarded", "exact"] if row[flag]
    }
    for n in SIZES if varies else SIZES[:1]:
        tensors = [item.at(n) if isinstance(item, Drawn) else item for item in drawn]
        inputs = [pool.setdefault(json.dumps(encode(tensor, 17)), len(pool)) for tensor in tensors]
        if n == SIZES[0]:
            types = (
                jax.eval_shape(lambda *given: results_of(row, jnp, given, n), *tensors)
                if row["has_numpy"]
                else results_of(row, jnp, map(jnp.asarray, tensors), n)
            )
            dtypes = [dtype_of(row, each.dtype.name, tensors) for each in types]
        try:
            results = (
                results_of(row, np, tensors, n)
                if row["has_numpy"]
                else results_of(row, jnp, map(jnp.asarray, tensors), n)
            )
        except (ValueError, IndexError):
            if n != 0:
                raise
            case["runs"].append({"n": n, "inputs": inputs})
            continue
        digits = [
            17 if row["exact"] else 12 if dtype in ("float64", "complex128") else 9
            for dtype in dtypes
        ]
        outputs = [
            encode(np.asarray(each).astype(dtype), count)
            for each, dtype, count in zip(results, dtypes, digits)
        ]
        case["runs"].append({"n": n, "inputs": inputs, "outputs": outputs})
        is_double = lambda names: any(name in ("float64", "complex128") for name in names)
        operands = [tensor.dtype.name for tensor in tensors]
        if (
            n == SIZES[0]
            and row["smooth"]
            and is_double(dtypes)
            and is_double(operands)
            and not {"float32", "complex64"} & set(operands)
        ):
            first, second = derivatives(row, tensors)
            case["first"] = [encode(each, 11)[2] for each in first]
            case["second"] = [encode(each, 9)[2] for each in second]
    return case


def main():
    pool, cases = {}, []
    for row in ROWS:
        try:
            cases.append(json.dumps(work_out(row, pool), separators=(",", ":")))
        except Exception as error:
            error.add_note(f"in the row {row['op']} {row['args']}")
            raise
    tensors = ",\n".join(text.replace(" ", "") for text in pool)
    rows = ",\n".join(cases)
    source = f"NumPy {np.__version__} and JAX {jax.__version__}"
    path = Path(__file__).parents[2] / "fixtures" / "conformance.json"
    path.write_text(f'{{"source":"{source}",\n"tensors":[\n{tensors}],\n"cases":[\n{rows}]}}\n')
    print(f"Wrote {len(cases)} cases to {path}")


main()
