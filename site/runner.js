// Runs the editor's code as a module, and shows what it logs.

const maxLines = 500;
const runsOfName = new Map();

function describe(value) {
  if (typeof value !== 'object' || value === null) return String(value);
  const isData = (item) => Array.isArray(item) || item.toString === Object.prototype.toString;
  const plain = (_key, item) =>
    typeof item === 'bigint' || (item instanceof Object && !isData(item)) ? String(item) : item;
  try {
    return isData(value) ? JSON.stringify(value, plain) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

export function showConsoleIn(output) {
  for (const level of ['log', 'info', 'warn', 'error']) {
    const original = console[level];
    console[level] = (...values) => {
      original(...values);
      print(output, level, values.map(describe).join(' '));
    };
  }
}

export function print(output, level, text) {
  // As an image, a chart can run no script.
  const line = text.startsWith('<svg ')
    ? Object.assign(new Image(), {
        src: `data:image/svg+xml,${encodeURIComponent(text)}`,
        alt: 'A chart',
      })
    : Object.assign(document.createElement('div'), { className: level, textContent: text });
  output.append(line);
  if (output.childElementCount > maxLines) output.firstChild.remove();
}

export async function runModule(code, name) {
  // Each run has its own file name, or its functions would seem to be jitted anew at one site.
  const run = (runsOfName.get(name) ?? 0) + 1;
  runsOfName.set(name, run);
  const source = `${code}\n//# sourceURL=${run === 1 ? name : `${name}-${run}`}.js`;
  const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  try {
    await import(url);
  } finally {
    URL.revokeObjectURL(url);
  }
}
