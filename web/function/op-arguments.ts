// Writes an op's arguments as src/bindings/recording.cpp reads them.
import { ArgumentKind as Kind } from '../core/enums.generated.js';
import { ValueError } from '../errors.js';
import { Dim } from '../tensor/dim.js';
import { Tensor } from '../tensor/tensor.js';
import type { Recorder } from './recorder.js';
import { WholeNumber } from './walk.js';
import { Request } from './wire.js';

// In place of a kind, as in that file.
const wholeNumberKind = -1;

/** Any object among `args` is a tensor, a Dim, an array or a plain object. */
export function writeArguments(recording: Recorder, args: readonly unknown[], op: string): Request {
  const request = new Request();
  const write = (item: unknown): void => {
    if (item instanceof Tensor) {
      recording.writeValue(request.add(Kind.Tensor), item, op);
    } else if (item === undefined || item === null) {
      request.add(Kind.Missing);
    } else if (typeof item === 'number') {
      request.add(Kind.Number).add(item);
    } else if (typeof item === 'boolean') {
      request.add(Kind.Boolean).add(Number(item));
    } else if (typeof item === 'string') {
      request.add(Kind.Text).text(item);
    } else if (typeof item === 'bigint') {
      if (BigInt.asIntN(64, item) !== item) {
        throw new ValueError(`${op}: ${item}n does not fit in an int64. Pass Number(value).`);
      }
      request
        .add(Kind.BigInt)
        .add(Number(item >> 32n))
        .add(Number(BigInt.asUintN(32, item)));
    } else if (item instanceof Dim) {
      request.add(item instanceof WholeNumber ? wholeNumberKind : Kind.Size);
      request.add(recording.wordOf(item, op));
    } else if (Array.isArray(item)) {
      request.add(Kind.List).add(item.length);
      item.forEach(write);
    } else {
      const entries = Object.entries(item);
      request.add(Kind.Options).add(entries.length);
      for (const [key, value] of entries) {
        request.text(key);
        write(value);
      }
    }
  };
  request.add(args.length);
  args.forEach(write);
  return request;
}
