// Lets `next` give elements whose sizes vary, although a call's sizes are fixed before it starts.
//
// A function remembers how many elements of which iterators its traces take in that way. Each call
// looks at those first, and passes their open sizes as one more argument, which the function does
// not get. The cache then treats them like any other sizes.
import { Stream } from '../control/stream.js';
import { Outline } from '../function/outline.js';
import { recorder } from '../function/recorder.js';
import { leavesAt } from '../nest/structure.js';
import { Dim } from '../tensor/dim.js';
import type { Tensor } from '../tensor/tensor.js';
import type { DataIterator } from './iterator.js';
import type { Layout } from './layout.js';

/** A captured iterator, or the position of one among the streams of the arguments. */
export type Source = Stream | number;
export type Lookahead = Map<Source, number>;

/** What a trace knows of the elements that its call will take. */
export interface Upcoming {
  readonly owner: { lookahead?: Lookahead | null };
  readonly streams: readonly Stream[];
  /** In the order of the owner's sources, for each element its sizes, or null past the end. */
  readonly sizes: readonly (Dim[] | null)[][];
}

// src/function/reason.cpp knows it too.
const key = 'sizes of the next elements';

export function leavesOf(element: unknown, { structure }: Layout): Tensor[] {
  const remedy = 'Every element must fit the elementSpec.';
  return leavesAt(structure, element, { isPrefix: false, root: 'element', remedy }) as Tensor[];
}

/** The open sizes of an element that is still to be taken, or null if there is none. */
export function peekSizes(iterator: DataIterator, skipped = 0): number[] | null {
  const element = iterator.peek(skipped);
  const { layout } = iterator.dataset;
  const leaves = element === null ? null : leavesOf(element, layout);
  return leaves && layout.openSizes.map(([leaf, axis]) => leaves[leaf]!.shape[axis] ?? 0);
}

const streamsIn = ({ leaves }: Outline) => leaves.filter((leaf) => leaf instanceof Stream);

export function withLookahead(args: unknown[], lookahead: Lookahead): unknown[] {
  const streams = streamsIn(new Outline(args, 'args'));
  const sizes = Array.from(lookahead, ([source, count]) => {
    const stream = typeof source === 'number' ? streams[source] : source;
    return Array.from({ length: stream && 'peek' in stream ? count : 0 }, (_, skipped) => {
      return peekSizes(stream as DataIterator, skipped)?.map((size) => new Dim(size, null)) ?? null;
    });
  });
  return [...args, { [key]: sizes }];
}

/** Takes the further argument, if there is one, off those that a trace is about to pass. */
export function takeUpcoming(
  owner: Upcoming['owner'],
  args: Outline,
  standIns: unknown[],
): Upcoming {
  const sizes = owner.lookahead && (standIns.at(-1) as Record<string, Upcoming['sizes']>)?.[key];
  if (sizes) standIns.pop();
  return { owner, streams: streamsIn(args), sizes: sizes ?? [] };
}

/** For one `next` in a trace: the words of its element's open sizes, or null past the end. */
export function claimSizes(iterator: DataIterator): number[] | null {
  const { claims, upcoming } = recorder!;
  const { owner, streams, sizes } = upcoming!;
  const source = typeof iterator.source === 'number' ? iterator.source : iterator;
  const skipped = claims.filter((claim) => claim === source).length;
  claims.push(source);
  const known = sizes[[...(owner.lookahead?.keys() ?? [])].indexOf(source)]?.[skipped];
  if (known !== undefined) return known && known.map(({ word }) => word);
  // This trace serves this call alone, since later ones pass more sizes.
  if (owner.lookahead !== undefined) {
    owner.lookahead ??= new Map();
    owner.lookahead.set(source, Math.max(owner.lookahead.get(source) ?? 0, skipped + 1));
  }
  return peekSizes(
    (typeof source === 'number' ? streams[source] : source) as DataIterator,
    skipped,
  );
}
