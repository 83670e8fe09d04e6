// What the shipped stages ask of their settings and their tensors.
import { DTypeError, ShapeError, ValueError } from '../../errors.js';
import { spellGiven } from '../../nest/spelling.js';
import type { DType } from '../../tensor/dtype.js';
import { Tensor } from '../../tensor/index.js';
import { sameSizes } from '../../tensor/type.js';

export const floats: readonly DType[] = ['float32', 'float64'];
export const integers: readonly DType[] = ['int32', 'uint32', 'int64', 'uint8'];

export const product = (sizes: readonly number[]) => sizes.reduce((all, size) => all * size, 1);

export function requireSetting(holds: boolean, path: string, expected: string, actual: unknown) {
  if (holds) return;
  const given = typeof actual === 'string' ? `'${actual}'` : spellGiven(actual);
  throw ValueError.at(path, `expected ${expected}, but got ${given}.`);
}

export function requireWhole(value: number, path: string, most: number): void {
  const isValid = Number.isInteger(value) && value >= 1 && value <= most;
  requireSetting(isValid, path, `a whole number from 1 to ${most}`, value);
}

export function requirePositive(value: number, path: string): void {
  requireSetting(Number.isFinite(value) && value > 0, path, 'a finite number above 0', value);
}

export function requireFlag(value: boolean, path: string): void {
  requireSetting(typeof value === 'boolean', path, 'true or false', value);
}

export function checkedOptions<Options extends object>(
  options: Options,
  names: (keyof Options & string)[],
): Options {
  const isObject = typeof options === 'object' && options !== null && !Array.isArray(options);
  requireSetting(isObject, 'options', `an object with any of ${names.join(', ')}`, options);
  const unknown = Object.keys(options).find((name) => !(names as string[]).includes(name));
  if (unknown === undefined) return options;
  throw ValueError.at(
    `options.${unknown}`,
    `there is no such option. There are: ${names.join(', ')}.`,
  );
}

/** `place` is the name of a tensor that a stage encodes or decodes. */
export function checked(x: unknown, place: string, dtypes?: readonly DType[], ranks?: number[]) {
  if (!(x instanceof Tensor)) {
    throw ValueError.at(place, 'expected a tensor. Make one with tj.tensor.');
  }
  if (dtypes && !dtypes.includes(x.dtype)) {
    const fault = `expected ${dtypes.join(' or ')}, but got ${x.dtype}`;
    throw DTypeError.at(place, `${fault}. Convert it with astype.`);
  }
  if (ranks && !ranks.includes(x.rank)) {
    const fault = `expected rank ${ranks.join(' or ')}, but got ${x.type.toString()}`;
    throw ShapeError.at(place, `${fault}. Put stages.flatten() first.`);
  }
  return x;
}

/** For a tensor whose type follows from the rest of an encoding. */
export function matching(x: unknown, place: string, dtypes: readonly DType[], shape: number[]) {
  const tensor = checked(x, place, dtypes);
  if (sameSizes(tensor.shape, shape)) return tensor;
  const fault = `expected the shape [${shape.join(', ')}], but got [${tensor.shape.join(', ')}]`;
  throw ShapeError.at(place, `${fault}. Decode what the same stage encoded.`);
}

export const checkedKey = (key: unknown) => matching(key, 'seed', ['uint32'], [2]);

export function inputShape(shape: readonly number[] | null | undefined, ranks?: number[]) {
  const isShape = Array.isArray(shape) && shape.every((n) => Number.isInteger(n) && n >= 0);
  const expected = `the input's list of ${ranks ? `${ranks.join(' or ')} ` : ''}sizes`;
  requireSetting(isShape && (!ranks || ranks.includes(shape.length)), 'shape', expected, shape);
  return shape as readonly number[];
}

export type NoParams = Record<string, never>;
export const noParams = (): [NoParams, NoParams] => [{}, {}];
