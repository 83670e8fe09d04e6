// The handle of an inspector in a page.
import { ValueError } from '../errors.js';
import { Snapshot, type CaptureOptions } from './capture.js';
import { Feed } from './feed.js';
import type { FileSource, Viewer } from './viewer/index.js';

// In the order of App::Panel.
const panels = ['structure', 'compare', 'functions', 'graph', 'timeline'] as const;
export type Panel = (typeof panels)[number];
export type Theme = 'light' | 'dark';

const noActivity = '{"functions":[],"programs":[],"calls":[],"heap":[]}';

export function panelNumber(panel: Panel): number {
  if (panels.includes(panel)) return panels.indexOf(panel);
  throw new ValueError(`There is no panel "${String(panel)}". Choose from ${panels.join(', ')}.`);
}

/** The viewer that `inspect` has put in a page. */
export class Inspector {
  readonly #viewer: Viewer;
  readonly #onClose: () => void;
  #feed: Feed | undefined;
  #snapshot = new Snapshot(undefined, {});

  /** @internal */
  constructor(viewer: Viewer, isLive: boolean, onClose: () => void) {
    this.#viewer = viewer;
    this.#onClose = onClose;
    if (isLive) this.#feed = new Feed((json) => viewer.change((bindings) => bindings.update(json)));
  }

  get element(): HTMLElement {
    return this.#viewer.element;
  }

  /** Shows a value as it is now, in place of the values and files shown so far. */
  async show(value: unknown, options: CaptureOptions = {}): Promise<void> {
    await this.showSnapshot(new Snapshot(value, options));
  }

  /** @internal */
  async showSnapshot(snapshot: Snapshot): Promise<void> {
    this.#snapshot = snapshot;
    const file = await snapshot.toFile(noActivity);
    // A later value may have overtaken one that was waiting for a device.
    if (snapshot !== this.#snapshot) return;
    this.#viewer.change((bindings) => {
      if (bindings.replaceValues(file)) this.#feed?.rewind();
    });
    this.refresh();
  }

  /** Opens a capture or a data file. If it is broken, the inspector says why. */
  open(source: FileSource, name = source instanceof File ? source.name : 'file'): Promise<void> {
    return this.#viewer.open(source, name);
  }

  showPanel(panel: Panel): void {
    const number = panelNumber(panel);
    this.#viewer.change((bindings) => bindings.showPanel(number));
  }

  setTheme(theme: Theme): void {
    this.#viewer.change((bindings) => bindings.setTheme(theme === 'dark'));
  }

  /** Catches up with the program now. It does so by itself a few times a second. */
  refresh(): void {
    this.#feed?.poll();
  }

  /** Drops the values, and hides the functions that exist so far. Their caches are untouched. */
  clear(): Promise<void> {
    this.#feed?.hideExistingFunctions();
    return this.show(undefined);
  }

  /** The bytes of a capture file with the program's functions and the value that is shown. */
  capture(): Promise<Uint8Array<ArrayBuffer>> {
    return this.#snapshot.toFile(this.#feed?.whole() ?? noActivity);
  }

  /** Gives it the keyboard. */
  focus(): void {
    this.#viewer.focus();
  }

  /** Removes it from the page, and stops recording calls. */
  close(): void {
    this.#feed?.stop();
    this.#feed = undefined;
    this.#viewer.close();
    this.#onClose();
  }
}
