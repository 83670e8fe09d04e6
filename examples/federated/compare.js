// Trains the digit classifier twice over ten clients: with float32 updates, and with 4-bit ones.
import * as tj from 'treejit';
import { hadamardQuantization, identity } from 'treejit/encoding';
import { accuracy } from '../digits/model.js';
import { select, splitDigits } from '../digits/train.js';
import { plot } from '../support/plot.js';
import { progress } from '../support/progress.js';
import { federatedAveraging } from './averaging.js';

const clientCount = 10;

function picture(runs) {
  const panel = (xLabel, across) => ({
    xLabel,
    yLabel: 'Held-out digits right (%)',
    series: runs.map(({ label, history }) => ({
      label,
      x: history.map(across),
      y: history.map(({ percent }) => percent),
    })),
  });
  return plot([
    panel('Round', ({ round }) => round),
    panel('Sent by the clients (MB)', ({ sentBytes }) => sentBytes / 1e6),
  ]);
}

// Gives each run's last accuracy in percent, how many times fewer bytes 4 bits take, and an SVG.
export async function compareUploads(digits, { rounds }) {
  const { training, heldOut } = splitDigits(digits);
  const clients = Array.from({ length: clientCount }, (_, client) =>
    select(training, tj.arange(client, training.labels.size, clientCount)),
  );
  const runs = [
    { label: 'float32', encoder: identity(), history: [] },
    { label: '4-bit Hadamard', encoder: hadamardQuantization(4, { seed: 1 }), history: [] },
  ];
  let float32Bytes = 0;
  for (const { label, encoder, history } of runs) {
    for (const { round, parameters, sentBytes } of federatedAveraging(clients, encoder, rounds)) {
      const percent = 100 * accuracy(parameters, heldOut).item();
      history.push({ round, percent, sentBytes });
      // The bare numbers, with none of the paths and checksums that the encoded side pays for.
      float32Bytes = 4 * tj.nest.ravel(parameters)[0].size * clientCount * round;
      await progress(`${label}, round ${round} of ${rounds}: ${percent.toFixed(1)}% right`);
    }
  }
  const [plain, encoded] = runs.map(({ history }) => history.at(-1));
  const saving = float32Bytes / encoded.sentBytes;
  console.log(
    `4-bit updates: ${encoded.percent.toFixed(1)}% right, against ${plain.percent.toFixed(1)}%, ` +
      `with ${saving.toFixed(2)} times fewer bytes (${encoded.sentBytes}, not ${float32Bytes}).`,
  );
  return { plain: plain.percent, encoded: encoded.percent, saving, picture: picture(runs) };
}
