// Writing a tree of tensors as the bytes of a file.
import { ValueError } from '../errors.js';
import { withFormats } from '../formats/index.js';
import { Variable } from '../function/variable.js';
import { spellPath, type Step } from '../nest/encode.js';
import { treeToJson } from '../nest/json.js';
import { keyAt, kindOf, NodeKind } from '../nest/node.js';
import { spellLeaf } from '../nest/spelling.js';
import { Spec } from '../spec/spec.js';
import type { TypedArray } from '../tensor/dtype.js';
import { Tensor } from '../tensor/tensor.js';
import { allocateBytes, formatCodes, type TensorFileBindings } from './bindings.js';
import { bytesOf, isStorable, requireElements } from './leaves.js';
import { Namer, treeKey } from './names.js';

export interface SaveOptions {
  /** 'safetensors' by default. An npy file holds one tensor. */
  readonly format?: keyof typeof formatCodes;
  /** Text to keep beside the tensors, for `loadMetadata` and other programs. */
  readonly metadata?: Readonly<Record<string, string>>;
}

interface Stored {
  readonly name: string;
  readonly spec: Spec;
  elements: Tensor | TypedArray;
}

function checkOptions(options: SaveOptions): [format: number, metadata: [string, string][]] {
  const { format = 'safetensors', metadata = {}, ...others } = options;
  if (Object.keys(others).length > 0 || !Object.hasOwn(formatCodes, format)) {
    throw new ValueError(
      "save takes a tree and { format, metadata }, where format is 'safetensors', 'npz' or 'npy'. " +
        'It gives bytes, which you then write or upload.',
    );
  }
  const entries = Object.entries(metadata);
  for (const [key, value] of entries) {
    if (
      typeof value !== 'string' ||
      key.startsWith('treejit.') ||
      /\p{Surrogate}/u.test(key + value)
    ) {
      const path = `metadata[${spellLeaf(key)}]`;
      const rule = 'metadata is well-formed text, under keys that do not start with "treejit."';
      throw ValueError.at(path, `${rule}. Put other values in the tree.`);
    }
  }
  return [formatCodes[format], entries];
}

/** Whether loading by stored name gives the tree back, so that the file need not record it. */
function isFlat(tree: unknown, stored: Stored[]): boolean {
  if (kindOf(tree) !== NodeKind.Object) return false;
  const entries = Object.entries(tree as object);
  return entries.every(([key, value], index) => isStorable(value) && key === stored[index]?.name);
}

/**
 * The bytes of a file with the tree's tensors, Variables and typed arrays, as they are at the call,
 * and with its containers and static leaves.
 */
export async function save(
  tree: unknown,
  options: SaveOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const [format, metadata] = checkOptions(options);
  const namer = new Namer();
  const stored: Stored[] = [];
  const json = treeToJson(tree, (leaf: unknown, steps: readonly Step[]) => {
    if (!isStorable(leaf)) return undefined;
    requireElements(leaf, () => spellPath('tree', steps));
    const elements = leaf instanceof Variable ? leaf.value : leaf;
    const name = namer.next(steps.map((step) => keyAt(...step)));
    stored.push({ name, spec: Spec.of(elements), elements });
    return name;
  });
  if (format !== formatCodes.npy) {
    if (!isFlat(tree, stored)) metadata.push([treeKey, json]);
  } else if (!isStorable(tree) || metadata.length > 0) {
    const remedy = "Use { format: 'npz' } or the default, safetensors.";
    throw new ValueError(`tree: an npy file holds one tensor and nothing else. ${remedy}`, 'tree');
  }

  const downloads = stored.flatMap((entry) => {
    if (!(entry.elements instanceof Tensor && entry.elements.device)) return [];
    return entry.elements.toCpu().then((copy) => (entry.elements = copy));
  });
  if (downloads.length > 0) await Promise.all(downloads);

  const tensors = stored.map(({ name, spec, elements }) => ({
    name,
    dtype: spec.dtype,
    shape: spec.shape as number[],
    bytes: () => bytesOf(elements, name),
  }));
  return withFormats(({ writeTensorFile }: TensorFileBindings) =>
    writeTensorFile(format, tensors, metadata, allocateBytes),
  );
}
