// Spreads the tensors of a tree over workers, along axis 0.
import { transfer } from 'comlink';
import { DTypeError, ShapeError, ValueError } from '../errors.js';
import type { AnyFunction } from '../function/jit.js';
import { Variable } from '../function/variable.js';
import { assemble, flattenNamed, leavesAt, type Structure } from '../nest/structure.js';
import { isTypedArray, type TypedArray } from '../tensor/dtype.js';
import { Tensor } from '../tensor/tensor.js';
import { sameSizes } from '../tensor/type.js';
import { buffersOf, packRows, viewOf, type Parcel } from './parcel.js';
import { Sharded } from './sharded.js';
import { checkWorkers, type Workers } from './workers.js';

/** `Tree` with shards for its tensors. The types cannot tell that a scalar stays a tensor. */
export type ShardedTree<Tree> = Tree extends Tensor | TypedArray | Variable
  ? Sharded
  : Tree extends ReadonlyMap<infer Key, infer Value>
    ? Map<Key, ShardedTree<Value>>
    : Tree extends AnyFunction | { [Symbol.toStringTag]: string }
      ? Tree
      : Tree extends object
        ? { [Key in keyof Tree]: ShardedTree<Tree[Key]> }
        : Tree;

type View = Parcel<ArrayBufferLike>;

/** Undefined for a leaf that has no axis 0. */
function rowsOf(leaf: unknown, path: () => string): View | undefined {
  const value = leaf instanceof Variable ? leaf.current : leaf;
  const hasRows = value instanceof Tensor ? value.rank > 0 : isTypedArray(value);
  return hasRows ? viewOf(value as Tensor | TypedArray, path) : undefined;
}

/** The leaves of a tree that is being sent. */
class Shipment {
  readonly leaves: unknown[] = [];
  readonly #devices: Workers;
  readonly #made: Sharded[] = [];
  readonly #stored: Promise<void>[] = [];

  constructor(devices: Workers) {
    this.#devices = devices;
  }

  /** Adds a leaf, and gives it if it is to get shards. */
  add(leaf: unknown, view: View | undefined): Sharded | undefined {
    const sharded = view && new Sharded(this.#devices, view.dtype, view.shape.slice(1));
    if (sharded) this.#made.push(sharded);
    this.leaves.push(sharded ?? leaf);
    return sharded;
  }

  /** To the first worker that has no shard of it yet. */
  send(sharded: Sharded, view: View, begin: number, end: number): void {
    const parcel = packRows(view, begin, end);
    const link = this.#devices.links[sharded.rowCounts.push(end - begin) - 1]!;
    this.#stored.push(
      link.request((service) => service.store(sharded.id, transfer(parcel, buffersOf([parcel])))),
    );
  }

  arrival(): Promise<unknown> {
    return Promise.all(this.#stored.splice(0));
  }

  abandon(): void {
    this.arrival().catch(() => {});
    for (const sharded of this.#made) sharded.dispose();
  }
}

function sendWhole(tree: unknown, count: number, shipment: Shipment): Structure {
  const [leaves, structure] = flattenNamed(tree, 'tree');
  leaves.forEach((leaf, index) => {
    const view = rowsOf(leaf, () => structure.pathOf(index, 'tree'));
    const sharded = shipment.add(leaf, view);
    if (!view || !sharded) return;
    const rows = view.shape[0]!;
    const startOf = (worker: number) =>
      worker * Math.floor(rows / count) + Math.min(worker, rows % count);
    for (let worker = 0; worker < count; worker++) {
      shipment.send(sharded, view, startOf(worker), startOf(worker + 1));
    }
  });
  return structure;
}

function checkAlike(
  first: unknown,
  leaf: unknown,
  view: View | undefined,
  path: () => string,
): void {
  if (!(first instanceof Sharded) || !view) {
    if (Object.is(first, leaf)) return;
    throw ValueError.at(
      path(),
      'this differs from part 0. Only tensors that have an axis 0 may differ.',
    );
  }
  if (first.dtype === view.dtype && sameSizes(first.rowShape, view.shape.slice(1))) return;
  throw (first.dtype === view.dtype ? ShapeError : DTypeError).at(
    path(),
    `got ${view.dtype}[${view.shape.join(', ')}], but part 0 has ` +
      `${first.specOn(0).toString()}. Parts may differ only in the size of axis 0.`,
  );
}

async function sendParts(partFor: (worker: number) => unknown, count: number, shipment: Shipment) {
  let structure: Structure | undefined;
  for (let worker = 0; worker < count; worker++) {
    const [part, root] = [await partFor(worker), `parts[${worker}]`];
    structure ??= flattenNamed(part, root)[1];
    const remedy = 'Every part must have the structure of part 0.';
    leavesAt(structure, part, { isPrefix: false, root, remedy }).forEach((leaf, index) => {
      const path = () => structure!.pathOf(index, root);
      const view = rowsOf(leaf, path);
      if (worker === 0) shipment.add(leaf, view);
      else checkAlike(shipment.leaves[index], leaf, view, path);
      if (view) shipment.send(shipment.leaves[index] as Sharded, view, 0, view.shape[0]!);
    });
    await shipment.arrival();
  }
  return structure!;
}

/**
 * Cuts each tensor of a tree along axis 0, as evenly as can be, and leaves shard i in worker i.
 * Scalars and other leaves stay as they are. A function in place of the tree gives the part of each
 * worker in turn, so that the whole is never in one place.
 */
export function mapToDevice<Tree>(
  partFor: (worker: number) => Tree | PromiseLike<Tree>,
  devices: Workers,
): Promise<ShardedTree<Tree>>;
export function mapToDevice<Tree>(tree: Tree, devices: Workers): Promise<ShardedTree<Tree>>;
export async function mapToDevice(source: unknown, devices: Workers): Promise<unknown> {
  checkWorkers('mapToDevice', devices);
  const shipment = new Shipment(devices);
  try {
    const structure =
      typeof source === 'function'
        ? await sendParts(source as (worker: number) => unknown, devices.count, shipment)
        : sendWhole(source, devices.count, shipment);
    await shipment.arrival();
    return assemble(structure, shipment.leaves);
  } catch (error) {
    shipment.abandon();
    throw error;
  }
}
