// Passes the page's input to the module, and only what is meant for the inspector. GLFW follows
// the pointer by itself.
import type { Elements } from './elements.js';
import type { ViewerBindings } from './module.js';

const pointerEvents = ['mousemove', 'mousedown', 'mouseup', 'mouseenter', 'mouseleave'];
const touchEvents = ['touchstart', 'touchmove', 'touchend'];
// ImGui scrolls five lines for each step of the wheel.
const pixelsPerStep = 90;

export function connectPointer(
  { canvas, field }: Elements,
  viewer: ViewerBindings,
  wake: () => void,
): void {
  for (const type of [...pointerEvents, ...touchEvents])
    canvas.addEventListener(type, wake, { passive: true });
  // So that a drag goes on outside the canvas.
  canvas.addEventListener('pointerdown', (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener('mousedown', (event) => {
    event.preventDefault();
    field.focus({ preventScroll: true });
  });
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    // A pinch arrives as small movements with Control held. Firefox reports pixels if asked in
    // this order.
    const { deltaX, deltaY, deltaMode } = event;
    const step = deltaMode !== WheelEvent.DOM_DELTA_PIXEL ? 3 : event.ctrlKey ? 25 : pixelsPerStep;
    viewer.scroll(-deltaX / step, -deltaY / step);
    wake();
  };
  canvas.addEventListener('wheel', onWheel, { passive: false });
}

export function connectKeyboard(
  { field }: Elements,
  viewer: ViewerBindings,
  wake: () => void,
): void {
  const listen = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    handle: (event: HTMLElementEventMap[Type]) => void,
  ): void =>
    field.addEventListener(type, (event) => {
      handle(event);
      wake();
    });
  const flushText = (): void => {
    viewer.type(field.value);
    field.value = '';
  };

  listen('keydown', (event) => {
    // Tab stays the page's, so that the keyboard is never trapped.
    if (event.key === 'Tab' || event.isComposing) return;
    const isCommand = event.ctrlKey || event.metaKey;
    if ((isCommand && event.key === 'f') || /^(Arrow|Page|Home|End)/.test(event.key))
      event.preventDefault();
    viewer.changeKey(event.keyCode, 1);
    // macOS sends no keyup while Command is held.
    if (event.metaKey && !/^(Meta|Shift|Alt|Control)$/.test(event.key))
      viewer.changeKey(event.keyCode, 0);
  });
  listen('keyup', (event) => viewer.changeKey(event.keyCode, 0));
  listen('blur', () => viewer.releaseKeys());
  listen('compositionend', flushText);
  listen('input', (event) => {
    if (!(event as InputEvent).isComposing) flushText();
  });
  listen('paste', (event) => {
    event.preventDefault();
    viewer.offerPaste(event.clipboardData?.getData('text/plain') ?? '');
  });
}

export function connectDrops({ root }: Elements, open: (files: Iterable<File>) => void): void {
  root.addEventListener('dragover', (event) => event.preventDefault());
  root.addEventListener('drop', (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files ?? []);
  });
}
