// Charts side by side, as SVG text. A series is a line, or points if it has errors.

const [width, height] = [420, 280];
const margin = { left: 62, right: 14, top: 26, bottom: 44 };
const colors = ['#d1495b', '#1b4965', '#2a9d8f'];

const escaped = (text) => String(text).replace(/[<&]/g, (c) => `&#${c.codePointAt(0)};`);
const label = (x, y, text, attributes) =>
  `<text x="${x}" y="${y}" ${attributes}>${escaped(text)}</text>`;

// Round ticks around the values, and the place of a value between two pixel positions.
function axis(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return {
    ticks: Array.from({ length: count + 1 }, (_, k) => Number(((first + k) * step).toPrecision(6))),
    place: (value) => Number((from + ((value / step - first) / count) * (to - from)).toFixed(1)),
  };
}

function marks({ x, y, errors }, color, across, up) {
  const points = x.map((value, k) => [across.place(value), up.place(y[k])]);
  if (!errors)
    return `<polyline points="${points.join(' ')}" fill="none" stroke="${color}" stroke-width="2"/>`;
  const bar = ([left, top], k) =>
    `<path d="M${left} ${up.place(y[k] - errors[k])}V${up.place(y[k] + errors[k])}" stroke="${color}"/>` +
    `<circle cx="${left}" cy="${top}" r="1.8" fill="${color}"/>`;
  return points.map(bar).join('');
}

function panel({ series, xLabel, yLabel }, index) {
  const [right, bottom] = [width - margin.right, height - margin.bottom];
  const across = axis(
    series.flatMap(({ x }) => x),
    margin.left,
    right,
  );
  const up = axis(
    series.flatMap(({ y }) => y),
    bottom,
    margin.top,
  );
  const parts = [
    ...up.ticks.map(
      (tick) => `<path d="M${margin.left} ${up.place(tick)}H${right}" stroke="#e3e3e3"/>`,
    ),
    ...up.ticks.map((tick) =>
      label(margin.left - 6, up.place(tick) + 4, tick, 'text-anchor="end"'),
    ),
    ...across.ticks.map((tick) =>
      label(across.place(tick), bottom + 16, tick, 'text-anchor="middle"'),
    ),
    label((margin.left + right) / 2, height - 8, xLabel, 'text-anchor="middle"'),
    label(-(margin.top + bottom) / 2, 16, yLabel, 'text-anchor="middle" transform="rotate(-90)"'),
    ...series.map((each, k) => marks(each, colors[k], across, up)),
    ...series.map((each, k) =>
      label(margin.left + 130 * k, 16, `● ${each.label}`, `fill="${colors[k]}"`),
    ),
  ];
  return `<g transform="translate(${index * width})">${parts.join('')}</g>`;
}

export const plot = (panels) =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${panels.length * width} ${height}" ` +
  `font-family="sans-serif" font-size="12" fill="#333">` +
  `<rect width="100%" height="100%" fill="white"/>${panels.map(panel).join('')}</svg>`;
