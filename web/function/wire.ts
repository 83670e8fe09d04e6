// Requests to the core and its replies, as the lists of numbers that src/bindings/wire.h reads.
import { raw } from '../core/index.js';
import { dtypes, type DType } from '../tensor/dtype.js';
import { mix, type TensorType } from '../tensor/type.js';
import { viewsTo } from '../tensor/views.js';

/** A size of a spec: a word, a name, or null for any. */
export type AxisWord = number | string | null;

const anySize = -1;
const namedSize = -2;

export class Request {
  readonly #words: number[] = [];

  add(word: number): this {
    this.#words.push(word);
    return this;
  }

  list(words: ArrayLike<number>): this {
    this.add(words.length);
    for (let index = 0; index < words.length; index++) this.add(words[index]!);
    return this;
  }

  text(text: string): this {
    const start = this.#words.push(0);
    for (const character of text) this.add(character.codePointAt(0)!);
    this.#words[start - 1] = this.#words.length - start;
    return this;
  }

  dtype(dtype: DType): this {
    return this.add(dtypes.indexOf(dtype));
  }

  /** It also reads as a spec. */
  type({ dtype, shape, dims }: TensorType): this {
    return this.dtype(dtype).list(dims?.map((dim) => dim.word) ?? shape);
  }

  spec(dtype: DType, shape: readonly AxisWord[] | null): this {
    this.dtype(dtype).add(shape?.length ?? -1);
    for (const size of shape ?? []) {
      if (typeof size === 'string') this.add(namedSize).text(size);
      else this.add(size ?? anySize);
    }
    return this;
  }

  get length(): number {
    return this.#words.length;
  }

  hash(seed: number): number {
    const words = this.#words;
    // The factor brings fractions into the bits that count.
    for (let index = 0; index < words.length; index++) {
      seed = (Math.imul(seed, 0x01000193) + ((words[index]! * 65599) | 0)) | 0;
    }
    return mix(seed, words.length);
  }

  equals(other: Request): boolean {
    const words = this.#words;
    const others = other.#words;
    for (let index = 0; index < words.length; index++) {
      if (!Object.is(words[index], others[index])) return false;
    }
    return words.length === others.length;
  }

  /** Hands it to the core, for the binding that is called next. */
  send(): void {
    const words = this.#words;
    const { requestBuffer } = raw<{ requestBuffer(count: number): number }>();
    const first = requestBuffer(words.length) >>> 3;
    const target = viewsTo(8 * (first + words.length)).float64;
    for (let index = 0; index < words.length; index++) target[first + index] = words[index]!;
  }
}

/** Holds until the core gives its next reply. */
export class Reply {
  #next: number;

  constructor(address: number) {
    this.#next = address >>> 3;
  }

  number(): number {
    const word = viewsTo(8 * this.#next).float64[this.#next++]!;
    // Whole numbers become unboxed integers, which keeps the objects that hold them fast.
    return (word | 0) === word ? word | 0 : word;
  }

  list(count = this.number()): number[] {
    const words = [];
    while (words.length < count) words.push(this.number());
    return words;
  }

  text(): string {
    return this.list()
      .map((codePoint) => String.fromCodePoint(codePoint))
      .join('');
  }

  dtype(): DType {
    return dtypes[this.number()]!;
  }

  specShape(): AxisWord[] | null {
    const rank = this.number();
    if (rank < 0) return null;
    return Array.from({ length: rank }, () => {
      const word = this.number();
      return word === namedSize ? this.text() : word === anySize ? null : word;
    });
  }
}
