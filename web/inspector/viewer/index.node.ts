// Node's build leaves out the viewer and its fonts. Only a simulated page could get this far.
import { DeviceError } from '../../errors.js';

export const Viewer = {
  mount(): never {
    throw new DeviceError('The inspector needs a browser with WebGL 2. In Node, use capture().');
  },
};
