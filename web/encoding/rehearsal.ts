// Learns what each step of an encoder takes and gives, from one round on zeros.
import { dryRun } from '../function/concrete.js';
import { Outline } from '../function/outline.js';
import { requireFit } from '../spec/check.js';
import type { Spec } from '../spec/spec.js';
import { ones, zeros } from '../tensor/index.js';
import type { Encoder } from './encoder.js';
import { Layout } from './layout.js';

/** The count of summands comes in the input's dtype, if that is a float, so as to keep precision. */
export const countDType = ({ dtype }: Spec) => (dtype.startsWith('float') ? dtype : 'int32');

function playRound(encoder: Encoder, spec: Spec) {
  const state = encoder.initialState();
  const [encodeParams, decodeParams] = encoder.getParams(state);
  const [before, after] = encoder.splitParamsByCommutingStructure(decodeParams);
  const x = zeros(spec.shape as number[], spec.dtype);
  const [encoded, updates, shapes] = encoder.encode(x, encodeParams);
  const summand = encoder.decodeBeforeSum(encoded, before, shapes);
  const decoded = encoder.decodeAfterSum(summand, after, ones([], countDType(spec)), shapes);
  const remedy = "The stages must decode to their input's dtype and shape.";
  requireFit(new Outline(spec, 'spec'), new Outline(decoded, 'decoded'), remedy);
  const varies = encoder.variesAt.bind(encoder);
  return {
    state: new Layout('state', state),
    encodeParams: new Layout('params', encodeParams),
    decodeParams: new Layout('params', decodeParams),
    beforeSumParams: new Layout('params', before),
    afterSumParams: new Layout('params', after),
    encoded: new Layout('encoded', encoded, varies),
    shapes: new Layout('shapes', shapes),
    updates: new Layout('updates', updates),
    summand: new Layout('sum', summand, (path) => path.length > 0 && varies(path.slice(0, -1))),
  };
}

export type Layouts = ReturnType<typeof playRound>;

/** Where it can, this only traces the round, and so computes nothing. */
export function rehearse(encoder: Encoder, spec: Spec): Layouts {
  if (!encoder.isTraceable) return playRound(encoder, spec);
  let layouts: Layouts | undefined;
  dryRun('the encoder', () => void (layouts = playRound(encoder, spec)));
  return layouts!;
}
