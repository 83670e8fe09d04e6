// The boundary between JavaScript and a C++ module. Whatever escapes from an Embind function or a
// raw export leaves as a TreejitError, with its memory freed and the module's stack pointer reset.
import * as errors from '../errors.js';

/** What the boundary needs of Emscripten's glue; see src/bindings/boundary.cpp. */
export interface BoundaryExports {
  stackSave(): number;
  stackRestore(pointer: number): void;
  startEmbind(): void;
  translateException(rethrow: () => never, make: typeof makeError): errors.TreejitError;
}

/** A type as Embind registers it. A conversion that allocates adds a destructor and its pointer. */
interface WireType {
  toWireType(destructors: unknown[], value: unknown): unknown;
  fromWireType(wired: unknown): unknown;
}

type Callable = (...args: unknown[]) => unknown;

// In the order of ErrorKind.
const errorClasses = [
  errors.StructureError,
  errors.ShapeError,
  errors.DTypeError,
  errors.ValueError,
  errors.TraceError,
  errors.LimitError,
  errors.FormatError,
  errors.DeviceError,
  errors.InternalError,
];

function makeError(kind: number, message: string, path: string): errors.TreejitError {
  return new errorClasses[kind]!(message, path);
}

function isWasmException(thrown: unknown): boolean {
  return Object.prototype.toString.call(thrown) === '[object WebAssembly.Exception]';
}

export class Boundary {
  /** Set once the module is instantiated. */
  glue!: BoundaryExports;
  #hasEmbind = false;
  #translating: unknown;

  /** The glue with Embind's functions, which are registered when they are first wanted. */
  get embind(): BoundaryExports {
    if (!this.#hasEmbind) this.glue.startEmbind();
    this.#hasEmbind = true;
    return this.glue;
  }

  /** Gives what to throw for `thrown`, which escaped from a call made with this stack pointer. */
  recover(thrown: unknown, stack: number): unknown {
    this.glue.stackRestore(stack);
    if (thrown instanceof WebAssembly.RuntimeError) {
      const message = `treejit stopped with "${thrown.message}". This is a fault in treejit; please report it.`;
      return new errors.InternalError(message, '', { cause: thrown });
    }
    // A callback's own exception passes as it is, even one from some other WebAssembly module.
    if (!isWasmException(thrown) || thrown === this.#translating) return thrown;
    this.#translating = thrown;
    try {
      return this.embind.translateException(() => {
        throw thrown;
      }, makeError);
    } finally {
      this.#translating = undefined;
    }
  }

  /** Wraps a raw export. */
  guard(exported: Callable): Callable {
    const { stackSave } = this.glue;
    return (...args) => {
      const stack = stackSave();
      try {
        return exported(...args);
      } catch (thrown) {
        throw this.recover(thrown, stack);
      }
    };
  }

  /**
   * Stands in for Embind's `craftInvokerFunction` (see cmake/glue-prefix.js), whose functions leak
   * their converted arguments on an exception and cannot be re-entered.
   */
  readonly craftInvoker = (
    _name: string,
    [resultType, selfType, ...parameterTypes]: [WireType, WireType | null, ...WireType[]],
    owner: unknown,
    invoker: Callable,
    target: number,
  ): Callable => {
    const call = (self: unknown, args: unknown[]): unknown => {
      const destructors: unknown[] = [];
      const stack = this.glue.stackSave();
      try {
        const wired: unknown[] = [target];
        if (selfType && owner) wired.push(selfType.toWireType(destructors, self));
        for (let index = 0; index < parameterTypes.length; index++) {
          wired.push(parameterTypes[index]!.toWireType(destructors, args[index]));
        }
        return resultType.fromWireType(invoker(...wired));
      } catch (thrown) {
        throw this.recover(thrown, stack);
      } finally {
        while (destructors.length > 0) {
          const pointer = destructors.pop();
          (destructors.pop() as Callable)(pointer);
        }
      }
    };
    return function (this: unknown, ...args) {
      return call(this, args);
    };
  };
}
