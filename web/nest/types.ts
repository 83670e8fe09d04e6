// Trees at the level of types.

/**
 * Types that are leaves although they are objects. So is any class with a private member, Tensor
 * among them: see `IsLeaf`. Types cannot tell other classes from interfaces.
 */
type Opaque =
  | ((...args: never[]) => unknown)
  | (abstract new (...args: never[]) => unknown)
  | { readonly [Symbol.toStringTag]: string }
  | ArrayBufferView
  | ReadonlySet<unknown>
  | Date
  | RegExp;

type IsLeaf<T> = T extends Opaque
  ? true
  : T extends object
    ? { [Key in keyof T]: T[Key] } extends T
      ? false
      : true
    : true;

/** `Tree` with each of its leaves replaced by a `Leaf`. */
export type MapLeaves<Tree, Leaf> = unknown extends Tree
  ? Tree
  : Tree extends readonly unknown[]
    ? { -readonly [Key in keyof Tree]: MapLeaves<Tree[Key], Leaf> }
    : Tree extends ReadonlyMap<infer Key, infer Value>
      ? Map<Key, MapLeaves<Value, Leaf>>
      : IsLeaf<Tree> extends true
        ? Leaf
        : { -readonly [Key in keyof Tree]: MapLeaves<Tree[Key], Leaf> };

/** The union of the types of `Tree`'s leaves. `Seen` ends the descent into recursive types. */
export type LeafOf<Tree, Seen extends unknown[] = []> = unknown extends Tree
  ? Tree
  : Seen['length'] extends 12
    ? never
    : Tree extends readonly (infer Element)[]
      ? LeafOf<Element, [...Seen, 0]>
      : Tree extends ReadonlyMap<unknown, infer Value>
        ? LeafOf<Value, [...Seen, 0]>
        : IsLeaf<Tree> extends true
          ? Tree
          : LeafOf<Required<Tree>[keyof Tree], [...Seen, 0]>;

/** `Tree` with a `To` for each leaf that is a `From`. A subtree without one keeps its own type. */
export type ReplaceLeaves<Tree, From, To> = Tree extends From
  ? To
  : [Extract<LeafOf<Tree>, From>] extends [never]
    ? Tree
    : Tree extends ReadonlyMap<infer Key, infer Value>
      ? Map<Key, ReplaceLeaves<Value, From, To>>
      : { [Key in keyof Tree]: ReplaceLeaves<Tree[Key], From, To> };

/** `Tree` with a `To` for each `From`, in new containers. Other leaves stay. */
export type Substitute<Tree, From, To> = unknown extends Tree
  ? Tree
  : Tree extends From
    ? To
    : Tree extends ReadonlyMap<infer Key, infer Value>
      ? Map<Key, Substitute<Value, From, To>>
      : Tree extends ((...args: never[]) => unknown) | { [Symbol.toStringTag]: string }
        ? Tree
        : Tree extends object
          ? { -readonly [Key in keyof Tree]: Substitute<Tree[Key], From, To> }
          : Tree;

export type LeavesOf<Trees extends readonly unknown[]> = {
  [Index in keyof Trees]: LeafOf<Trees[Index]>;
};

/** Any tree whose leaves are `Leaf`s. */
export type Nested<Leaf> =
  | Leaf
  | readonly Nested<Leaf>[]
  | ReadonlyMap<unknown, Nested<Leaf>>
  | { readonly [key: string]: Nested<Leaf> };

/** The keys from the root down to a leaf: indices, property names and Map keys. */
export type Path = readonly unknown[];

export interface LeafOptions {
  /** Makes a leaf of each container for which it gives true. */
  isLeaf(container: unknown): boolean;
}
