// Compiled, never run. `same` takes `true` only where two types are identical.
import * as tj from 'treejit';

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<Expected>(): <Actual>(value: Actual, proof: Same<Actual, Expected>) => void;

interface Params {
  layers: { w: tj.Tensor; b: tj.Tensor }[];
  name: string;
}
type Gradient = { layers: { w: tj.Tensor; b: tj.Tensor }[]; name: string };
declare const params: Params;
const x = tj.ones([2, 3]);

function loss(p: Params, input: tj.Tensor, rate = 1): tj.Tensor {
  const output = p.layers.reduce((h, { w, b }) => h.matmul(w).add(b).tanh(), input);
  return tj.nn.softmax(output).sum([0, 1], { keepDims: false }).mul(rate).div(input.dim(0));
}

const jitted = tj.jit(loss, { dynamic: 'batch' });
export const asOriginal: typeof loss = jitted;
same<tj.Tensor>()(jitted(params, x, 2), true);
same<tj.Tensor>()(jitted(params, new Float32Array(3)), true);
same<Parameters<typeof loss>>()([] as unknown as Parameters<typeof jitted>, true);
same<number>()(jitted.stats().traces, true);
same<tj.Spec>()(jitted.concrete(params, tj.spec([null, 3])).outputSpecs, true);
same<{ a: tj.Tensor }>()(tj.jit(<Tree>(tree: Tree) => tree)({ a: x }), true);

same<Gradient>()(tj.grad(loss)(params, x), true);
same<Gradient>()(tj.jit(tj.grad(jitted))(params, x), true);
same<[tj.Tensor, Gradient]>()(tj.grad(loss, { argnums: [1, 0] })(params, x), true);
same<[tj.Tensor, tj.Tensor]>()(tj.valueAndGrad(loss, { argnums: 1 })(params, x), true);
const withAux = (t: tj.Tensor): [tj.Tensor, string] => [t.sum(), 'aux'];
same<[tj.Tensor, string]>()(tj.grad(withAux, { hasAux: true })(x), true);
same<{ w: tj.Tensor }>()(tj.grad(() => x.sum(), { wrt: { w: tj.variable(x) } })(), true);
same<{ a: { a: tj.Tensor } }>()(tj.hessian((p: { a: tj.Tensor }) => p.a.sum())({ a: x }), true);
same<[tj.Tensor]>()(tj.vjp((t: tj.Tensor) => t.sin(), x)[1](x), true);
same<tj.Tensor>()(tj.jvp((t: tj.Tensor) => t.sin(), [x], [x])[1], true);
same<tj.Tensor>()(tj.vmap(loss, [null, 0])(params, x), true);

same<{ x: tj.Spec; name: string }>()(tj.specOf({ x, name: 'a' }), true);
same<{ x: number[] }>()(
  tj.nest.map((leaf) => leaf.rank, { x: [x] }),
  true,
);
same<number>()(x.sum().item() + 1, true);
same<Float32Array>()(x.data<Float32Array>(), true);

same<[tj.Tensor, tj.Tensor]>()(tj.random.split(x), true);
same<[tj.Tensor, tj.Tensor, tj.Tensor]>()(tj.random.split(x, 3), true);
same<tj.Tensor[]>()(tj.random.split(x, 100), true);
same<tj.Tensor[]>()(tj.random.split(x, x.size), true);
