import * as tj from 'treejit';
import { inspect } from 'treejit/inspector';

const ramp = tj.linspace(-3, 3, 65);
const [x, y] = [ramp.reshape([65, 1]), ramp];
const radius = x.mul(x).add(y.mul(y)).sqrt();
const ripple = (k) => radius.mul(k).sin().div(radius);

const layer = (k) => ({
  heads: tj.stack([1, 2, 3].map((h) => ripple(k * h))),
  bias: ramp.mul(k).cos(),
});

// Something divides zero by zero. Select a tensor,
// then hover over its heat map, or scroll to zoom.
await inspect({
  layers: [layer(4), layer(2), layer(1)],
  mask: tj.eye(6).astype('bool'),
  config: { name: 'ripples', größe: 65, σ: 0.02 },
});
