// The entry `treejit/inspector`. See docs/inspector.md.
export { record } from './activity.js';
export { capture, type CaptureOptions } from './capture.js';
export { inspect, type InspectOptions } from './inspect.js';
export type { Inspector, Panel, Theme } from './inspector.js';
