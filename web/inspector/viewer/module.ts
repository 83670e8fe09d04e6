// The inspector's C++ module and its fonts. Each inspector has an instance of its own.
import { instantiate } from '../../core/index.js';
import { embeddedBytes } from './embedded.js';
import { createCore } from './glue.js';

/** What the module asks of the page. A command that is left out gets no button. */
export interface Host {
  readonly isApple: boolean;
  loadFont(file: number): void;
  copy(text: string): void;
  chooseFile(): void;
  saveCapture?(): void;
  close?(): void;
}

/** inspector/platform/browser.cpp */
export interface ViewerBindings {
  addFont(file: number, bytes: Uint8Array): void;
  start(host: Host): void;
  stop(): void;
  /** In device pixels. */
  resize(width: number, height: number): void;
  /** Gives whether another frame is needed. */
  draw(density: number, hasChanged: boolean): boolean;
  cursor(): string;
  transcript(): string;
  changeKey(keyCode: number, isDown: 0 | 1): void;
  releaseKeys(): void;
  type(text: string): void;
  offerPaste(text: string): void;
  scroll(x: number, y: number): void;
  setTheme(isDark: boolean): void;
  isDark(): boolean;
  /** The bytes are read in place for as long as the file is open. */
  open(bytes: Uint8Array, name: string): void;
  /** Gives whether the next update has to repeat every program. */
  replaceValues(capture: Uint8Array): boolean;
  update(activity: string): void;
  showPanel(panel: number): void;
  reportProblem(title: string, message: string): void;
}

// In the order of FontFile. Those after the first three load only when some text needs them.
const fonts = [
  () => import('font:sans'),
  () => import('font:bold'),
  () => import('font:mono'),
  () => import('font:symbols'),
  () => import('font:cjk'),
  () => import('font:emoji'),
];

export async function fontBytes(file: number): Promise<Uint8Array> {
  return (await fonts[file]!()).embeddedBytes();
}

let compiled: Promise<WebAssembly.Module> | undefined;

export async function loadViewer(canvas: HTMLCanvasElement): Promise<ViewerBindings> {
  compiled ??= WebAssembly.compile(embeddedBytes());
  const [module, ...mainFonts] = await Promise.all([
    compiled,
    fontBytes(0),
    fontBytes(1),
    fontBytes(2),
  ]);
  const withCanvas: typeof createCore = (settings) =>
    createCore(Object.assign(settings, { canvas }));
  const viewer = instantiate(withCanvas, module).embind as ViewerBindings;
  mainFonts.forEach((bytes, file) => viewer.addFont(file, bytes));
  return viewer;
}
