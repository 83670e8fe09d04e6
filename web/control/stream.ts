// What jit needs of a dataset or an iterator among a call's arguments.

export abstract class Stream {
  /** @internal All that a trace can depend on: equal for streams that one trace serves. */
  abstract get key(): string;
  /** @internal Stands for the nth stream among the arguments of whichever call runs the trace. */
  abstract standIn(position: number): Stream;
}
