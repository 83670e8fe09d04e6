// A structure of tensors seen as rows along axis 0. On the CPU, rows are copied as bytes.
import { ShapeError, ValueError } from '../errors.js';
import { Variable } from '../function/variable.js';
import { assemble, flattenNamed, type Structure } from '../nest/structure.js';
import { sameSize } from '../spec/spec.js';
import type { Dim } from '../tensor/dim.js';
import { beginCall, Block } from '../tensor/heap.js';
import { stack } from '../tensor/ops.generated.js';
import { borrowBytes } from '../tensor/read.js';
import { allocateTensor, handOver, type Tensor } from '../tensor/tensor.js';
import { checkedTypeOf, typeOf, type TensorType } from '../tensor/type.js';
import { isGrid, toTensor } from './values.js';

export type Run = readonly [begin: number, end: number];

const isOnCpu = ({ storage }: Tensor) => storage instanceof Block;

/** The bytes hold until the next tensor is made. */
function blank(type: TensorType): [Tensor, Uint8Array] {
  beginCall();
  const tensor = handOver(allocateTensor(type));
  return [tensor, borrowBytes(tensor, '')];
}

/** `stack`, for any number of tensors of one type. */
export function stackRows(rows: readonly Tensor[]): Tensor {
  if (!rows.every(isOnCpu)) return stack(rows);
  const { dtype, shape, bytes } = rows[0]!.type;
  const [result, target] = blank(checkedTypeOf(dtype, [rows.length, ...shape]));
  rows.forEach((row, index) => target.set(borrowBytes(row, ''), index * bytes));
  return result;
}

export class Table<Row = unknown> implements Iterable<Row> {
  /** @internal */
  readonly structure: Structure;
  /** @internal */
  readonly columns: Tensor[];
  /** @internal */
  readonly length: Dim;
  readonly #rowTypes: TensorType[] = [];

  /** @internal Arrays of numbers count as tensors. `root` names the tree in errors. */
  constructor(tree: unknown, root: string) {
    const [leaves, structure] = flattenNamed(tree, root, isGrid);
    if (leaves.length === 0) throw ValueError.at(root, 'has no tensor to take rows of.');
    this.structure = structure;
    this.columns = leaves.map((leaf, index) =>
      toTensor(leaf instanceof Variable ? leaf.value : leaf, undefined, () =>
        structure.pathOf(index, root),
      ),
    );
    const [first] = this.columns as [Tensor];
    const odd = this.columns.findIndex(
      (column) => column.rank === 0 || !sameSize(first.dim(0), column.dim(0)),
    );
    if (odd >= 0) {
      const [path, { type }] = [structure.pathOf(odd, root), this.columns[odd]!];
      const rival = odd > 0 ? `, but ${structure.pathOf(0, root)} is ${first.type.toString()}` : '';
      throw ShapeError.at(
        path,
        `is ${type.toString()}${rival}. Each tensor needs an axis 0, of the same length.`,
      );
    }
    this.length = first.dim(0);
  }

  /** @internal */
  assemble(parts: readonly Tensor[]): never {
    return assemble(this.structure, parts) as never;
  }

  /** @internal One row, or a batch of runs of rows. */
  gather(rows: number | readonly Run[]): never {
    const isBatch = typeof rows !== 'number';
    const runs: readonly Run[] = isBatch ? rows : [[rows, rows + 1]];
    const count = runs.reduce((total, [begin, end]) => total + end - begin, 0);
    const copy = (column: Tensor, index: number) => {
      if (!isOnCpu(column)) {
        const positions = ([begin, end]: Run) =>
          Array.from({ length: end - begin }, (_, at) => begin + at);
        return column.take(isBatch ? runs.flatMap(positions) : rows, 0);
      }
      const rowType = (this.#rowTypes[index] ??= typeOf(column.dtype, column.shape.slice(1)));
      const { dtype, shape, bytes } = rowType;
      const [part, target] = blank(isBatch ? checkedTypeOf(dtype, [count, ...shape]) : rowType);
      const source = borrowBytes(column, '');
      let filled = 0;
      for (const [begin, end] of runs) {
        target.set(source.subarray(begin * bytes, end * bytes), filled);
        filled += (end - begin) * bytes;
      }
      return part;
    };
    return this.assemble(this.columns.map(copy));
  }

  *[Symbol.iterator](): IterableIterator<Row> {
    for (let row = 0, count = Number(this.length); row < count; row++) yield this.gather(row);
  }
}
