// Copies, fills and bounds, which take other code for long runs and for one bound on all lanes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const dtypes = ['uint8', 'int16', 'float32', 'float64'];
// Around the length at which the engine takes over, for each width of element.
const lengths = [1, 255, 256, 511, 513, 1023, 1025, 2047, 2049];

const grid = (rows, columns, element) =>
  Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => element(i, j)));
const numbered = (i, j) => 1 + ((7 * i + j) % 101);

/** Leaves other values in the memory that the next result gets. */
function soil(shape, dtype) {
  tj.full(shape, 111, dtype).dispose();
}

test('rows of any length are joined, cut and cleared', () => {
  for (const dtype of dtypes) {
    const f = tj.jit((x) => tj.concat([x, tj.zerosLike(x), x.get(':', '1:')], 1));
    for (const length of lengths) {
      const rows = grid(3, length, numbered);
      const x = tj.tensor(rows, { dtype });
      soil([3, 3 * length - 1], dtype);
      const expected = rows.map((row) => [...row, ...row.map(() => 0), ...row.slice(1)]);
      assert.deepEqual(f(x).toArray(), expected, `${dtype} ${length}`);
    }
  }
});

test('padding writes every border, for exact and for symbolic sizes', () => {
  const cases = [
    [1, 2, 2, 1],
    [0, 3, 0, 0],
    [0, 0, 600, 1],
    [2, 0, 0, 5],
  ];
  for (const [top, bottom, left, right] of cases) {
    for (const fill of [0, 9]) {
      const f = tj.jit((x) =>
        x.add(1).pad(
          [
            [top, bottom],
            [left, right],
          ],
          fill,
        ),
      );
      for (const [rows, columns] of [
        [120, 550],
        [3, 2],
        [1, 700],
        [0, 4],
        [5, 0],
      ]) {
        const x = tj.tensor(grid(rows, columns, numbered).flat(), { shape: [rows, columns] });
        const shape = [top + rows + bottom, left + columns + right];
        const expected = grid(...shape, (i, j) => {
          const isInside = i >= top && i < top + rows && j >= left && j < left + columns;
          return isInside ? numbered(i - top, j - left) + 1 : fill;
        });
        soil(shape, 'float32');
        assert.deepEqual(f(x).data(), Float32Array.from(expected.flat()), shape.join());
      }
    }
  }
});

test('a bound for all elements treats NaN and the zeros as Math.max and Math.min do', () => {
  const values = [NaN, -Infinity, -2.5, -1, -0, 0, 1, 2.5, Infinity];
  for (const dtype of ['float32', 'float64']) {
    const x = tj.tensor(values, { dtype });
    for (const [op, oracle] of [
      [tj.maximum, Math.max],
      [tj.minimum, Math.min],
    ]) {
      for (const bound of values) {
        const expected = values.map((value) => oracle(value, bound));
        const held = tj.scalar(bound, dtype);
        for (const found of [op(x, held), op(held, x), tj.jit((y) => op(y, bound))(x)]) {
          assert.deepEqual(found.toArray(), expected, `${op.name} ${bound}`);
        }
      }
    }
  }
});
