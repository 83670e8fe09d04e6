// Mounts inspectors, one to a container.
import { ValueError } from '../errors.js';
import { Snapshot, type CaptureOptions } from './capture.js';
import { Inspector, panelNumber, type Panel, type Theme } from './inspector.js';

export interface InspectOptions extends CaptureOptions {
  /** The element to fill. Without one, the page's inspector is used, or one opens as a dock. */
  readonly container?: Element;
  readonly panel?: Panel;
  /** By default, the system's. */
  readonly theme?: Theme;
  /** Whether it follows this page's functions, as it does by default, or only shows files. */
  readonly live?: boolean;
  /** Is told of the first theme, and of each change. */
  readonly onThemeChange?: (theme: Theme) => void;
}

const mounted = new Map<Element | undefined, Promise<Inspector>>();

function download(bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement('a'), { href, download: 'capture.treejit' }).click();
  URL.revokeObjectURL(href);
}

async function mount(
  options: InspectOptions,
  firstPanel: Panel,
  forget: () => void,
): Promise<Inspector> {
  const { container } = options;
  const { Viewer } = await import('./viewer/index.js');
  const viewer = await Viewer.mount(container, {
    saveCapture: () =>
      void viewer.attempt('Cannot save', async () => download(await inspector.capture())),
    // Not at once, as the click is seen in the middle of a frame.
    ...(!container && { close: () => queueMicrotask(() => inspector.close()) }),
  });
  viewer.onThemeChange = options.onThemeChange;
  const inspector: Inspector = new Inspector(viewer, options.live ?? true, forget);
  inspector.setTheme(matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  inspector.showPanel(firstPanel);
  return inspector;
}

async function inspectorFor(options: InspectOptions, firstPanel: Panel): Promise<Inspector> {
  const { container } = options;
  const known = container ? mounted.get(container) : Array.from(mounted.values()).at(-1);
  if (known) {
    const inspector = await known;
    if (container ? container.contains(inspector.element) : inspector.element.isConnected)
      return inspector;
    // The page has removed it.
    inspector.close();
    return inspectorFor(options, firstPanel);
  }
  const forget = (): void => {
    if (mounted.get(container) === pending) mounted.delete(container);
  };
  const pending: Promise<Inspector> = mount(options, firstPanel, forget);
  mounted.set(container, pending);
  pending.catch(forget);
  return pending;
}

/**
 * Shows this page's jitted functions, live, and `value` as it is now. A later call shows its value
 * in the same inspector. The viewer's code is loaded on first use.
 */
export async function inspect(value?: unknown, options: InspectOptions = {}): Promise<Inspector> {
  if (typeof document === 'undefined') {
    throw new ValueError(
      'inspect() draws in a web page. In Node or a worker, write `await capture()` to a file, and ' +
        'run `npx treejit inspect FILE`.',
    );
  }
  const { container, compare, panel, theme } = options;
  if (container !== undefined && !(container instanceof Element)) {
    throw new ValueError(
      `options.container: expected an element, but got ${String(container)}.`,
      'options.container',
    );
  }
  if (panel !== undefined) panelNumber(panel);
  const snapshot =
    value === undefined && compare === undefined ? undefined : new Snapshot(value, options);
  const firstPanel =
    compare !== undefined
      ? 'compare'
      : snapshot || options.live === false
        ? 'structure'
        : 'functions';
  const inspector = await inspectorFor(options, firstPanel);
  if (theme) inspector.setTheme(theme);
  if (panel) inspector.showPanel(panel);
  if (snapshot) await inspector.showSnapshot(snapshot);
  else inspector.refresh();
  return inspector;
}
