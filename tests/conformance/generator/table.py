"""The conformance table: every op has at least one row. See `row` for the columns."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import scipy.special
from jax import lax
from rows import N, bools, complexes, fixed, floats, integers, positives, row

inf, nan = np.inf, np.nan
x, y, z, w = floats(N, 4), floats(N, 4, seed=1), complexes(N, 2), complexes(N, 2, seed=1)
cube, unit, positive = floats(N, 2, 3), floats(N, 4, low=-1, high=1), positives(N, 4)
i, j, p, q = integers(N, 4), integers(N, 4, seed=1), bools(N, 4), bools(N, 4, seed=1)
octets, words = (
    integers(N, 4, low=0, high=256, dtype="uint8"),
    integers(N, 4, low=0, high=2**32, dtype="uint32"),
)
longs = integers(N, 4, low=-(2**62), high=2**62, dtype="int64")
specials = fixed([0.0, -0.0, 1, -1, 0.5, -2.5, inf, -inf, nan])
column = specials[:, None]
ties = fixed([[1, 3, 3, 0], [2, 2, 2, 2], [0, -1, 0, -1]])
with_nan = fixed([[1, nan, 3, nan], [-0.0, 0.0, -inf, inf]])

# Elementwise, of one operand.
for (
    op
) in "exp expm1 sin cos tan atan sinh cosh tanh asinh abs neg positive square reciprocal".split():
    row(op, x)
    row(op, z)
for op in "log log1p log2 log10 sqrt".split():
    row(op, positive)
    row(op, z)
for op, operand in [("asin", unit), ("acos", unit), ("atanh", unit)]:
    row(op, operand)
    row(op, z)
row("sign", x)
row("acosh", floats(N, 4, low=1, high=5))
# For complex numbers JAX takes sign to be constant, and gives the slope of acosh the wrong sign in
# the left half plane. So it differentiates their definitions here.
row("sign", z, numpy=lambda xp, a: np.sign(a) if xp is np else a / abs(a))
row(
    "acosh",
    z,
    numpy=lambda xp, a: np.acosh(a) if xp is np else xp.log(a + xp.sqrt(a + 1) * xp.sqrt(a - 1)),
)
for op in "sqrt log asin acos acosh atanh".split():
    row(
        op,
        fixed(
            [complex(-4, 0.0), complex(-4, -0.0), complex(4, 0.0), complex(4, -0.0)], "complex128"
        ),
        smooth=False,
    )
for op in "floor ceil trunc round".split():
    row(op, x)
    row(op, i)
    row(op, specials, exact=True)
row("round", z)
for op in "exp expm1 log log1p sqrt sin tanh abs neg reciprocal isnan isinf isfinite".split():
    row(op, specials, exact=True)
for op in "isnan isinf isfinite".split():
    row(op, i)
    row(op, fixed([1, complex(inf, 0), complex(0, nan)], "complex128"))
for op in "abs neg sign square".split():
    row(op, i)
    row(op, octets)
row("sign", specials, smooth=False)
row("signbit", specials[:-1])
row("signbit", i)
row("exp", i)
row("sqrt", integers(N, 4, low=0, dtype="int64"))
row("abs", fixed([0.0, -0.0, 2]))
row("abs", fixed([3e200 + 4e200j, 3e-200 + 4e-200j], "complex128"), exact=True)
for op, name, operand in [
    ("erf", "erf", x),
    ("erfc", "erfc", x),
    ("erfinv", "erfinv", unit),
    ("lgamma", "gammaln", positive),
    ("digamma", "digamma", positive),
]:
    row(
        op,
        operand,
        numpy=lambda xp, a, name=name: getattr(
            scipy.special if xp is np else jax.scipy.special, name
        )(a),
    )
row("lgamma", fixed([-0.25, -2.75, 40.5]), jax=jax.scipy.special.gammaln)
for op in "real imag conj angle".split():
    row(op, z)
    row(op, x)
row("complex", x, y, jax=lax.complex)
row("stopGradient", x, jax=lax.stop_gradient)

# Elementwise, of several.
for op in "add sub mul div".split():
    row(op, x, y)
    row(op, z, w)
    row(op, z, floats(N, 1))
    row(op, floats(2), z)
    row(op, i, integers(4, low=1))
    row(op, 0.1, x)
    row(op, column, specials, exact=True)
for op in "add sub mul".split():
    row(op, octets, 200)
    row(op, words, i)
    row(op, longs, longs)
row("add", p, q)
row("mul", p, q)
row("add", p, 2)
row("add", i, 0.5)
row("add", i, floats(N, 4, dtype="float32"))
row("add", complexes(N, 4, dtype="complex64"), x)
row("mul", x, N)
row("mul", fixed([nan, 1]), 0, exact=True)
row("div", x, 4)
row("div", octets, 255)
row(
    "div",
    fixed([1e300 + 1e300j, 1e-300 + 2e-300j], "complex128"),
    fixed([2e300 + 1e300j, 3e-300 + 4e-300j], "complex128"),
    exact=True,
)
for op in "maximum minimum atan2 hypot logaddexp copysign floorDivide remainder".split():
    row(op, x, y)
for op in "atan2 hypot logaddexp floorDivide remainder nextafter".split():
    row(op, column, specials, exact=True)
row("copysign", column, specials[:-1], exact=True)
row("floorDivide", fixed([1.0]), 0.1, exact=True)
row("logaddexp", fixed([1.0, -700, 800]), fixed([1.0, -700, 799]))
for op in "floorDivide remainder".split():
    row(op, i, j, jax=lambda a, b, op=op: getattr(np, op.replace("D", "_d"))(a, b))
    row(op, words, 7)
    row(op, fixed([-(2**31), 5, -5], "int32"), fixed([-1, 0, 0], "int32"))
for op in "maximum minimum".split():
    row(op, ties, ties[::-1])
    row(op, p, q)
    row(op, i, 0)
    row(op, specials, 0.25, smooth=False)
row("pow", positive, y)
row("pow", z, w)
row("pow", z, -3)
row("pow", 2, x)
row("pow", i, 3)
row("pow", integers(N, 4, low=-3, high=4), integers(4, low=0))
row("pow", fixed([0.0, 0, 2]), fixed([3.0, 4, 0]))
row("pow", column, specials, exact=True)
for exponent in [0, 1, 2, 3, 5, 7, -1, -2, 0.5, 1.5]:
    row("pow", positives(N), exponent)
    row("pow", specials, exponent, numpy=lambda xp, a, b: xp.float_power(a, b), exact=True)
row("clip", x, -1, 0.5)
row("clip", x, None, y)
row("clip", i, 0, None)
row("where", p, x, floats(4, seed=1))
row("where", bools(N, 1), z, 0.5)
row("polyval", floats(4), x, guarded=True)
row("polyval", [0.1, -2, 3], z, numpy=lambda xp, c, a: xp.polyval(xp.asarray(c), a))
for op in "equal notEqual less lessEqual greater greaterEqual".split():
    row(op, column, specials)
    row(op, p, q)
    row(op, words, i)
row("equal", z, z)
row("notEqual", z, w)
row("less", i, 0.5)
for op in "bitwiseAnd bitwiseOr bitwiseXor".split():
    row(op, i, j)
    row(op, p, q)
for operand in [i, p, octets]:
    row("bitwiseInvert", operand)
for op in "bitwiseLeftShift bitwiseRightShift".split():
    row(op, i, fixed([0, 3, 31, 40], "int32"))
    row(op, octets, fixed([0, 3, 8, 33], "uint8"))
    row(op, longs, 35)
for op in "logicalAnd logicalOr logicalXor".split():
    row(op, p, i)
row("logicalNot", i)

# Conversions.
for (
    dtype
) in "bool uint8 int32 uint32 int64 float32 complex64 complex128 int8 int16 uint16 uint64".split():
    row("astype", floats(N, 4, low=0, high=128), dtype, smooth=dtype == "complex128")
    row("astype", longs, dtype)
for dtype in "uint8 int8 int32 uint32".split():
    row("astype", fixed([nan, inf, -inf, 300.7, -300.7, 3e9]), dtype, jax=jnp.astype)
row("astype", z, "complex64", smooth=False)
row("astype", z, "bool")
edges = [
    0.0,
    -0.0,
    1 + 2**-11,
    1 + 3 * 2**-11,
    1 + 2**-8,
    0.1,
    -65504,
    65519,
    65520,
    6e-5,
    2**-24,
    2**-25,
    1e-7,
    3e38,
    inf,
    nan,
]
for dtype in [np.float16, ml_dtypes.bfloat16]:
    name = np.dtype(dtype).name
    with np.errstate(over="ignore"):
        row("astype", fixed(edges, "float32"), name, exact=True)
        row("astype", fixed(edges, dtype), "float64", exact=True)
    row("astype", i, name)
    row("astype", fixed([2.75, -7], dtype), "int32")
row("astype", fixed(edges + [1 + 2**-11 + 2**-40, 1e300]), "float16", exact=True)
for dtype in "int8 int16 uint16 uint64".split():
    row("astype", fixed([-100, 0, 100], "int32").astype(dtype), "float64", exact=True)

# Constructors.
for op in "zeros ones empty".split():
    row(op, [N, 2])
row("ones", [N], "int64")
row("ones", [2], "complex64")
row("zeros", [], "bool")
row("full", [N, 2], 0.1, "float64")
row("full", [2], 0.1, "float16")
row("full", [N], True)
row("full", [N, 2], floats())
for op in "zerosLike onesLike emptyLike".split():
    row(op, x)
row("fullLike", i, 7)
row("arange", N)
row("arange", 7, -3, -4)
row("arange", 0.5, 2, 0.25)
row("arange", 250, 0, -100, "uint8")
row("arange", 3, 1)
row("linspace", -1, 2, N, {"dtype": "float64"})
row("linspace", 0, 1, 4, {"endpoint": False})
row("eye", N)
row("eye", N, 4, {"k": 1, "dtype": "int32"})
row("tril", x)
row("triu", cube, 1)
row("meshgrid", [floats(N), floats(2, seed=1)], numpy=lambda xp, vectors: xp.meshgrid(*vectors))
row(
    "meshgrid",
    [floats(N), floats(2)],
    {"indexing": "ij"},
    numpy=lambda xp, vectors, options: xp.meshgrid(*vectors, **options),
)

# Manipulation.
row("reshape", x, [-1])
row("reshape", x, [N, 2, 1, 2])
row("reshape", cube, [-1, 2])
row("reshape", z, [2, -1])
row("broadcastTo", floats(N, 1), [2, N, 3])
row("broadcastArrays", floats(N, 1), floats(2))
row("transpose", cube)
row("transpose", cube, [1, -1, 0])
row("permuteDims", z, [1, 0])
row("matrixTranspose", cube)
row("moveaxis", cube, [0, 1], [-1, 0])
row("expandDims", x, [0, -1])
row("squeeze", floats(N, 1, 2), 1)
row("squeeze", floats(N, 1, 2), guarded=True)
row("flip", x)
row("flip", z, 1)
row("roll", x, [1, -5], [0, 1])
row("roll", x, 3)
row("repeat", x, 2, 0)
row("repeat", floats(2), N)
row("tile", floats(N, 2), [2, 1, 2])
row("unstack", x, 1, numpy=lambda xp, a, axis: xp.unstack(a, axis=axis))
row("concat", [x, floats(2, 4, seed=1), x], numpy=lambda xp, parts: xp.concat(parts))
row("concat", [z, i], -1, numpy=lambda xp, parts, axis: xp.concat(parts, axis=axis))
row("stack", [x, y], 1)
row("pad", x, [[1, 0], [0, 2]])
row(
    "pad",
    floats(N, 2),
    1,
    floats(seed=2),
    numpy=lambda xp, a, widths, value: xp.pad(a, widths, constant_values=value),
)


# Indexing.
def index(xp, a, *items):
    def parse(item):
        if not isinstance(item, str):
            return item
        return (
            ...
            if item == "..."
            else slice(*(int(part) if part else None for part in item.split(":")))
        )

    return a[tuple(map(parse, items))]


def sliced(xp, a, starts, stops, steps=(None, None)):
    return a[tuple(map(slice, starts, stops, steps))]


picks, pair = integers(N, low=-2, high=2), fixed([[1], [-1]], "int32")
for items in [
    (":", 0),
    ("::2", "::-1"),
    ("...", -1),
    (None, ":", None, "1:"),
    ("::-2", "-1:0:-1"),
    (":", "5:"),
    (":", picks),
    (":", pair, fixed([0, 2], "int32")),
]:
    row("get", cube, *items, numpy=index)
row("get", floats(2, 3, 2), picks, ":", -1, numpy=index)
row("get", x, "1:-1", "-9:9", numpy=index, guarded=True)
row("get", z, -1, numpy=index, guarded=True)
row("slice", x, [0, 1], [None, -1], numpy=sliced)
row("slice", x, [1, 3], [5, 0], [1, -2], numpy=sliced, guarded=True)
row("take", x, fixed([[3, 0], [-1, 3]], "int32"), 1)
row("take", z, fixed([0, -1, 0], "int64"), 0, guarded=True)
row("take", floats(2, 2), picks)
row(
    "take",
    floats(4),
    fixed([-9, 4, 2**40], "int64"),
    0,
    jax=lambda a, at, axis: a[jnp.clip(at, -4, 3)],
)
row("takeAlongAxis", x, integers(N, 2, low=-4, high=4), 1)
row(
    "scatterAdd",
    floats(3, 2),
    integers(N, low=-3, high=3),
    floats(N, 2, seed=1),
    jax=lambda a, at, add: a.at[at].add(add),
)
row(
    "scatterAdd",
    z,
    fixed([1, 1, 2, -3, -1], "int32"),
    0.5,
    1,
    jax=lambda a, at, add, axis: a.at[:, at].add(add, mode="drop"),
)
row("scatterAdd", integers(4), i, 1, jax=lambda a, at, add: a.at[at].add(add, mode="drop"))
row("diagonal", cube)
row("diagonal", x, guarded=True)
row("trace", cube)

# Reductions, running totals, searching and sorting.
for op in "sum prod mean var std".split():
    row(op, x)
    row(op, cube, [0, -1], {"keepDims": True})
    row(op, z, 1)
    row(op, i, 1)
row("sum", p, 0)
row("sum", octets, dtype="uint32")
row("sum", i, 0, {"dtype": "float64"})
row("prod", z, 0)
row("prod", fixed([[2.0, 0, 3], [0, 0, 5], [1, 2, 3]]), 1)
row("var", x, 1, {"correction": 1})
row("vectorNorm", x, 1, numpy=lambda xp, a, axis: xp.linalg.vector_norm(a, axis=axis))
row("vectorNorm", z, 1, numpy=lambda xp, a, axis: xp.linalg.vector_norm(a, axis=axis))
for op in "max min argmax argmin".split():
    row(op, x, guarded=True)
    row(op, cube, 1, {"keepDims": True})
    row(op, ties, 1)
    row(op, with_nan, 1, smooth=False)
    row(op, octets, -1)
    row(op, p, 1)
for op in "any all countNonzero".split():
    row(op, p, 0)
    row(op, i)
for op in "cumulativeSum cumulativeProd".split():

    def running(xp, a, axis, options=None, name=op.replace("eS", "e_s").replace("eP", "e_p")):
        return getattr(xp, name)(a, axis=axis, include_initial=options is not None)

    row(op, x, 0, numpy=running)
    row(op, z, 0, numpy=running)
    row(op, i, 1, {"includeInitial": True}, numpy=running)
    row(op, fixed([2.0, 3, 0, 5, 0, 7]), 0, numpy=running)
row("diff", x, -1, {"n": 2}, numpy=lambda xp, a, axis, options: xp.diff(a, axis=axis, **options))
row("diff", p, 0, numpy=lambda xp, a, axis: xp.diff(a, axis=axis), guarded=True)
for op in "sort argsort".split():
    row(op, x, 0, {"stable": True})
    row(op, octets, -1, {"stable": True})
    row(op, with_nan, -1, {"stable": True}, exact=True)
row(
    "argsort",
    ties,
    1,
    {"descending": True},
    jax=lambda a, axis, options: jnp.argsort(a, axis, **options),
)
row(
    "sort",
    ties,
    1,
    {"descending": True},
    jax=lambda a, axis, options: jnp.take_along_axis(a, jnp.argsort(a, axis, **options), axis),
)
for side in ["left", "right"]:
    row("searchsorted", fixed([-1, 0, 0, 0.5, 1, inf, nan]), specials, {"side": side})
row("searchsorted", fixed([-1.0, 0, 1, 1.5]), x)
row("searchsorted", fixed([]), x)

# Linear algebra.
for left, right in [
    ((N, 5), (5, 3)),
    ((N, 2), (2, 3)),
    ((N, 5), (5,)),
    ((5,), (5, 2)),
    ((N,), (N,)),
    ((N, 5), (5, 1)),
    ((N, 2, 5), (5, 2)),
    ((N, 2, 5), (N, 5, 2)),
    ((2, 5), (N, 5, 2)),
    ((5,), (N, 5, 2)),
    ((2, N), (N, 2)),
]:
    row("matmul", floats(*left), floats(*right, seed=1))
row("matmul", complexes(N, 5), complexes(5, 2, seed=1))
row("matmul", floats(N, 5), complexes(5, 2, seed=1))
row("matmul", i, integers(4, 2))
row("tensordot", cube, floats(2, 3, 2, seed=1))
row("tensordot", cube, floats(3, 2, seed=1), [[2, 1], [0, 1]])
row("vecdot", z, w)
row("outer", floats(N), floats(2, seed=1))
row("cross", floats(N, 3), floats(3, seed=1))
for text, *shapes in [
    ("ij,jk->ik", (N, 5), (5, 2)),
    ("ba,bc", (N, 2), (N, 3)),
    ("...ij,...j->...i", (N, 2, 3), (3,)),
    ("iji->j", (2, N, 2)),
    ("i,j,ij->", (N,), (2,), (N, 2)),
    ("nij,njk,nk->ni", (N, 2, 2), (1, 2, 5), (N, 5)),
]:
    row("einsum", text, *(floats(*shape, seed=seed) for seed, shape in enumerate(shapes)))
definite = fixed([[[4, 1, -1], [1, 3, 0.5], [-1, 0.5, 2]], [[2, 0, 1], [0, 1, 0], [1, 0, 5]]])
general = fixed([[0, 2, 1], [3, 1, -1], [1, 0.5, 2]])
row("cholesky", definite)
row("cholesky", np.zeros((0, 2, 2)))
row("solve", general, floats(3))
row("solve", general, floats(N, 3, 2))
row("solve", general + 1j * general.T, complexes(3, 2))
row("inv", general)
row("inv", definite)
row("inv", np.zeros((0, 0)))

# Neural networks.
for op in "relu sigmoid silu softplus elu gelu".split():
    row(f"nn.{op}", x, jax=getattr(jax.nn, op))
    row(f"nn.{op}", fixed([-1000.0, -30, 30, 1000]), jax=getattr(jax.nn, op))
row("nn.relu", fixed([0.0, 1]), jax=jax.nn.relu)
row("nn.elu", fixed([-1000.0, -1, 0, 2, 1000]), 0.5, jax=jax.nn.elu)
row("nn.relu", specials, jax=jax.nn.relu, smooth=False)
row("nn.gelu", x, {"approximate": False}, jax=lambda a, options: jax.nn.gelu(a, **options))
extremes = fixed([[1000, 999, -inf], [-inf, -inf, -inf], [0, nan, 1]])
for op, function in [
    ("softmax", jax.nn.softmax),
    ("logSoftmax", jax.nn.log_softmax),
    ("logsumexp", jax.nn.logsumexp),
]:
    row(f"nn.{op}", x, -1, jax=function)
    row(f"nn.{op}", cube, [0, 2], jax=lambda a, axes, function=function: function(a, tuple(axes)))
    row(f"nn.{op}", extremes, 1, jax=function, smooth=False)
row(
    "nn.layerNorm",
    x,
    floats(4, seed=1),
    floats(4, seed=2),
    jax=lambda a, scale, bias: jax.nn.standardize(a, epsilon=1e-5) * scale + bias,
)
row("nn.oneHot", integers(N, low=-1, high=5), 4, jax=jax.nn.one_hot)


def each(value, rank):
    return tuple(value) if isinstance(value, list) else (value,) * rank


def padding_of(options, rank, default):
    padding = options.get("padding", default)
    return padding if isinstance(padding, str) else [each(item, 2) for item in each(padding, rank)]


def conv(a, filters, options):
    rank = a.ndim - 2
    layout = "N" + "HWD"[:rank] + "C"
    return lax.conv_general_dilated(
        a,
        filters,
        each(options.get("stride", 1), rank),
        padding_of(options, rank, "SAME"),
        None,
        each(options.get("dilation", 1), rank),
        (layout, "HWD"[:rank] + "IO", layout),
    )


def pool(a, window, options, initial=-inf, combine=lax.max):
    rank = a.ndim - 2
    padding = padding_of(options, rank, "VALID")
    return lax.reduce_window(
        a,
        initial,
        combine,
        (1, *each(window, rank), 1),
        (1, *each(options.get("stride", window), rank), 1),
        padding if isinstance(padding, str) else [(0, 0), *padding, (0, 0)],
    )


def average(a, window, options):
    return pool(a, window, options, 0.0, lax.add) / np.prod(each(window, a.ndim - 2))


image = floats(N, 3, 4, 1)
row("nn.conv", floats(N, 6, 2), floats(3, 2, 2, seed=1), {"stride": 2, "padding": "SAME"}, jax=conv)
row("nn.conv", floats(N, 4, 2), floats(2, 2, 3, seed=1), {"stride": 2}, jax=conv)
row("nn.conv", image, floats(2, 3, 1, 2, seed=1), {}, jax=conv)
row(
    "nn.conv",
    image,
    floats(2, 2, 1, 1, seed=1),
    {"dilation": [2, 1], "stride": [1, 3], "padding": [[1, 0], 1]},
    jax=conv,
)
row("nn.conv", floats(N, 2, 2, 3, 1), floats(2, 2, 2, 1, 2, seed=1), {"padding": "VALID"}, jax=conv)
for op, function in [("maxPool", pool), ("avgPool", average)]:
    row(f"nn.{op}", image, 2, {}, jax=function)
    row(f"nn.{op}", image, [2, 3], {"stride": [1, 2], "padding": "SAME"}, jax=function)
    row(f"nn.{op}", floats(N, 5, 2), 2, {"padding": 1}, jax=function)

# Random numbers.
key = fixed([2654435769, 42], "uint32")
for seed in [0, 2**40 + 7, -5]:
    row("random.key", seed, jax=jax.random.PRNGKey)
row("random.key", fixed(9, "int32"), jax=jax.random.PRNGKey)
row("random.split", key, 3, jax=lambda k, count: list(jax.random.split(k, count)))
row("random.foldIn", key, 1000, jax=jax.random.fold_in)
row("random.bits", key, [N, 3], jax=lambda k, shape: jax.random.bits(k, shape, "uint32"))
for dtype in ["float32", "float64"]:
    row(
        "random.uniform",
        key,
        [N, 3],
        {"dtype": dtype},
        jax=lambda k, shape, options: jax.random.uniform(k, shape, **options),
    )
    row(
        "random.normal",
        key,
        [N, 3],
        {"dtype": dtype},
        jax=lambda k, shape, options: jax.random.normal(k, shape, **options),
    )
row(
    "random.uniform",
    key,
    [],
    {"min": -2, "max": 5},
    jax=lambda k, shape, options: jax.random.uniform(k, shape, "float32", -2, 5),
)
