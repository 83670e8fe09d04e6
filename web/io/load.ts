// Reading a file's bytes as a tree of tensors.
import { FormatError, LimitError, ValueError } from '../errors.js';
import { withFormats } from '../formats/index.js';
import { treeFromJson } from '../nest/json.js';
import { spellLeaf } from '../nest/spelling.js';
import { adoptBytes } from '../tensor/create.js';
import { bytesIn, dtypes } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/tensor.js';
import { checkedTypeOf, type TensorType } from '../tensor/type.js';
import {
  allocateBytes,
  formatCodes,
  type FileVisitor,
  type TensorFileBindings,
} from './bindings.js';
import { treeKey } from './names.js';

/** Bytes, or what gives them: a Blob, a File or a Response. */
export type FileBytes = ArrayBufferLike | ArrayBufferView | { arrayBuffer(): Promise<ArrayBuffer> };

export interface LoadOptions {
  /** Gives an archive's tensors by stored name, even if `save` recorded a tree in it. */
  readonly flat?: boolean;
}

async function bytesFrom(file: unknown): Promise<Uint8Array> {
  const source = Object(file) as Partial<Response & ArrayBuffer>;
  if (source.ok === false) {
    throw new ValueError(`The request for ${source.url} failed with status ${source.status}.`);
  }
  if (typeof source.arrayBuffer === 'function') return new Uint8Array(await source.arrayBuffer());
  if (typeof source.byteLength === 'number') return bytesIn(source as ArrayBuffer);
  throw new ValueError(
    `Expected a file's bytes, but got ${typeof file === 'string' ? 'a string' : spellLeaf(file)}. ` +
      'Pass `await readFile(path)`, without an encoding, or `await fetch(url)`.',
  );
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

function read(bytes: Uint8Array, tensor?: FileVisitor['tensor']) {
  const metadata = new Map<string, string>();
  const visitor: FileVisitor = {
    tensor,
    metadata: (key, value) => metadata.set(decoder.decode(key), decoder.decode(value)),
  };
  const format = withFormats(({ readTensorFile }: TensorFileBindings) =>
    readTensorFile(bytes, visitor),
  );
  return { format, metadata };
}

/**
 * The tree that `save` wrote, with tensors for its Variables and typed arrays. Any other
 * safetensors or npz file gives an object of tensors by stored name, and an npy file a tensor.
 */
export function load(file: FileBytes, options?: LoadOptions): Promise<Record<string, Tensor>>;
/** `Tree` is the caller's claim, and is not checked: `restore` checks. */
export function load<Tree>(file: FileBytes, options?: LoadOptions): Promise<Tree>;
export async function load(file: FileBytes, options: LoadOptions = {}): Promise<unknown> {
  const found: [string, TensorType, Uint8Array][] = [];
  const source = await bytesFrom(file);
  const { format, metadata } = read(source, (text, dtype, shape, start) => {
    const name = decoder.decode(text);
    try {
      // Rounding makes them unboxed integers, like the sizes of every other type.
      const type = checkedTypeOf(dtypes[dtype]!, Array.from(shape, Math.round));
      const contents = start < 0 ? undefined : source.subarray(start, start + type.bytes);
      found.push([name, type, allocateBytes(type.bytes, contents)]);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      throw LimitError.at(`file[${spellLeaf(name)}]`, `${error.message}`);
    }
    return found.at(-1)![2];
  });
  const tensors = new Map(found.map(([name, type, bytes]) => [name, adoptBytes(type, bytes)]));
  if (format === formatCodes.npy) return tensors.get('');
  const json = options.flat ? undefined : metadata.get(treeKey);
  if (json === undefined) return Object.fromEntries(tensors);
  try {
    return treeFromJson(json, tensors);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FormatError(
      `${error.message} load(bytes, { flat: true }) gives its tensors by name.`,
    );
  }
}

/** The text that a file keeps beside its tensors, which are not read. */
export async function loadMetadata(file: FileBytes): Promise<Record<string, string>> {
  const { metadata } = read(await bytesFrom(file));
  metadata.delete(treeKey);
  return Object.fromEntries(metadata);
}
