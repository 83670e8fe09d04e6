"""Derives the constants of src/math. It needs mpmath, and the build does not run it.

    python tools/math/coefficients.py > src/math/coefficients.h && npm run format
"""

from mpmath import (
    asin, atan, atanh, cos, cot, coth, digamma, erf, erfc, erfinv, exp, expm1, findroot, floor,
    frexp, ldexp, log, log10, loggamma, mp, mpf, nint, nstr, pi, sin, sinh, sqrt, workprec,
)
from remez import minimax

mp.prec = 300
PRECISIONS = (24, 53)


def rounded(value, precision):
    with workprec(precision):
        return +value


def emit(name, comment, columns):
    print(f"\n// {comment}")
    for suffix, precision, column in zip(("32", "64"), PRECISIONS, columns):
        numbers = ", ".join(repr(float(rounded(mpf(value), precision))) for value in column)
        print(f"inline constexpr std::array<double, {len(column)}> {name}{suffix}{{{numbers}}};")
    print(f"inline constexpr Table {name}{{{name}32, {name}64}};")


def fit(name, comment, target, weight, ranges, counts):
    """`ranges` and `counts` are for float32 and float64. A count of 0 leaves that width out."""
    if not isinstance(ranges, list):
        ranges = [ranges, ranges]
    fits = [
        minimax(target, weight, *span, count) if count else ([], None)
        for span, count in zip(ranges, counts)
    ]
    errors = " and ".join(nstr(error, 2, min_fixed=0) for _, error in fits if error)
    emit(name, f"{comment} Error {errors}.", [coefficients for coefficients, _ in fits])


