// Products with a Jacobian, and stopGradient.
import { requireFunction } from '../checks.js';
import { ValueError } from '../errors.js';
import { inTrace } from '../function/in-trace.js';
import type { AnyFunction } from '../function/jit.js';
import { unpromised } from '../function/outline.js';
import { recorder } from '../function/recorder.js';
import { Variable } from '../function/variable.js';
import { handOver, share, type Tensor } from '../tensor/tensor.js';
import type { WithTensors } from './grad.js';
import { applyStep, encodeOpenGraph, Step } from './steps.js';
import { differentiable, TensorTree, watching } from './watched.js';

/** The same values, as constants to every derivative. */
export function stopGradient<Tree>(tree: Tree): WithTensors<Tree> {
  const values = new TensorTree(tree, 'value');
  const stop = (tensor: Tensor) =>
    tensor.storage === recorder
      ? applyStep(Step.StopGradient, [[tensor]])[0]
      : handOver(share(tensor));
  return values.with(values.tensors.map(stop)) as WithTensors<Tree>;
}

function watchCall(body: AnyFunction, primals: readonly unknown[]) {
  const inputs = differentiable(primals, 'primals');
  const [result, marks] = watching([inputs], ([marked]) =>
    unpromised(body(...(marked as never[]))),
  );
  return { inputs, marks, outputs: new TensorTree(result, 'result') };
}

/** Gives `body(...primals)`, and its change along `tangents`, which is a list like `primals`. */
export function jvp<Body extends AnyFunction>(
  body: Body,
  primals: Readonly<Parameters<Body>>,
  tangents: Readonly<WithTensors<Parameters<Body>, Tensor | number>>,
): [value: ReturnType<Body>, tangent: ReturnType<Body>] {
  requireFunction(body, 'jvp');
  if (!Array.isArray(primals) || !Array.isArray(tangents)) {
    throw new ValueError('jvp takes a list of arguments and a list of tangents: jvp(f, [x], [v]).');
  }
  return inTrace(`jvp(${body.name})`, () => {
    const { inputs, marks, outputs } = watchCall(body, primals);
    const directions = inputs.partnersIn(tangents, 'tangents');
    const changes = applyStep(Step.Pushforward, [outputs.tensors, marks, directions]);
    return [outputs.with(outputs.tensors), outputs.with(changes)] as never;
  });
}

type Pullback<Body extends AnyFunction> = (
  cotangent: WithTensors<ReturnType<Body>, Tensor | number>,
) => WithTensors<Parameters<Body>>;

/**
 * Gives `body(...primals)`, and a function from a cotangent of that to a list with the cotangent of
 * each primal.
 */
export function vjp<Body extends AnyFunction>(
  body: Body,
  ...primals: Parameters<Body>
): [value: ReturnType<Body>, pullback: Pullback<Body>] {
  requireFunction(body, 'vjp');
  const name = `vjp(${body.name})`;
  const isEager = recorder === null;
  return inTrace(name, (recording) => {
    // The pullback could not take them again.
    recording.capturesElements ||= isEager;
    // Each primal gets a handle, and so an input, of its own, apart from any capture of it.
    const given = new TensorTree(primals, 'primals');
    const handles = given.places.map((place, index) =>
      given.outline.leaves[place] instanceof Variable
        ? given.outline.leaves[place]
        : handOver(share(given.tensors[index]!)),
    );
    const { inputs, marks, outputs } = watchCall(body, given.with(handles) as unknown[]);
    const pull = (results: Tensor[], watched: Tensor[], cotangent: unknown) => {
      const cotangents = outputs.partnersIn(cotangent, 'cotangent', results);
      return inputs.with(applyStep(Step.Pullback, [results, cotangents, watched]));
    };
    const value = outputs.with(outputs.tensors);
    if (!isEager)
      return [value, (cotangent: unknown) => pull(outputs.tensors, marks, cotangent)] as never;

    // This trace will have ended by then, so the pullback repeats its graph on the same inputs.
    const graph = encodeOpenGraph(outputs.tensors);
    const captures = recording.captures.map((each) =>
      share(each instanceof Variable ? each.current : each),
    );
    const positionOfNode = new Map(
      recording.captureNodes.map((node, position) => [node, position]),
    );
    const positions = inputs.tensors.map((input) =>
      positionOfNode.get(recording.nodeOf(input, name))!,
    );
    const pullback = (cotangent: unknown) =>
      inTrace(name, () => {
        const operands = applyStep(Step.Watch, [captures]);
        const results = applyStep(Step.Replay, [operands], graph);
        return pull(
          results,
          positions.map((position) => operands[position]!),
          cotangent,
        );
      });
    return [value, pullback] as never;
  });
}
