import * as tj from 'treejit';
import { inspect } from 'treejit/inspector';

const specs = {
  images: tj.spec(['batch', 28, 28]),
  labels: tj.spec(['batch'], 'int32'),
  weights: tj.spec(['batch']),
  mask: tj.spec(['batch', null], 'bool'),
};

const batch = {
  images: tj.zeros([32, 28, 28]),
  labels: tj.zeros([32]),
  weights: tj.ones([30]),
  id: 'run 7',
};

await inspect(batch, { compare: specs });
