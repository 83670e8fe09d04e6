// The inspector's part of the page. Styles are set as properties, which a content security policy
// allows.

function styled<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: Partial<CSSStyleDeclaration>,
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element.style, style);
  return element;
}

export interface Elements {
  readonly root: HTMLElement;
  readonly canvas: HTMLCanvasElement;
  /** Holds the keyboard's focus: only an editable element gets composed and pasted text. */
  readonly field: HTMLTextAreaElement;
  /** The drawn text again, unseen, for screen readers. */
  readonly mirror: HTMLElement;
}

const docked = {
  position: 'fixed',
  inset: 'auto 0 0 0',
  height: 'max(320px, 50vh)',
  zIndex: '2147483647',
  boxShadow: '0 0 0 1px #8884, 0 -8px 32px #0003',
};

/** Fills the container, or without one the lower half of the window. */
export function createElements(container: Element | undefined): Elements {
  const root = styled('div', { position: 'relative', height: '100%', overflow: 'clip' });
  root.className = 'treejit-inspector';
  root.role = 'region';
  root.ariaLabel = 'treejit inspector';
  // GLFW removes `width` and `height`.
  const canvas = styled('canvas', {
    position: 'absolute',
    inset: '0',
    minWidth: '100%',
    maxWidth: '100%',
    minHeight: '100%',
    maxHeight: '100%',
  });
  const unseen = { position: 'absolute', inset: '0', opacity: '0', pointerEvents: 'none' };
  const field = styled('textarea', { ...unseen, top: '48px', width: '1px', height: '1px' });
  field.ariaLabel = 'Inspector keys: 1 to 5 choose a panel, arrows select, slash searches';
  field.autocapitalize = 'off';
  field.spellcheck = false;
  const mirror = styled('div', { ...unseen, font: '13px sans-serif', whiteSpace: 'pre' });
  root.append(canvas, field, mirror);

  if (!container) Object.assign(root.style, docked);
  (container ?? document.body).append(root);
  // A container that takes its height from its content gives none.
  if (root.clientHeight < 50) root.style.minHeight = '560px';
  return { root, canvas, field, mirror };
}

/** `transcript` is as inspector/platform/window.h describes it. */
export function fillMirror(mirror: HTMLElement, transcript: string): void {
  const pieces = Array.from(transcript.matchAll(/(.*?)\t(.*?)\t(.*)/g), ([, x, y, text]) => {
    const place = { left: `${x}px`, top: `${y}px`, transform: 'translate(-50%, -50%)' };
    const piece = styled('div', { position: 'absolute', ...place });
    piece.textContent = text!;
    return piece;
  });
  mirror.replaceChildren(...pieces);
}
