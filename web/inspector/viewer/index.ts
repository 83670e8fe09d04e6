// One inspector on a page: its elements, its module, and frames that are drawn only on demand.
import { createElements, fillMirror, type Elements } from './elements.js';
import { connectDrops, connectKeyboard, connectPointer } from './input.js';
import { fontBytes, loadViewer, type Host, type ViewerBindings } from './module.js';

export type Commands = Pick<Host, 'saveCapture' | 'close'>;

export type FileSource = Blob | URL | Uint8Array | ArrayBuffer;

async function bytesOf(source: FileSource): Promise<Uint8Array> {
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  // The module goes on reading them, so the caller's own must be copied.
  if (!(source instanceof URL))
    return new Uint8Array(source instanceof ArrayBuffer ? source.slice(0) : source);
  const response = await fetch(source);
  if (!response.ok)
    throw new Error(`The server answered ${response.status} ${response.statusText}.`);
  return new Uint8Array(await response.arrayBuffer());
}

export class Viewer {
  readonly #elements: Elements;
  readonly #bindings: ViewerBindings;
  readonly #requestedFonts = new Set<number>();
  readonly #resizes = new ResizeObserver((entries) => this.#resize(entries.at(-1)!));
  #density = 0;
  #frame = 0;
  #hasChanged = false;
  #isClosed = false;
  #transcript = '';
  #wasDark: boolean | undefined;

  /** Told of the first theme, and of each change. */
  onThemeChange: ((theme: 'light' | 'dark') => void) | undefined;

  static async mount(container: Element | undefined, commands: Commands): Promise<Viewer> {
    const elements = createElements(container);
    try {
      return new Viewer(elements, await loadViewer(elements.canvas), commands);
    } catch (error) {
      elements.root.remove();
      throw error;
    }
  }

  private constructor(elements: Elements, bindings: ViewerBindings, commands: Commands) {
    this.#elements = elements;
    this.#bindings = bindings;
    bindings.start({
      ...commands,
      isApple: /Mac|iPhone|iPad/.test(navigator.userAgent),
      loadFont: (file) => this.#loadFont(file),
      copy: (text) => this.attempt('Cannot copy', () => navigator.clipboard.writeText(text)),
      chooseFile: () => this.#chooseFile(),
    });
    const wake = (): void => this.change(() => {});
    connectPointer(elements, bindings, wake);
    connectKeyboard(elements, bindings, wake);
    connectDrops(elements, (files) => void this.#openFiles(files));
    // A new density changes this box, though not the ordinary one. Safari has only that.
    const countsPixels = 'devicePixelContentBoxSize' in ResizeObserverEntry.prototype;
    this.#resizes.observe(elements.root, {
      box: countsPixels ? 'device-pixel-content-box' : 'content-box',
    });
  }

  get element(): HTMLElement {
    return this.#elements.root;
  }

  focus(): void {
    this.#elements.field.focus({ preventScroll: true });
  }

  /** Acts on the module, unless the inspector is closed, and has the result drawn. */
  change(act: (bindings: ViewerBindings) => void): void {
    if (this.#isClosed) return;
    act(this.#bindings);
    this.#hasChanged = true;
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /** If the work fails, the inspector says why. */
  async attempt(title: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      // Not at once, as the module may be in the middle of a frame.
      await Promise.resolve();
      const message = error instanceof Error ? error.message : String(error);
      this.change((bindings) => bindings.reportProblem(title, message));
    }
  }

  open(source: FileSource, name: string): Promise<void> {
    return this.attempt(`Cannot open ${name}`, async () => {
      const bytes = await bytesOf(source);
      this.change((bindings) => bindings.open(bytes, name));
    });
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#resizes.disconnect();
    cancelAnimationFrame(this.#frame);
    this.#elements.root.remove();
    this.#bindings.stop();
    // Browsers allow few contexts, and collect unused ones late.
    this.#elements.canvas.getContext('webgl2')?.getExtension('WEBGL_lose_context')?.loseContext();
  }

  #resize({ contentRect }: ResizeObserverEntry): void {
    const [width, height] = [contentRect.width, contentRect.height].map((length) =>
      Math.round(length * devicePixelRatio),
    );
    this.#density = width && height ? devicePixelRatio : 0;
    if (this.#density === 0) return;
    this.change((bindings) => bindings.resize(width!, height!));
    // Resizing clears the canvas, which must not be seen.
    cancelAnimationFrame(this.#frame);
    this.#draw();
  }

  #draw(): void {
    this.#frame = 0;
    if (this.#density === 0) return;
    const wantsAnother = this.#bindings.draw(this.#density, this.#hasChanged);
    this.#hasChanged = false;
    this.#elements.canvas.style.cursor = this.#bindings.cursor();
    if (wantsAnother) {
      this.#frame ||= requestAnimationFrame(() => this.#draw());
      return;
    }
    const transcript = this.#bindings.transcript();
    if (transcript !== this.#transcript) fillMirror(this.#elements.mirror, transcript);
    this.#transcript = transcript;
    const isDark = this.#bindings.isDark();
    if (isDark !== this.#wasDark) this.onThemeChange?.(isDark ? 'dark' : 'light');
    this.#wasDark = isDark;
  }

  #loadFont(file: number): void {
    if (this.#requestedFonts.has(file)) return;
    this.#requestedFonts.add(file);
    void this.attempt('Cannot load a font', async () => {
      const bytes = await fontBytes(file);
      this.change((bindings) => bindings.addFont(file, bytes));
    });
  }

  #chooseFile(): void {
    const picker = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
    picker.addEventListener('change', () => void this.#openFiles(picker.files ?? []));
    picker.click();
  }

  async #openFiles(files: Iterable<File>): Promise<void> {
    // A drop's list is emptied when its event ends.
    const chosen = Array.from(files);
    for (const file of chosen) await this.open(file, file.name);
  }
}
