import { loadDigits, trainClassifier } from 'examples';

// Trains a convolutional network with Adam on 8,000 digits
// from MNIST (LeCun, Cortes and Burges), and tests it on
// 2,000 others. See examples/digits/.
await trainClassifier(await loadDigits(), { epochs: 4 });
