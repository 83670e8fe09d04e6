// Writes capture files, as src/formats/capture.h reads them.
import { withFormats } from '../formats/index.js';
import {
  allocateBytes,
  formatCodes,
  type TensorFileBindings,
  type TensorToWrite,
} from '../io/bindings.js';
import { Variable } from '../function/variable.js';
import { encodeStructure } from '../nest/encode.js';
import { spellLeaf } from '../nest/spelling.js';
import { flattenNamed, type Fork } from '../nest/structure.js';
import { Spec } from '../spec/spec.js';
import { bytesIn, dtypeOfArray, isHalf, isTypedArray, type DType } from '../tensor/dtype.js';
import { borrowBytes } from '../tensor/read.js';
import { Tensor } from '../tensor/index.js';
import { activityJson } from './activity.js';

export interface CaptureOptions {
  /** A second value, or a tree of specs, to compare the first with. */
  readonly compare?: unknown;
}

const version = '1';

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/** Leaves come sorted by key, and people expect the order that they wrote. */
function inWrittenOrder(fork: Fork | null, sorted: Iterator<unknown>): unknown[] {
  if (fork === null) return [sorted.next().value];
  const parts: unknown[][] = [];
  for (const position of fork.order ?? fork.children.keys()) {
    parts[position] = inWrittenOrder(fork.children[position]!, sorted);
  }
  return parts.flat();
}

/** Values as they are now, with the parts of a file that hold their structures and elements. */
export class Snapshot {
  readonly #parts: Promise<TensorToWrite>[] = [];
  readonly #values: object[] = [];

  constructor(value: unknown, { compare }: CaptureOptions) {
    if (value !== undefined) this.#addValue('value', value);
    if (compare !== undefined) this.#addValue('compare', compare);
  }

  /** `json` is the activity that goes with the values. */
  async toFile(json: string): Promise<Uint8Array<ArrayBuffer>> {
    const texts = { 'activity.json': json, 'values.json': JSON.stringify(this.#values) };
    const parts = await Promise.all(this.#parts);
    for (const [name, text] of Object.entries(texts)) {
      const bytes = utf8(text);
      parts.push({ name, dtype: 'uint8', shape: [bytes.length], bytes: () => bytes });
    }
    return withFormats((bindings: TensorFileBindings) =>
      bindings.writeTensorFile(
        formatCodes.safetensors,
        parts,
        [['treejit.capture', version]],
        allocateBytes,
      ),
    );
  }

  #addValue(name: string, value: unknown): void {
    const [sorted, structure] = flattenNamed(value, name);
    const leaves = inWrittenOrder(structure.skeleton, sorted.values());
    const encoded = encodeStructure(structure, 'insertion');
    const hasSpecs = leaves.some((leaf) => leaf instanceof Spec);
    this.#values.push({
      name: name === 'compare' ? (hasSpecs ? 'specs' : 'other') : name,
      structure: this.#addPart('uint8', [encoded.length], encoded),
      leaves: leaves.map((leaf) => this.#describe(leaf)),
    });
  }

  #describe(leaf: unknown): object {
    if (leaf instanceof Spec) return { dtype: leaf.dtype, shape: leaf.shape };
    if (isTypedArray(leaf)) {
      return { tensor: this.#addPart(dtypeOfArray(leaf), [leaf.length], bytesIn(leaf).slice()) };
    }
    if (!(leaf instanceof Tensor || leaf instanceof Variable)) {
      return { type: typeof leaf, text: typeof leaf === 'string' ? leaf : spellLeaf(leaf) };
    }
    try {
      return { tensor: this.#addTensor(leaf instanceof Variable ? leaf.value : leaf) };
    } catch (error) {
      // One disposed tensor must not hide the rest.
      return { type: 'unreadable', text: (error as Error).message };
    }
  }

  #addTensor(tensor: Tensor): string {
    const { dtype, device } = tensor;
    if (device) {
      return this.#addPart(
        isHalf(dtype) ? 'float32' : dtype,
        tensor.shape,
        tensor.read().then(bytesIn),
      );
    }
    const bytes = borrowBytes(tensor, 'capture').slice();
    return this.#addPart(dtype, tensor.shape, bytes);
  }

  #addPart(
    dtype: DType,
    shape: readonly number[],
    content: Uint8Array | Promise<Uint8Array>,
  ): string {
    const name = String(this.#parts.length);
    this.#parts.push(
      Promise.resolve(content).then((bytes) => ({ name, dtype, shape, bytes: () => bytes })),
    );
    return name;
  }
}

/**
 * The bytes of a file with every live function's cache and, if given, a value. Open it with
 * `npx treejit inspect`, `npx treejit show` or `treejit-viewer`.
 */
export async function capture(
  value?: unknown,
  options: CaptureOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  return new Snapshot(value, options).toFile(activityJson());
}
