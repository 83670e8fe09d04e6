// A tree taken apart in the order in which a function sees it, and described to the core. This is
// the cold counterpart of walk.ts.
import { Stream } from '../control/stream.js';
import { LeafKind } from '../core/enums.generated.js';
import { StructureError, TraceError, ValueError } from '../errors.js';
import { encodeStructure, spellPath, type Skeleton, type Step } from '../nest/encode.js';
import { Budget, classify, maxTracedNodes, type LeafTest } from '../nest/limits.js';
import { kindOf, NodeKind, open, rebuild } from '../nest/node.js';
import { spellLeaf, spellStatic } from '../nest/spelling.js';
import { Spec } from '../spec/spec.js';
import { Dim } from '../tensor/dim.js';
import { defaultFloat, dtypeOfArray, isTypedArray } from '../tensor/dtype.js';
import { Tensor } from '../tensor/tensor.js';
import { Weakness } from '../tensor/type.js';
import { Opaque } from './opaque.js';
import { Variable } from './variable.js';
import { hasStrayKeys, WholeNumber } from './walk.js';
import type { Request } from './wire.js';

const weaknessTexts = {
  [Weakness.None]: '',
  [Weakness.Integer]: 'integer',
  [Weakness.Float]: 'float',
};

/** For a leaf that is neither traced nor known to stay the same. */
export function unregistered(leaf: object, path: string): Error {
  if (leaf instanceof Promise) {
    return TraceError.at(path, 'a promise cannot be traced. Await outside the jitted function.');
  }
  const name: string = Object.getPrototypeOf(leaf)?.constructor?.name || 'a class';
  return ValueError.at(
    path,
    `got an instance of ${name}, which could change without jit seeing it. Make it a ` +
      `container with tj.nest.register(${name}, { flatten, unflatten }), or wrap it in ` +
      'tj.opaque(x) to have it compared by identity.',
  );
}

/** Passes on what a callback gave, unless it is async. */
export function unpromised<Result>(result: Result): Result {
  if (!(result instanceof Promise)) return result;
  // The function goes on after its trace has ended, and nobody else can handle its failure.
  result.catch(() => {});
  throw unregistered(result, 'result');
}

export class Outline {
  readonly skeleton: Skeleton;
  /** Depth first, with keys in insertion order. */
  readonly leaves: unknown[] = [];

  /** `root` names the tree in errors. */
  constructor(
    tree: unknown,
    readonly root: string,
    isLeaf?: LeafTest,
  ) {
    const budget = new Budget(tree, root, isLeaf, maxTracedNodes);
    const steps: Step[] = [];
    const takeApart = (value: unknown, depth: number): Skeleton => {
      const kind = classify(value, isLeaf);
      if (kind === NodeKind.Leaf) {
        this.leaves.push(value);
        return null;
      }
      const branch = budget.open(value, kind, depth);
      if (hasStrayKeys(value as object, kind)) {
        throw StructureError.at(
          spellPath(root, steps),
          'a symbol key, or a property of an array or a Map, is no part of a structure and ' +
            'would be lost. Move it to a string key of an object.',
        );
      }
      const { children } = branch;
      for (let index = 0; index < children.length; index++) {
        steps.push([branch, index]);
        children[index] = takeApart(children[index], depth + 1);
        steps.pop();
      }
      return branch as Skeleton;
    };
    this.skeleton = takeApart(tree, 0);
  }

  /** New containers around other leaves. */
  fill(leaves: readonly unknown[]): unknown {
    let next = 0;
    const build = (node: Skeleton): unknown =>
      node === null ? leaves[next++] : rebuild(node, node.children.map(build));
    return build(this.skeleton);
  }

  pathOf(leaf: number): string {
    const steps: Step[] = [];
    const find = (node: Skeleton): boolean =>
      node === null
        ? leaf-- === 0
        : node.children.some((child, position) => {
            steps.push([node, position]);
            return find(child) || !steps.pop();
          });
    find(this.skeleton);
    return spellPath(this.root, steps);
  }

  /** Writes a Signature. `noteOn` gives whatever else about a Variable a trace depends on. */
  write(request: Request, noteOn?: (variable: Variable, leaf: number) => string): Request {
    request.dtype(defaultFloat).list(encodeStructure(this, 'insertion'));
    this.leaves.forEach((leaf, index) => {
      if (leaf instanceof Tensor) {
        request.add(LeafKind.Tensor).text(weaknessTexts[leaf.type.weakness]).type(leaf.type);
      } else if (leaf instanceof Variable) {
        request
          .add(LeafKind.Variable)
          .text(noteOn?.(leaf, index) ?? '')
          .type(leaf.type);
      } else if (leaf instanceof Spec) {
        request.add(LeafKind.Tensor).text('').spec(leaf.dtype, leaf.shape);
      } else if (isTypedArray(leaf)) {
        request.add(LeafKind.Tensor).text('').spec(dtypeOfArray(leaf), [leaf.length]);
      } else if (leaf instanceof Dim) {
        request
          .add(LeafKind.Size)
          .text(leaf instanceof WholeNumber ? 'number' : '')
          .add(leaf.word);
      } else if (leaf instanceof Stream) {
        request.add(LeafKind.Static).text(leaf.key);
      } else {
        request.add(LeafKind.Static).text(spellLeaf(leaf instanceof Opaque ? leaf.value : leaf));
      }
    });
    return request;
  }

  /** Takes note of a tree now. The function that it gives names a place that has changed since. */
  static watch(tree: unknown, root: string, isLeaf: LeafTest): () => string | undefined {
    const before = new Outline(tree, root, isLeaf);
    const staticData: string[] = [];
    const note = (node: Skeleton): void => {
      if (node?.registration) staticData.push(spellStatic(node.data));
      node?.children.forEach(note);
    };
    note(before.skeleton);
    return () => {
      const steps: Step[] = [];
      let [leaf, datum] = [0, 0];
      const isIntact = (node: Skeleton, value: unknown): boolean => {
        if (node === null) return Object.is(before.leaves[leaf++], value);
        if (kindOf(value) !== node.kind) return false;
        const { keys, children, data } = open(value, node.kind);
        return (
          children.length === node.children.length &&
          (keys ?? []).every((key, position) => Object.is(key, node.keys?.[position])) &&
          (!node.registration || staticData[datum++] === spellStatic(data)) &&
          node.children.every((child, position) => {
            steps.push([node, position]);
            return isIntact(child, children[position]) && steps.pop();
          })
        );
      };
      return isIntact(before.skeleton, tree) ? undefined : spellPath(root, steps);
    };
  }
}
