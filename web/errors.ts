/** The errors that treejit throws: one class for each `ErrorKind` of the core. */

/** The base of every treejit error. */
export class TreejitError extends Error {
  override name = 'TreejitError';
  /** Where the fault is, in JavaScript spelling (`args[0].layers[1].w`), or empty. */
  readonly path: string;

  /** The message already includes the path, if there is one. */
  constructor(message: string, path = '', options?: ErrorOptions) {
    super(message, options);
    this.path = path;
  }

  /** @internal An error whose message starts with its path. */
  static at(path: string, message: string): TreejitError {
    return new this(`${path}: ${message}`, path);
  }
}

/** Nested containers do not match, or contain themselves. */
export class StructureError extends TreejitError {
  override name = 'StructureError';
}

/** A shape, rank or axis does not fit. */
export class ShapeError extends TreejitError {
  override name = 'ShapeError';
}

/** An element type does not fit. */
export class DTypeError extends TreejitError {
  override name = 'DTypeError';
}

/** An argument has a type or a value that cannot be used. */
export class ValueError extends TreejitError {
  override name = 'ValueError';
}

/** `next` found no element, and had no default. */
export class OutOfRangeError extends ValueError {
  override name = 'OutOfRangeError';

  constructor() {
    super('next: the iterator has no more elements. Pass a default to get instead.');
  }
}

/** A traced function did something that a trace cannot record. */
export class TraceError extends TreejitError {
  override name = 'TraceError';
}

/** A stated limit of size or nesting was passed, or memory ran out. */
export class LimitError extends TreejitError {
  override name = 'LimitError';
}

/** A file or a payload is broken, or of a kind that treejit does not read. */
export class FormatError extends TreejitError {
  override name = 'FormatError';
}

/** A device is missing, lost, or lacks a feature. */
export class DeviceError extends TreejitError {
  override name = 'DeviceError';
}

/** A fault of treejit's own. */
export class InternalError extends TreejitError {
  override name = 'InternalError';
}
