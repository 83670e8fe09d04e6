// The functions of nest that tell tensors from other leaves.
import { ShapeError, ValueError } from '../errors.js';
import { asTensor, Variable } from '../function/variable.js';
import { tensor } from '../tensor/create.js';
import type { DType, TypedArray } from '../tensor/dtype.js';
import { concat } from '../tensor/ops.generated.js';
import { Tensor } from '../tensor/tensor.js';
import { splitDict } from './dicts.js';
import { assemble, flattenNamed, type Structure } from './structure.js';
import type { ReplaceLeaves } from './types.js';

/** A mapping with some of its keys left out, at every depth. */
type Part<Mapping> = { [Key in keyof Mapping]?: Part<Mapping[Key]> | Mapping[Key] };

/**
 * Splits nested objects and Maps into their constants, and their tensors and Variables. Both sides
 * keep every mapping. Anything else, also a list of tensors, is a constant.
 */
export function splitStatic<Mapping extends object>(
  tree: Mapping,
): [constants: Part<Mapping>, tensors: Part<Mapping>] {
  const isTensor = (value: unknown) => value instanceof Tensor || value instanceof Variable;
  return splitDict(tree, isTensor) as [Part<Mapping>, Part<Mapping>];
}

type Unravelled<Tree> = ReplaceLeaves<Tree, Variable | TypedArray, Tensor>;

// These closures are made apart from `ravel`, so that they do not keep its tensors alive.
type LeafMaker = (vector: Tensor) => unknown;

function keepLeaf(leaf: unknown): LeafMaker {
  return () => leaf;
}

function cut(start: number, stop: number, shape: number[], dtype: DType): LeafMaker {
  return (vector) => vector.slice([start], [stop]).reshape(shape).astype(dtype);
}

function unraveller(structure: Structure, makers: LeafMaker[], size: number) {
  return (given: Tensor | TypedArray): unknown => {
    const vector = given instanceof Tensor ? given : tensor(given);
    if (vector.rank !== 1 || vector.size !== size) {
      const actual = `[${vector.shape.join(', ')}]`;
      throw new ShapeError(
        `unravel: expected the shape [${size}] of ravel's vector, but got ${actual}.`,
      );
    }
    return assemble(
      structure,
      makers.map((make) => make(vector)),
    );
  };
}

/**
 * All of a tree's tensors as one vector of their promoted dtype, and the function that makes such a
 * tree of a vector, with each tensor's shape and dtype, and the same static leaves.
 */
export function ravel<Tree>(
  tree: Tree,
): [vector: Tensor, unravel: (vector: Tensor | TypedArray) => Unravelled<Tree>] {
  const [leaves, structure] = flattenNamed(tree, 'tree');
  const pieces: Tensor[] = [];
  let size = 0;
  const makers = leaves.map((leaf, index): LeafMaker => {
    if (typeof leaf === 'number') {
      const path = structure.pathOf(index);
      const remedy = 'Use tj.scalar to include it, or nest.partition to leave it out.';
      throw ValueError.at(path, `nest.ravel got a plain number. ${remedy}`);
    }
    const value = asTensor(leaf);
    if (!(value instanceof Tensor)) return keepLeaf(leaf);
    pieces.push(value.reshape([value.size]));
    return cut(size, (size += value.size), [...value.shape], value.dtype);
  });
  const vector = pieces.length > 0 ? concat(pieces, 0) : tensor([]);
  return [vector, unraveller(structure, makers, size) as (vector: unknown) => Unravelled<Tree>];
}
