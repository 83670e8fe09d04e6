import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { mapToDevice, pmap, setThreads, workers } from 'treejit/parallel';
import { simulate } from '../../../examples/amplitude/events.js';
import { terms } from '../../../examples/amplitude/likelihood.js';
import { trueParameters } from '../../../examples/amplitude/model.js';
import { resultWithHelp } from '../../support/large-kernels.js';

const count = 30_001;
const [events] = simulate({ count, batchSize: count, seed: 3 });
const parameters = trueParameters();
const numbersOf = (tree) => tj.nest.leaves(tree).map((leaf) => leaf.item());

for (const [name, term] of Object.entries(terms)) {
  test(`the fit's ${name} term and its gradient agree on threads and on workers`, async () => {
    const slopes = tj.valueAndGrad(term);
    const local = tj.jit(slopes);
    await setThreads(1);
    const alone = numbersOf(local(parameters, events));
    assert.ok(alone.length > 5 && alone.every((value) => Math.abs(value) > 0));
    await setThreads(2);
    assert.deepEqual(numbersOf(resultWithHelp(() => local(parameters, events))), alone);

    const devices = await workers(2);
    const mapped = pmap(slopes, { combine: 'sum' });
    const partFor = (worker) => tj.nest.map((x) => x.get([':777', '777:'][worker]), events);
    for (const source of [events, partFor]) {
      const shards = await mapToDevice(source, devices);
      assert.notEqual(...shards.weight.sizes);
      numbersOf(await mapped(parameters, shards)).forEach((value, index) => {
        assert.ok(Math.abs(value / alone[index] - 1) < 1e-10, `${value} for ${alone[index]}`);
      });
    }
    devices.dispose();
  });
}
