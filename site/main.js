// The front page: examples in an editor, beside the live inspector.
/* oxlint-disable import/default -- the build imports the examples as text */
import { inspect } from 'treejit/inspector';
import { createEditor } from './editor.js';
import amplitudeFit from './examples/amplitude-fit.js';
import digitClassifier from './examples/digit-classifier.js';
import fusion from './examples/fusion.js';
import retrace from './examples/retrace.js';
import sizes from './examples/sizes.js';
import specs from './examples/specs.js';
import training from './examples/training.js';
import weights from './examples/weights.js';
import { print, runModule, showConsoleIn } from './runner.js';

const examples = [
  { name: 'retrace', title: 'A retrace and its cure', code: retrace, panel: 'functions' },
  { name: 'sizes', title: 'One trace for every batch size', code: sizes, panel: 'functions' },
  { name: 'fusion', title: 'Fused kernels', code: fusion, panel: 'graph' },
  { name: 'weights', title: 'Find the NaN', code: weights, panel: 'structure' },
  { name: 'specs', title: 'A batch against its specs', code: specs, panel: 'compare' },
  { name: 'training', title: 'Where training time goes', code: training, panel: 'timeline' },
  { name: 'fit', title: 'An amplitude fit', code: amplitudeFit, panel: 'functions' },
  { name: 'digits', title: 'A digit classifier', code: digitClassifier, panel: 'graph' },
];

const [menu, runButton, output, divider, container] = [
  'examples',
  'run',
  'output',
  'divider',
  'inspector',
].map((id) => document.getElementById(id));
const editor = createEditor(document.getElementById('editor'), run);
let example = examples[0];

async function run() {
  if (runButton.disabled) return;
  runButton.disabled = true;
  output.replaceChildren();
  try {
    await inspector?.clear();
    await runModule(editor.text, example.name);
  } catch (error) {
    print(output, 'error', String(error));
  }
  inspector?.refresh();
  runButton.disabled = false;
}

function chooseExample() {
  // Edits are kept for as long as the page is open.
  example.code = editor.text;
  example = examples[menu.selectedIndex];
  editor.text = example.code;
  inspector?.showPanel(example.panel);
  return run();
}

function resizeEditor(width) {
  const { style, clientWidth } = divider.parentElement;
  style.setProperty(
    '--editor-width',
    `${Math.min(70, Math.max(15, (100 * width) / clientWidth))}%`,
  );
}

divider.addEventListener('pointerdown', (event) => {
  event.preventDefault();
  divider.setPointerCapture(event.pointerId);
});
divider.addEventListener('pointermove', (event) => {
  if (divider.hasPointerCapture(event.pointerId))
    resizeEditor(event.pageX - divider.parentElement.offsetLeft - 6);
});
divider.addEventListener('keydown', (event) => {
  const step = { ArrowLeft: -40, ArrowRight: 40 }[event.key];
  if (step) resizeEditor(divider.previousElementSibling.offsetWidth + step);
});

menu.append(...examples.map(({ title }) => new Option(title)));
editor.text = example.code;
showConsoleIn(output);

const onThemeChange = (theme) => (document.documentElement.style.colorScheme = theme);
// The playground still works where the inspector cannot draw.
const inspector = await inspect(undefined, { container, onThemeChange }).catch((error) => {
  container.textContent = error.message;
});
menu.addEventListener('change', chooseExample);
runButton.addEventListener('click', run);
runButton.disabled = false;
await chooseExample();
