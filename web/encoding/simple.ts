// One sender, many receivers.
import type { Spec } from '../spec/spec.js';
import type { Tensor } from '../tensor/index.js';
import type { Bundle, Payload } from './bundle.js';
import { Wrapper, type EncoderChoice, type InputOf, type TensorsOf } from './wrapper.js';

/** An encoder whose payloads hold all that decoding needs. */
export class SimpleEncoder<Specs = Spec> {
  readonly inputTensorspec: Specs;
  readonly #wrapper: Wrapper;
  readonly #payload: Bundle;

  /** `spec` has every size known. It may also be a structure of specs. */
  constructor(encoder: EncoderChoice, spec: Specs) {
    this.inputTensorspec = spec;
    this.#wrapper = new Wrapper(encoder, spec);
    this.#payload = this.#wrapper.mapping('payload', [
      ['encoded_tensors', 'encoded'],
      ['params', 'decodeParams'],
      ['shapes', 'shapes'],
    ]);
  }

  initialState(): Tensor[] {
    return this.#wrapper.initialState();
  }

  /** Gives the payload, and the state for the next call. */
  encode(x: InputOf<Specs>, state?: readonly Tensor[] | null): [payload: Payload, state: Tensor[]] {
    const wrapper = this.#wrapper;
    const states = wrapper.state.fromList(state ?? this.initialState());
    const params = wrapper.paramsOf(states).map(([encode, decode], leaf) => {
      const { encodeParams, decodeParams } = wrapper.codecs[leaf]!.layouts;
      return { encode: encodeParams.flatten(encode), decode: decodeParams.flatten(decode) };
    });
    const leaves = wrapper.encode(
      x,
      params.map(({ encode }) => encode),
    );
    const sent = leaves.flatMap(({ encoded, shapes }, at) => [encoded, params[at]!.decode, shapes]);
    const updates = wrapper.aggregate([leaves.flatMap((leaf) => leaf.updates)]);
    return [this.#payload.toMapping(sent), wrapper.updateState(states, updates)];
  }

  decode(payload: Readonly<Payload>): TensorsOf<Specs> {
    const wrapper = this.#wrapper;
    const groups = this.#payload.fromMapping(payload);
    const leaves = wrapper.codecs.flatMap((_, leaf) => {
      const [encoded, params, shapes] = groups.slice(3 * leaf, 3 * leaf + 3);
      const sent = { encoded: encoded!, params: params!, shapes: shapes! };
      return wrapper.decode('decode', leaf, sent, 'encoded_tensors');
    });
    return wrapper.assemble(leaves) as TensorsOf<Specs>;
  }
}

/** For one sender. `spec`, which may be a structure of specs, has every size known. */
export function asSimpleEncoder<Specs>(encoder: EncoderChoice, spec: Specs): SimpleEncoder<Specs> {
  return new SimpleEncoder(encoder, spec);
}
