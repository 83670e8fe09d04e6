// Compiled, never run: what the types of control flow, built-ins and datasets must allow and refuse.
import * as tj from 'treejit';

const { enumerate, len, next, range, zip } = tj.builtins;
const x = tj.ones([3]);

tj.cond(
  true,
  () => 1,
  () => 2,
) satisfies number;
tj.cond(
  x.any(),
  () => ({ y: x }),
  () => ({ y: 0 }),
).y satisfies tj.Tensor;
tj.cond(
  x.any(),
  () => ({ y: x }),
  // @ts-expect-error The sides differ.
  () => ({ z: x }),
);

tj.whileLoop(
  (n) => n < 3,
  (n) => n + 1,
  0,
) satisfies number;
tj.whileLoop(
  ({ n }) => n.less(3),
  ({ n, y }) => ({ n: n.add(1), y }),
  { n: 0, y: x },
).n satisfies tj.Tensor;

tj.scan((sum, k) => [sum + k, `${k}`], 0, [1, 2]) satisfies [number, string[]];
tj.scan((sum, { a }) => [sum.add(a), { a }], 0, { a: x }) satisfies [tj.Tensor, { a: tj.Tensor }];
tj.scan(([a, b]) => [[b, a], null], [x, x] as const, null, { length: 2 })[0][1] satisfies tj.Tensor;

tj.forLoop(range(3), (sum, k) => sum + k, 0) satisfies number;
tj.forLoop(range(3), (sum, k) => sum.add(k.square()), x) satisfies tj.Tensor;
tj.forLoop(range(len(x)), (sum, k) => sum.add(k), 0, {
  while: (sum) => sum.less(1),
}) satisfies tj.Tensor;
tj.forLoop(['a'], (text, letter) => text + letter, '') satisfies string;
tj.forLoop({ a: x }, (sum, { a }) => sum.add(a), 0) satisfies tj.Tensor;
tj.forLoop(
  enumerate(zip(x, x)),
  (sum, [k, [a, b]]) => sum.add(k.mul(a).mul(b)),
  0,
) satisfies tj.Tensor;

const data = tj.data
  .fromSlices({ a: x, b: [1, 2, 3] })
  .shuffle(3)
  .batch(2);
data.elementSpec.b satisfies tj.Spec;
next(data.map(({ a, b }) => ({ c: a.add(b) })).iterator(), { c: 0 }).c satisfies tj.Tensor;
tj.jit((source: typeof data) => tj.forLoop(source, (sum, { a }) => sum.add(a.sum()), 0))(
  data,
) satisfies tj.Tensor;
for (const [first] of tj.data.fromIterable([], [tj.spec([])] as const)) first.item();

const stream = tj.data.fromAsyncIterable(async function* () {}, { a: tj.spec([]) }).batch(2);
for await (const { a } of stream) a.item();
// @ts-expect-error It has to be awaited.
stream.iterator();

tj.whileLoop(
  ([a]) => a.less(3),
  ([a, b]) => [b, a],
  [x, x] as [tj.Tensor, tj.Tensor],
)[1].item();
