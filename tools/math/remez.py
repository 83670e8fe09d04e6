"""Weighted minimax polynomials, by the exchange algorithm on a grid."""

from itertools import groupby

from mpmath import cos, lu_solve, matrix, mpf, pi, polyval

GRID_SIZE = 600


def minimax(target, weight, low, high, count):
    """The `count` coefficients, lowest first, that minimise max |weight * (P - target)|, and that
    maximum. The grid leaves out the ends and the middle, where a target may be 0 / 0."""
    low, high = mpf(low), mpf(high)
    grid = [
        (low + high) / 2 - (high - low) / 2 * cos(pi * (index + 0.5) / GRID_SIZE)
        for index in range(GRID_SIZE)
    ]
    values = [target(x) for x in grid]
    weights = [abs(weight(x)) for x in grid]
    points = [round((index + 0.5) * GRID_SIZE / (count + 1)) for index in range(count + 1)]
    while True:
        rows = [
            [grid[point] ** power for power in range(count)] + [(-1) ** row / weights[point]]
            for row, point in enumerate(points)
        ]
        *coefficients, level = lu_solve(matrix(rows), matrix([values[point] for point in points]))
        errors = [
            scale * (polyval(coefficients[::-1], x) - value)
            for x, value, scale in zip(grid, values, weights)
        ]
        worst = max(map(abs, errors))
        if worst < abs(level) * 1.001:
            return coefficients, worst
        points = alternating_peaks(errors, count + 1)


def alternating_peaks(errors, count):
    """The highest point of each run of one sign, less the lower ends if there are too many."""
    runs = groupby(range(len(errors)), key=lambda index: errors[index] > 0)
    peaks = [max(run, key=lambda index: abs(errors[index])) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks
