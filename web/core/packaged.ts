// Offers the package's own copy of the core. The build imports this into every entry but `manual`.
import { coreBytes } from './bytes.js';
import { offerCore } from './index.js';

offerCore(coreBytes);
