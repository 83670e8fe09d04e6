// Derivatives by arguments or by Variables.
import { requireFunction, requireOptions } from '../checks.js';
import { DTypeError, ShapeError, ValueError } from '../errors.js';
import { inTrace } from '../function/in-trace.js';
import type { AnyFunction } from '../function/jit.js';
import { named } from '../function/named.js';
import { unpromised } from '../function/outline.js';
import { Variable } from '../function/variable.js';
import { spellGiven } from '../nest/spelling.js';
import type { Substitute } from '../nest/types.js';
import { isComplex, type TypedArray } from '../tensor/dtype.js';
import { Tensor } from '../tensor/tensor.js';
import { applyStep, Step } from './steps.js';
import { differentiable, shapedLike, TensorTree, watching } from './watched.js';

export interface GradOptions {
  /** The argument to differentiate by, 0 by default. A list gives a list of derivatives. */
  argnums?: number | readonly number[];
  /** Whether the function gives `[value, aux]`, where `aux` is only passed on. */
  hasAux?: boolean;
  /** A structure of Variables to differentiate by, in place of arguments. */
  wrt?: unknown;
}

/** `Tree` with a `Leaf` for each tensor, Variable and typed array. */
export type WithTensors<Tree, Leaf = Tensor> = Substitute<
  Tree,
  Tensor | Variable | TypedArray,
  Leaf
>;

type Picked<Args extends unknown[], Positions> = Positions extends number
  ? Args[Positions]
  : { -readonly [Key in keyof Positions]: Picked<Args, Positions[Key]> };

type Inputs<Body extends AnyFunction, Options> = Options extends { wrt: infer Variables }
  ? Variables
  : Picked<Parameters<Body>, Options extends { argnums: infer Positions } ? Positions : 0>;

type Value<Body extends AnyFunction, Options> = Options extends { hasAux: true }
  ? Extract<ReturnType<Body>, readonly unknown[]>[0]
  : ReturnType<Body>;

type Transformed<Body extends AnyFunction, Options, Derivative> = (
  ...args: Parameters<Body>
) => Options extends { hasAux: true }
  ? [Derivative, Extract<ReturnType<Body>, readonly unknown[]>[1]]
  : Derivative;

function checkOptions(caller: string, body: unknown, options: GradOptions): void {
  requireFunction(body, caller);
  requireOptions(options, ['argnums', 'hasAux', 'wrt'], caller);
  const { argnums, wrt } = options;
  if (argnums !== undefined && wrt !== undefined) {
    throw new ValueError(
      `${caller}: give argnums or wrt, not both. To differentiate by arguments and Variables ` +
        'together, pass the Variables as arguments.',
    );
  }
  const positions = [argnums ?? 0].flat();
  if (
    !positions.every((at) => Number.isInteger(at) && at >= 0) ||
    new Set(positions).size < positions.length
  ) {
    throw new ValueError(
      `${caller}: argnums is the position of an argument, or a list of different ones, but got ` +
        `${JSON.stringify(argnums)}.`,
    );
  }
}

function variablesIn(wrt: unknown): TensorTree {
  const inputs = differentiable(wrt, 'wrt');
  const other = inputs.places.findIndex(
    (place) => !(inputs.outline.leaves[place] instanceof Variable),
  );
  if (other < 0) return inputs;
  throw ValueError.at(
    inputs.pathOf(other),
    'expected a Variable. To differentiate by a tensor, pass it as an ' +
      'argument and use argnums.',
  );
}

/** Gives the derivative of `value`. `arrange` puts one tensor for each mark into a structure. */
type Rule = (
  value: unknown,
  marks: Tensor[],
  arrange: (parts: Tensor[]) => unknown,
  name: string,
) => unknown;

