// Federated averaging: clients train on their own digits, and send only how the parameters moved.
import * as tj from 'treejit';
import { asGatherEncoder, payloadFromBytes, payloadToBytes } from 'treejit/encoding';
import { initialParameters, loss } from '../digits/model.js';
import { shuffledBatches } from '../digits/train.js';

const { map } = tj.nest;
const rate = 0.1;

const descend = tj.jit(function descend(parameters, batch) {
  return map((p, g) => p.sub(g.mul(rate)), parameters, tj.grad(loss)(parameters, batch));
});

function localUpdate(parameters, digits, key) {
  const trained = shuffledBatches(digits, key).reduce((p, batch) => descend(p, batch), parameters);
  return map((after, before) => after.sub(before), trained, parameters);
}

// Yields the parameters after each round, and how many bytes the clients have sent so far.
export function* federatedAveraging(clients, encoder, rounds) {
  let parameters = initialParameters(1);
  const gather = asGatherEncoder(encoder, tj.specOf(parameters));
  let sentBytes = 0;
  for (let round = 1; round <= rounds; round++) {
    const [encodeParams, beforeSum, afterSum] = gather.getParams();
    const keys = tj.random.split(tj.random.key(round), clients.length);
    const messages = clients.map((digits, client) => {
      const [payload] = gather.encode(localUpdate(parameters, digits, keys[client]), encodeParams);
      return payloadToBytes(payload);
    });

    // The server adds the updates while they are still rotated, and rotates back once.
    const sum = messages
      .map((bytes) => gather.decodeBeforeSum(payloadFromBytes(bytes), beforeSum))
      .reduce((total, next) => map((a, b) => a.add(b), total, next));
    const moved = gather.decodeAfterSum(sum, afterSum, messages.length);
    parameters = map((p, total) => p.add(total.div(messages.length)), parameters, moved);
    for (const bytes of messages) sentBytes += bytes.length;
    yield { round, parameters, sentBytes };
  }
}
