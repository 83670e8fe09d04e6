// Tensors as text, laid out as NumPy does: aligned columns, and only the edges of large ones.
import { isComplex, isHalf, isInexact, type Complex, type DType } from './dtype.js';
import { Block } from './heap.js';
import { borrowElements, valueAt } from './read.js';
import { disposed, type Scalar, type Tensor } from './tensor.js';

const mostShownInFull = 1000;
const edgeItems = 3;
const lineWidth = 75;
const mostDecimals = 8;
const opening = 'Tensor(';
const gap = -1;

/** The shortest decimal that reads back as the same element. */
export function shortest(value: number, dtype: DType): number {
  if (dtype === 'float64' || dtype === 'complex128') return value;
  if (isHalf(dtype)) return Number(value.toPrecision(4));
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}

const widest = (texts: string[]) => texts.reduce((width, text) => Math.max(width, text.length), 0);

/** Texts whose decimal points line up once they are aligned to the right. */
function floatTexts(values: number[], dtype: DType): string[] {
  const magnitudes = values.filter((value) => value !== 0 && isFinite(value)).map(Math.abs);
  const least = magnitudes.reduce((left, right) => Math.min(left, right), Infinity);
  const most = magnitudes.reduce((left, right) => Math.max(left, right), 0);
  const isScientific = most >= 1e8 || least < 1e-4 || most / least > 1000;
  const parts = values.map((value) => {
    if (!isFinite(value)) return [Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf'];
    const magnitude = shortest(Math.abs(value), dtype);
    const text = magnitude[isScientific ? 'toExponential' : 'toFixed'](mostDecimals);
    const [, whole, decimals, exponent] = /(\d+)\.(\d*?)0*(e.*)?$/.exec(text)!;
    const sign = value < 0 || Object.is(value, -0) ? '-' : '';
    return [`${sign}${whole}.`, decimals!, exponent?.replace(/([+-])(\d)$/, '$10$2') ?? ''];
  });
  const width = widest(parts.map((part) => part[1] ?? ''));
  return parts.map(([whole, decimals, exponent]) =>
    decimals === undefined
      ? whole!
      : whole + decimals.padEnd(width, exponent ? '0' : ' ') + exponent,
  );
}

function elementTexts(values: Scalar[], dtype: DType): string[] {
  if (!isInexact(dtype)) return (values as number[]).map(String);
  if (!isComplex(dtype)) return floatTexts(values as number[], dtype);
  const [real, imaginary] = (['re', 'im'] as const).map((part) =>
    floatTexts(
      (values as Complex[]).map((value) => value[part]),
      dtype,
    ),
  );
  return real!.map(
    (text, index) => text + imaginary![index]!.replace(/^(?!-)/, '+').replace(/ *$/, 'j$&'),
  );
}

function wrap(cells: string[], indent: number): string {
  const lines = [''];
  for (const cell of cells) {
    if (lines.at(-1) && indent + lines.at(-1)!.length + cell.length + 1 > lineWidth) lines.push('');
    lines[lines.length - 1] += `${cell}, `;
  }
  return lines
    .map((line) => line.slice(0, -1))
    .join(`\n${' '.repeat(indent)}`)
    .slice(0, -1);
}

export function formatTensor(tensor: Tensor): string {
  const { type, storage } = tensor;
  if (!(storage instanceof Block)) {
    const state =
      storage === disposed ? 'disposed' : storage.device ? `on ${storage.device.name}` : 'traced';
    return `${opening}${type.toString()}, ${state})`;
  }
  const { shape, dtype, count } = type;
  const isCut = count > mostShownInFull;
  const ending = `${isCut || count === 0 ? `, shape=[${shape.join(', ')}]` : ''}, dtype=${dtype})`;
  if (count === 0) return `${opening}[]${ending}`;

  const shown = shape.map((size) =>
    isCut && size > 2 * edgeItems
      ? [0, 1, 2, gap, size - 3, size - 2, size - 1]
      : Array.from({ length: size }, (_, index) => index),
  );
  const positions = shown.reduce(
    (outer, indices, axis) =>
      outer.flatMap((row) =>
        indices.filter((index) => index !== gap).map((index) => row * shape[axis]! + index),
      ),
    [0],
  );
  const data = isHalf(dtype) ? tensor.data() : borrowElements(tensor, 'toString()');
  const texts = elementTexts(
    positions.map((position) => valueAt(data, tensor, position)),
    dtype,
  );
  const width = widest(texts);

  let next = 0;
  const layOut = (axis: number): string => {
    if (axis === shape.length) return texts[next++]!.padStart(width);
    const items = shown[axis]!.map((index) => (index === gap ? '...' : layOut(axis + 1)));
    const indent = opening.length + axis + 1;
    if (axis === shape.length - 1) return `[${wrap(items, indent)}]`;
    return `[${items.join(`,${'\n'.repeat(shape.length - axis - 1)}${' '.repeat(indent)}`)}]`;
  };
  return opening + layOut(0) + ending;
}
