// vmap: a function of one element, made into a function of a batch.
import { requireFunction, requireOptions } from '../checks.js';
import { ShapeError, TraceError, ValueError } from '../errors.js';
import { inTrace } from '../function/in-trace.js';
import type { AnyFunction } from '../function/jit.js';
import { named } from '../function/named.js';
import { unpromised } from '../function/outline.js';
import type { Recorder } from '../function/recorder.js';
import { Variable } from '../function/variable.js';
import { kindOf, NodeKind } from '../nest/node.js';
import { spellGiven } from '../nest/spelling.js';
import { flattenNamed, leavesAt } from '../nest/structure.js';
import type { Nested } from '../nest/types.js';
import { sameSize } from '../spec/spec.js';
import { share, type Tensor } from '../tensor/tensor.js';
import { applyStep, Step } from './steps.js';
import { TensorTree } from './watched.js';

/** An axis, or null for none, for a whole tree; or the top of the tree, with one for each part. */
export type AxisTree = Nested<number | null>;

export interface VmapOptions {
  /** The axis of each argument to map over; 0 by default. */
  inAxes?: AxisTree;
  /** Where that axis goes in each result; 0 by default. */
  outAxes?: AxisTree;
}

/** The axis of each tensor of a tree. `rankChange` is 1 if the tensors are yet to get it. */
function axesOf(tree: TensorTree, axes: AxisTree, option: string, rankChange: number) {
  const { outline, places, tensors } = tree;
  const [given, prefix] = flattenNamed(axes, option);
  const remedy = `${option} has an axis or null for the whole, or for each part down to any depth.`;
  const numbered = outline.fill(outline.leaves.map((_, index) => index));
  const byLeaf: unknown[] = [];
  leavesAt(prefix, numbered, { isPrefix: true, root: outline.root, remedy }).forEach(
    (part, index) => {
      for (const leaf of flattenNamed(part, outline.root)[0]) byLeaf[leaf as number] = given[index];
    },
  );
  return tensors.map((tensor, index) => {
    const axis = byLeaf[places[index]!] ?? null;
    const rank = tensor.rank + rankChange;
    // A Variable is shared by the whole batch.
    if (axis === null || (rankChange === 0 && outline.leaves[places[index]!] instanceof Variable))
      return null;
    if (typeof axis === 'number' && Number.isInteger(axis) && axis >= -rank && axis < rank)
      return axis;
    throw ShapeError.at(
      tree.pathOf(index),
      `${option} gives axis ${spellGiven(axis)}, which does not fit ` +
        `${tensor.type.toString()}. Use null for a value that the whole batch shares.`,
    );
  });
}

function requireOneLength(args: TensorTree, mapped: number[], axes: number[]) {
  const lengths = mapped.map((index, at) => args.tensors[index]!.dim(axes[at]!));
  const odd = lengths.findIndex((length) => !sameSize(lengths[0]!, length));
  if (odd < 0) return;
  throw ShapeError.at(
    args.pathOf(mapped[odd]!),
    `vmap expected ${lengths[0]!.valueOf()} elements, as in ${args.pathOf(mapped[0]!)}, but axis ` +
      `${axes[odd]} has ${lengths[odd]!.valueOf()}. Use null in inAxes for a value that the whole batch shares.`,
  );
}

/**
 * Applies `body` to each element along an axis, all at once. The axes may come as arguments or as
 * options. Static leaves and Variables are shared by the whole batch.
 */
export function vmap<Body extends AnyFunction>(
  body: Body,
  options?: VmapOptions,
): (...args: Parameters<Body>) => ReturnType<Body>;
export function vmap<Body extends AnyFunction>(
  body: Body,
  inAxes: number | readonly AxisTree[],
  outAxes?: AxisTree,
): (...args: Parameters<Body>) => ReturnType<Body>;
export function vmap(body: AnyFunction, second: unknown = 0, third: AxisTree = 0): AnyFunction {
  requireFunction(body, 'vmap');
  const hasOptions = kindOf(second) === NodeKind.Object;
  if (hasOptions) requireOptions(second, ['inAxes', 'outAxes'], 'vmap');
  const { inAxes = 0, outAxes = third } = (hasOptions ? second : { inAxes: second }) as VmapOptions;
  const name = `vmap(${body.name || 'anonymous'})`;

  const apply = (given: unknown[], recording: Recorder) => {
    const args = new TensorTree(given, 'args');
    const argumentAxes = axesOf(args, inAxes, 'inAxes', 0);
    const mapped = [...argumentAxes.keys()].filter((index) => argumentAxes[index] !== null);
    if (mapped.length === 0) {
      throw new ValueError(`${name} has no tensor to map over. Pass one, with an axis in inAxes.`);
    }
    const axes = mapped.map((index) => argumentAxes[index]!);
    const batches = mapped.map((index) => args.tensors[index]!);
    requireOneLength(args, mapped, axes);
    const elements = applyStep(Step.Elements, [batches], axes);
    const leaves = args.places.map((place) => args.outline.leaves[place]);
    mapped.forEach((index, at) => (leaves[index] = elements[at]));

    const older = new Set(recording.cells.values());
    const writesBefore = recording.writes.length;
    const effectsBefore = recording.effects.length;
    const outputs = new TensorTree(unpromised(body(...(args.with(leaves) as never[]))), 'result');
    if (
      recording.writes.slice(writesBefore).some((cell) => cell.target !== null || older.has(cell))
    ) {
      throw new TraceError(
        `${name} assigns to a Variable, which the whole batch shares. Return the value, and ` +
          'assign outside vmap.',
      );
    }

    const resultAxes = axesOf(outputs, outAxes, 'outAxes', 1);
    const stacked = [...resultAxes.keys()].filter((index) => resultAxes[index] !== null);
    const results: Tensor[] = outputs.tensors.slice();
    // The token of the body's effects is one more result.
    const tokens =
      recording.effects.length > effectsBefore ? [recording.visit(recording.token!)] : [];
    const single = [
      ...stacked.map((index) => results[index]!),
      ...tokens.map(({ value }) => value),
    ];
    const allAxes = [
      ...stacked.map((index) => resultAxes[index]!),
      ...tokens.map(() => 0),
      ...axes,
    ];
    const whole = applyStep(Step.OverBatch, [single, elements, batches], allAxes);
    for (const token of tokens) token.value = share(whole.pop()!.sum());
    whole.forEach((batch, at) => (results[stacked[at]!] = batch));
    return outputs.with(results);
  };
  return named(
    (...args: unknown[]) => inTrace(name, (recording) => apply(args, recording)),
    name,
    body,
  );
}
