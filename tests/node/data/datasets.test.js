import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { dtypes, int32, plain } from '../control/support.js';

const { fromAsyncIterable, fromIterable, fromSlices } = tj.data;
const { range } = tj.builtins;
const integer = tj.spec([], 'int32');
const specs = (dataset) => tj.nest.map(String, dataset.elementSpec);

test('fromSlices takes tensors, typed arrays and arrays, and copies them', () => {
  const ids = Int32Array.of(7, 8, 9);
  const x = tj.tensor([
    [1, 2],
    [3, 4],
    [5, 6],
  ]);
  const data = fromSlices({ x, more: [ids, [true, false, true]] });
  ids.fill(0);
  x.dispose();
  assert.deepEqual(specs(data), { x: 'float32[2]', more: ['int32[]', 'bool[]'] });
  assert.deepEqual(plain([...data][1]), { x: [3, 4], more: [8, false] });
  assert.deepEqual(data.batch(2).elementSpec.x.shape, [null, 2]);
  assert.deepEqual(data.batch(2, { dropRemainder: true }).elementSpec.x.shape, [2, 2]);
  assert.throws(() => fromSlices({ a: [1], b: [1, 2] }), { name: 'ShapeError', path: 'tree.b' });
  assert.throws(() => fromSlices({ a: 'text' }), { path: 'tree.a' });
  assert.throws(() => tj.jit((x) => void fromSlices(x))(ids), /cannot hold a traced tensor/);
});

test('stages compose alike over slices and over iterables', () => {
  for (const data of [fromSlices(tj.arange(7)), fromIterable(range(7), integer)]) {
    assert.deepEqual(plain([...data.batch(3)]), [[0, 1, 2], [3, 4, 5], [6]]);
    assert.deepEqual(plain([...data.take(5).batch(2, { dropRemainder: true }).batch(2)]), [
      [
        [0, 1],
        [2, 3],
      ],
    ]);
    const squares = data
      .filter((x) => x.greater(4))
      .batch(9)
      .map((x) => ({ x: x.square(), n: 1 }));
    assert.deepEqual(specs(squares), { x: 'int32[?]', n: 'float32[]' });
    assert.deepEqual(plain([...squares]), [{ x: [25, 36], n: 1 }]);
    assert.deepEqual([...data.take(0).batch(2)], []);
    assert.throws(() => data.batch(0), tj.ValueError);
    assert.throws(() => [...data.batch(3).batch(3)], /int32\[3\] in one element, but int32\[1\]/);
  }
});

test('map may read its elements, and then needs a spec to be traced', () => {
  const data = fromSlices(int32([1, 2]));
  const twice = (x) => 2 * x.item();
  assert.deepEqual(plain(Array.from(data.map(twice))), [2, 4]);
  assert.throws(() => data.map(twice).elementSpec, /second argument/);
  assert.deepEqual(dtypes(Array.from(data.map(twice, integer))), ['int32', 'int32']);
});

test('shuffle permutes evenly, anew in each pass, and repeats for a seed', () => {
  const orders = (data) => [0, 1].map(() => [...data.batch(99)][0].toArray());
  const data = fromSlices(tj.arange(20));
  const [first, second] = orders(data.shuffle(20, { seed: 1 }));
  assert.notDeepEqual(first, second);
  assert.deepEqual(
    first.toSorted((a, b) => a - b),
    [...range(20)],
  );
  assert.deepEqual(orders(fromIterable(range(20), integer).shuffle(20, 1)), [first, second]);
  assert.ok(orders(data.shuffle(3))[0].every((value, place) => value < place + 3));

  const counts = new Map();
  const three = data.take(3).shuffle(3, 0);
  for (let pass = 0; pass < 600; pass++) {
    for (const order of orders(three).map(String)) counts.set(order, 1 + (counts.get(order) ?? 0));
  }
  assert.equal([...counts.values()].filter((count) => Math.abs(count - 200) < 50).length, 6);

  const head = () => tj.builtins.next(data.shuffle(20, 1).iterator());
  const jitted = tj.jit(head);
  assert.deepEqual(plain([head(), jitted(), jitted()]), [first[0], first[0], first[0]]);
});

test('an element off its spec is refused by path, and the next one still comes', () => {
  const spec = { id: integer, xy: [tj.spec(['n']), tj.spec(['n'])] };
  const good = { id: 1, xy: [[1], Float32Array.of(2)] };
  const faults = [
    [{ ...good, id: 1.5 }, 'DTypeError', 'element.id'],
    [{ ...good, id: tj.scalar(1) }, 'DTypeError', 'element.id'],
    [{ ...good, id: [1] }, 'ShapeError', 'element.id'],
    [{ ...good, id: 'one' }, 'ValueError', 'element.id'],
    [{ ...good, xy: [[1], [1, 2]] }, 'ShapeError', 'element.xy[1]'],
    [{ id: 1 }, 'StructureError', 'element.xy'],
  ];
  for (const [bad, name, path] of faults) {
    const iterator = fromIterable([bad, good], spec).iterator();
    assert.throws(() => iterator.next(), { name, path });
    assert.deepEqual(plain(iterator.next().value), { id: 1, xy: [[1], [2]] });
  }
  assert.throws(() => fromIterable([], { a: 1 }), { path: 'elementSpec.a' });
});

test('a generator function is read anew and closed; a used-up generator is refused', () => {
  let closed = 0;
  function* count() {
    try {
      yield* range(3);
    } finally {
      closed++;
    }
  }
  const data = fromIterable(count, integer).take(2);
  assert.deepEqual([plain([...data]), plain([...data]), closed], [[0, 1], [0, 1], 2]);
  const once = fromIterable(count(), integer);
  assert.equal([...once].length, 3);
  assert.throws(() => [...once], /used up/);
});

test('an async dataset serves for await, and nothing else', async () => {
  let pulled = 0;
  async function* count() {
    for (;;) yield await Promise.resolve(pulled++);
  }
  const data = fromAsyncIterable(count, integer)
    .take(5)
    .map((x) => x.mul(2))
    .batch(2);
  const batches = [];
  for await (const batch of data) batches.push(batch.toArray());
  assert.deepEqual([batches, pulled, specs(data)], [[[0, 2], [4, 6], [8]], 5, 'int32[?]']);
  const total = (source) => tj.forLoop(source, (s, x) => s.add(x.sum()), 0);
  for (const form of [total, tj.jit(total)]) assert.throws(() => form(data), /for await/);
  assert.throws(() => fromIterable(count(), integer), /fromAsyncIterable/);
});
