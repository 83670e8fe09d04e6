// How to rebuild a trace's results around the tensors of one call.
import type { Skeleton } from '../nest/encode.js';
import { map } from '../nest/map.js';
import { NodeKind, rebuild, type Branch } from '../nest/node.js';
import type { Tensor } from '../tensor/tensor.js';
import type { Variable } from './variable.js';

/** What a call's results are made of, besides tensors. */
export interface CallFacts {
  readonly variables: readonly Variable[] | null;
  readonly resultSizes: readonly number[];
}

/** The position of a tensor among the call's, or what makes any other leaf. */
export type LeafTemplate = number | ((facts: CallFacts) => unknown);

interface BranchTemplate extends Branch<Template> {
  /** For a plain object: one with its keys, which is faster to copy than to build. */
  readonly model: Record<string, unknown> | null;
}

export type Template = LeafTemplate | BranchTemplate;

/** A class's static data may be a container, which its owner or a caller may change later. */
const copyOf = (data: unknown) => (typeof data === 'object' ? map((leaf) => leaf, data) : data);

export function templateOf(skeleton: Skeleton, leaves: readonly LeafTemplate[]): Template {
  let next = 0;
  const convert = (node: Skeleton): Template => {
    if (node === null) return leaves[next++]!;
    const { kind, keys, registration } = node;
    const data = copyOf(node.data);
    const model =
      kind === NodeKind.Object ? Object.fromEntries(keys!.map((key) => [key, null])) : null;
    return { kind, keys, registration, data, children: node.children.map(convert), model };
  };
  return convert(skeleton);
}

export function build(template: Template, tensors: readonly Tensor[], facts: CallFacts): unknown {
  if (typeof template === 'number') return tensors[template];
  if (typeof template === 'function') return template(facts);
  const { children, keys, model } = template;
  if (model !== null) {
    const object = { ...model };
    for (let index = 0; index < children.length; index++) {
      object[keys![index] as string] = build(children[index]!, tensors, facts);
    }
    return object;
  }
  const values = new Array<unknown>(children.length);
  for (let index = 0; index < children.length; index++) {
    values[index] = build(children[index]!, tensors, facts);
  }
  const { data } = template;
  return rebuild(data === undefined ? template : { ...template, data: copyOf(data) }, values);
}
