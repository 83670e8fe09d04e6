// The inspector in a Playwright page, through the text that it offers to screen readers.
import { screenOf } from '../../fixtures/scenarios.js';

export const pageOptions = {
  viewport: { width: 1180, height: 740 },
  permissions: ['clipboard-read', 'clipboard-write'],
};

const readMirror = () =>
  Array.from(document.querySelectorAll('.treejit-inspector > div > div'), (piece) => {
    const { x, y, width, height } = piece.getBoundingClientRect();
    return { text: piece.textContent, x: x + width / 2, y: y + height / 2 };
  });

export function screenIn(page) {
  return screenOf({
    read: () => page.evaluate(readMirror),
    hover: (x, y) => page.mouse.move(x, y),
    click: (x, y) => page.mouse.click(x, y),
    type: (text) => page.keyboard.type(text),
    press: (key) => page.keyboard.press(key),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
  });
}

export async function dropFile(page, name, bytes) {
  const transfer = (file) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(file.bytes)], file.name));
    return dataTransfer;
  };
  const dataTransfer = await page.evaluateHandle(transfer, {
    name,
    bytes: [...Buffer.from(bytes)],
  });
  await page.dispatchEvent('.treejit-inspector canvas', 'drop', { dataTransfer });
}