def fit_odd(name, function, limit, counts):
    """function(x) = x + x^3 P(x^2) up to `limit`, by relative error."""
    fit(name, f"{name} x = x + x^3 P(x^2).",
        lambda z: (function(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / function(sqrt(z)), (0, limit**2), counts)


def fit_even(name, formula, function, limit, counts):
    """function(x) = 1 + x^2 P(x^2) up to `limit`, by relative error."""
    fit(name, f"{formula} = 1 + x^2 P(x^2).", lambda z: (function(sqrt(z)) - 1) / z,
        lambda z: z / function(sqrt(z)), (0, limit**2), counts)


def fit_relative(name, comment, function, ranges, counts):
    fit(name, comment, function, lambda x: 1 / function(x), ranges, counts)


def parts(name, value, widths):
    """Parts of the given widths, then the rest. All are positive, so x - 0 * part keeps -0."""
    columns = []
    for column_widths in widths:
        rest, column = value, []
        for width in column_widths:
            mantissa, exponent = frexp(rest)
            column.append(ldexp(floor(ldexp(mantissa, width)), exponent - width))
            rest -= column[-1]
        columns.append([*column, rest])
    emit(name, f"Parts whose sum is {nstr(value, 8)}.", columns)


def turn_digits(bits, count):
    with workprec(1500):
        rest, digits = 1 / (2 * pi), [0, 0]
        while len(digits) < count:
            digits.append(nint(ldexp(rest, bits)))
            rest = ldexp(rest, bits) - digits[-1]
        return digits


def exponentials():
    half = log(2) / 2 * 1.001
    parts("ln2Parts", log(2), ([16], [42]))
    fit("exp", "e^x = 1 + x P(x).", lambda x: expm1(x) / x, lambda x: x / exp(x),
        (-half, half), (5, 0))
    fit("preciseExp", "e^x = 1 + x + x^2 P(x).", lambda x: (expm1(x) - x) / x**2,
        lambda x: x**2 / exp(x), (-half, half), (5, 10))
    fit_even("bernoulli", "x / (e^x - 1) + x / 2", lambda x: x / 2 * coth(x / 2), half, (2, 5))
    fit("tanh", "x / (e^2x - 1) = 1/2 - x / 2 + x^2 P(x^2).",
        lambda z: (sqrt(z) * coth(sqrt(z)) - 1) / (2 * z), lambda z: 2 * z,
        (0, (half / 2) ** 2), (2, 5))
    fit_odd("sinh", sinh, 1.5, (4, 8))


def logarithms():
    limit = (sqrt(2) - 1) / (sqrt(2) + 1) * 1.0001
    parts("log10Of2Parts", log10(2), ([16], [42]))
    parts("twoThirdsParts", mpf(2) / 3, ([12], [26]))
    fit("log", "2 atanh(x / 2) = x + x^3 P(x^2).",
        lambda z: (2 * atanh(sqrt(z) / 2) / sqrt(z) - 1) / z, lambda z: z,
        (0, (2 * limit) ** 2), (3, 7))
    fit("preciseLog", "3 atanh(x) / x = 3 + x^2 + x^4 P(x^2).",
        lambda z: (3 * atanh(sqrt(z)) / sqrt(z) - 3 - z) / z**2, lambda z: z**2 / 3,
        (0, limit**2), (3, 7))


def trigonometry():
    limit = pi / 4 * 1.003
    parts("halfPiParts", pi / 2, ([12] * 3, [29] * 3))
    parts("twoPiParts", 2 * pi, ([12], [26]))
    emit("turnDigits", "1 / 2pi in signed digits of 12 and 26 bits, after two zeros.",
         [turn_digits(12, 18), turn_digits(26, 47)])
    fit_odd("sin", sin, limit, (3, 6))
    fit_even("cos", "cos x", cos, limit, (3, 7))
    fit_even("cot", "x cot x", lambda x: x * cot(x), limit, (4, 9))
    fit_odd("asin", asin, 0.5, (5, 12))
    fit_odd("atan", atan, 1, (8, 20))


def error_functions():
    fit("erfSmall", "erf x = x + x P(x^2).", lambda z: erf(sqrt(z)) / sqrt(z) - 1,
        lambda z: sqrt(z) / erf(sqrt(z)), (0, 1), (7, 12))
    large = [
        minimax(lambda t, c=centre: log(erfc(t + c)) + (t + c) ** 2,
                lambda t, c=centre: erfc(t + c), 1 - centre, end - centre, count)
        for centre, end, count in ((1.5, 4, 6), (2.5, 6, 16))
    ]
    errors = " and ".join(nstr(error, 2, min_fixed=0) for _, error in large)
    emit("erfLarge", f"log(erfc x) + x^2 = P(x - 1.5) and P(x - 2.5). Error {errors}.",
         [coefficients for coefficients, _ in large])

    def scaled_erfc(t):
        x = 2 * (1 + t) / (1 - t)
        return (1 + 2 * x) * exp(x * x) * erfc(x) - 1

    fit("erfc", "(1 + 2x) e^(x^2) erfc x = 1 + P((x - 2) / (x + 2)).", scaled_erfc, lambda t: 1,
        [(-0.6, 0.675), (-0.6, 0.865)], (10, 23))

    def ratio(w):
        x = sqrt(-expm1(-w))
        return erfinv(x) / x

    fit_relative("erfinvCentre", "erfinv(x) / x = P(w - 2.5), w = -log(1 - x^2).",
                 lambda t: ratio(t + 2.5), (-2.5, 3.75), (11, 24))
    fit_relative("erfinvTail", "The same as P(sqrt w - 3.25).", lambda t: ratio((t + 3.25) ** 2),
                 (-0.76, 0.76), (9, 20))
    fit_relative("erfinvFar", "The same as P(sqrt w - 5).", lambda t: ratio((t + 5) ** 2),
                 (-1.01, 1.01), (0, 19))


def gammas():
    fit_relative("lgammaAtOne", "lgamma(1 + x) = x P(x).", lambda x: loggamma(1 + x) / x,
                 (-0.5, 0.5), (13, 29))
    fit_relative("lgammaAtTwo", "lgamma(2 + x) = x P(x).", lambda x: loggamma(2 + x) / x,
                 (-0.5, 0.5), (8, 18))

    def stirling(z):
        x = 1 / sqrt(z)
        return x * (loggamma(x) - (x - 0.5) * log(x) + x - log(2 * pi) / 2)

    fit("stirling", "What Stirling's formula lacks, as P(1 / x^2) / x.", stirling,
        lambda z: sqrt(z) / 8, (0, 1 / mpf(64)), (2, 5))
    zero = findroot(digamma, 1.46)
    parts("digammaZeroParts", zero - 1, ([24], [53]))
    fit_relative("digamma", "digamma x = (x - its zero) P(x - 1.5).",
                 lambda t: digamma(t + 1.5) / (t + 1.5 - zero), (-0.5, 0.5), (10, 22))
    fit("digammaSeries", "log x - 1 / 2x - digamma x = P(1 / x^2) / x^2.",
        lambda z: (-log(z) / 2 - sqrt(z) / 2 - digamma(1 / sqrt(z))) / z, lambda z: z / 2,
        (0, 1 / mpf(64)), (2, 6))


print("""// Written by tools/math/coefficients.py; do not edit. Errors are those of the exact
// polynomials, for float32 and float64, relative to the function that they serve.
#pragma once

#include <array>

#include "math/table.h"

// NOLINTBEGIN(modernize-use-std-numbers)
namespace treejit::math::tables {""")
exponentials()
logarithms()
trigonometry()
error_functions()
gammas()
print("\n}  // namespace treejit::math::tables\n// NOLINTEND(modernize-use-std-numbers)")
