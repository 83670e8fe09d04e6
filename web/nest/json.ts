// A tree as JSON: its containers and static leaves, with a name in place of each tensor. Files
// keep it in their metadata. Nodes are listed depth first, so that the JSON itself stays shallow:
//   ["tensor", name], ["value", JSON], ["number", "NaN"], ["bigint", "1"], ["undefined"],
//   [container, arity or keys], or ["class", arity or keys, name] and then the static data.
import { FormatError, ValueError } from '../errors.js';
import { spellPath, type Step } from './encode.js';
import { Budget, maxDepth } from './limits.js';
import { kindOf, NodeKind, rebuild } from './node.js';
import { registrationNamed } from './registry.js';
import { spellLeaf } from './spelling.js';

const version = 1;
// In the order of NodeKind.
const containers = ['', 'array', 'object', 'nullPrototypeObject', 'map', 'class'];

type Node = unknown[];

function staticNode(value: unknown, place: () => string, role: string): Node {
  if (value === undefined) return ['undefined'];
  if (typeof value === 'bigint') return ['bigint', String(value)];
  if (typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0))) {
    return ['number', spellLeaf(value)];
  }
  if (value === null || ['number', 'string', 'boolean'].includes(typeof value)) {
    return ['value', value];
  }
  throw ValueError.at(
    place(),
    `${role}${spellLeaf(value)} cannot be saved. A file holds tensors, numbers, bigints, ` +
      'strings, booleans, null and undefined. Leave it out, or nest.register its class.',
  );
}

/** `store` keeps a leaf and gives its name, or gives undefined for one that is no tensor. */
export function treeToJson(
  tree: unknown,
  store: (leaf: unknown, steps: readonly Step[]) => string | undefined,
  root = 'tree',
): string {
  const nodes: Node[] = [];
  const steps: Step[] = [];
  const budget = new Budget(tree, root);
  const place = () => spellPath(root, steps);

  const describe = (value: unknown, depth: number, isData: boolean): void => {
    const kind = kindOf(value);
    if (kind === NodeKind.Leaf) {
      const name = isData ? undefined : store(value, steps);
      const role = isData ? 'the static data ' : '';
      nodes.push(name === undefined ? staticNode(value, place, role) : ['tensor', name]);
      return;
    }
    const branch = budget.open(value, kind, depth);
    const { keys, children, registration } = branch;
    const keyNodes =
      kind === NodeKind.Map ? keys!.map((key) => staticNode(key, place, 'the key ')) : keys;
    nodes.push([
      containers[kind],
      keyNodes ?? children.length,
      ...(registration ? [registration.name] : []),
    ]);
    if (registration) describe(branch.data, depth + 1, true);
    for (let position = 0; position < children.length; position++) {
      if (!isData) steps.push([branch, position]);
      describe(children[position], depth + 1, isData);
      if (!isData) steps.pop();
    }
  };
  describe(tree, 0, false);
  return JSON.stringify({ version, nodes });
}

export function refuseTree(fault = 'is damaged'): never {
  throw new FormatError(`The file's record of its tree ${fault}.`);
}

function staticValue(node: unknown): unknown {
  const [tag, value] = Array.isArray(node) ? (node as Node) : refuseTree();
  if (tag === 'undefined') return undefined;
  if (tag === 'value' && kindOf(value) === NodeKind.Leaf) return value;
  if (tag === 'number' && typeof value === 'string') return Number(value);
  if (tag === 'bigint' && typeof value === 'string' && /^-?\d+$/.test(value)) return BigInt(value);
  return refuseTree();
}

function nodesOf(text: string): unknown[] {
  let json: { version?: unknown; nodes?: unknown } | null;
  try {
    json = JSON.parse(text) as typeof json;
  } catch {
    refuseTree();
  }
  if (typeof json?.version === 'number' && json.version !== version) {
    refuseTree(`has version ${json.version}, and this treejit reads ${version}`);
  }
  return Array.isArray(json?.nodes) ? json.nodes : refuseTree();
}

function keysOf(kind: NodeKind, listed: unknown): unknown[] | null {
  if (typeof listed === 'number' && (kind === NodeKind.Array || kind === NodeKind.Class))
    return null;
  if (!Array.isArray(listed) || kind === NodeKind.Array) refuseTree();
  if (kind === NodeKind.Map) return listed.map(staticValue);
  return listed.every((key) => typeof key === 'string') ? listed : refuseTree();
}

/** The tree that the text describes, which must use exactly the given tensors. */
export function treeFromJson(text: string, tensors: ReadonlyMap<string, unknown>): unknown {
  const nodes = nodesOf(text).values();
  const unused = new Set(tensors.keys());

  const build = (depth: number, isData: boolean): unknown => {
    const node: unknown = nodes.next().value;
    const [tag, detail, name] = Array.isArray(node) ? (node as Node) : refuseTree();
    if (tag === 'tensor' && typeof detail === 'string' && !isData) {
      unused.delete(detail);
      return (
        tensors.get(detail) ?? refuseTree(`needs the tensor ${spellLeaf(detail)}, which it lacks`)
      );
    }
    const kind: NodeKind = containers.indexOf(tag as string);
    if (kind <= NodeKind.Leaf) return staticValue(node);
    if (depth >= maxDepth) refuseTree();
    const keys = keysOf(kind, detail);
    // Of a repeated key, one child would be lost.
    if (keys && new Set(keys).size < keys.length) refuseTree();
    const registration = kind === NodeKind.Class ? registrationNamed(name as string) : undefined;
    if (kind === NodeKind.Class && !registration) {
      refuseTree(`has the class ${spellLeaf(name)}: pass it to nest.register before loading`);
    }
    const data = registration && build(depth + 1, true);
    const children = [];
    while (children.length < (keys?.length ?? (detail as number)))
      children.push(build(depth + 1, isData));
    return rebuild({ kind, keys, registration, data }, children);
  };
  const tree = build(0, false);
  if (!nodes.next().done) refuseTree();
  for (const name of unused) refuseTree(`has no place for the tensor ${spellLeaf(name)}`);
  return tree;
}