function transform(
  caller: string,
  body: AnyFunction,
  options: GradOptions,
  rule: Rule,
  givesValue = false,
): never {
  checkOptions(caller, body, options);
  const { argnums = 0, hasAux, wrt } = options;
  const name = `${caller}(${body.name || 'anonymous'})`;
  const positions = wrt === undefined ? [argnums].flat() : [];

  const differentiate = (args: unknown[]) => {
    const trees = positions.map((position) => {
      if (position < args.length) return differentiable(args[position], `args[${position}]`);
      throw new ValueError(
        `${name} differentiates by args[${position}], but got ${args.length} arguments. Pass ` +
          'it, or choose with argnums or wrt.',
        `args[${position}]`,
      );
    });
    if (wrt !== undefined) trees.push(variablesIn(wrt));
    const [result, marks] = watching(trees, (marked) => {
      positions.forEach((position, index) => (args[position] = marked[index]));
      return unpromised(body(...(args as never[])));
    });
    if (hasAux && !(Array.isArray(result) && result.length === 2)) {
      throw new ValueError(`result: with hasAux, ${name} needs [value, aux].`, 'result');
    }
    const [value, aux] = hasAux ? (result as unknown[]) : [result];
    const arrange = (parts: Tensor[]) => {
      const derivatives = shapedLike(trees, parts);
      return Array.isArray(argnums) ? derivatives : derivatives[0];
    };
    const derivative = rule(value, marks, arrange, name);
    if (givesValue) return [result, derivative];
    return hasAux ? [derivative, aux] : derivative;
  };
  return named(
    (...args: unknown[]) => inTrace(name, () => differentiate(args)),
    name,
    body,
  ) as never;
}

const gradientRule: Rule = (value, marks, arrange, name) => {
  const start = `result: ${name} needs a real scalar tensor, but got`;
  if (!(value instanceof Tensor)) {
    const actual = spellGiven(value);
    throw new ValueError(`${start} ${actual}. To give more than the loss, use hasAux.`, 'result');
  }
  if (value.rank > 0) {
    const remedy = 'Reduce it with sum or mean, or use tj.jacobian.';
    throw new ShapeError(`${start} ${value.type.toString()}. ${remedy}`, 'result');
  }
  if (!value.type.isInexact || isComplex(value.dtype)) {
    const remedy = 'Convert it with astype, real or abs.';
    throw new DTypeError(`${start} ${value.type.toString()}. ${remedy}`, 'result');
  }
  return arrange(applyStep(Step.Gradient, [[value], marks]));
};

const jacobianRule: Rule = (value, marks, arrange) => {
  const outputs = new TensorTree(value, 'result');
  return outputs.with(
    outputs.tensors.map((output) => arrange(applyStep(Step.Jacobian, [[output], marks]))),
  );
};

/** The gradient of a function that gives a real scalar, in the structure of what it is taken by. */
export function grad<Body extends AnyFunction, const Options extends GradOptions = object>(
  body: Body,
  options?: Options,
): Transformed<Body, Options, WithTensors<Inputs<Body, Options>>> {
  return transform('grad', body, options ?? {}, gradientRule);
}

/** Like `grad`, and gives `[value, grads]`; with `hasAux`, `[[value, aux], grads]`. */
export function valueAndGrad<Body extends AnyFunction, const Options extends GradOptions = object>(
  body: Body,
  options?: Options,
): (...args: Parameters<Body>) => [ReturnType<Body>, WithTensors<Inputs<Body, Options>>] {
  return transform('valueAndGrad', body, options ?? {}, gradientRule, true);
}

/** For each output and within it each input, a tensor with the output's axes and then the input's. */
export function jacobian<Body extends AnyFunction, const Options extends GradOptions = object>(
  body: Body,
  options?: Options,
): Transformed<
  Body,
  Options,
  WithTensors<Value<Body, Options>, WithTensors<Inputs<Body, Options>>>
> {
  return transform('jacobian', body, options ?? {}, jacobianRule);
}

type Twice<Tree> = WithTensors<Tree, WithTensors<Tree>>;

/** The Jacobian of the Jacobian: for a scalar function, a block for each pair of inputs. */
export function hessian<Body extends AnyFunction, const Options extends GradOptions = object>(
  body: Body,
  options?: Options,
): Transformed<Body, Options, WithTensors<Value<Body, Options>, Twice<Inputs<Body, Options>>>> {
  const isScalar = (value: unknown) =>
    value instanceof Tensor && value.rank === 0 && !isComplex(value.dtype);
  const firstRule: Rule = (value, ...rest) =>
    (isScalar(value) ? gradientRule : jacobianRule)(value, ...rest);
  const first = named(transform('hessian', body, options ?? {}, firstRule), body.name, body);
  return transform('hessian', first, options ?? {}, jacobianRule);
}
