// The chart of docs/performance.md: each workload's ratio on each host, on a logarithmic scale.

const colours = ['#0b6bcb', '#e08a00', '#1d9a6c'];
const [width, left, right, top] = [860, 400, 810, 62];
const [barHeight, rowHeight] = [11, 46];

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const label = (x, y, text, attributes = '') =>
  `<text x="${x}" y="${y}"${attributes}>${escaped(text)}</text>`;
const box = (x, y, across, down, fill) =>
  `<rect x="${x}" y="${y}" width="${across}" height="${down}" fill="${fill}"/>`;

/** `hosts` is a list of `{ title, ratios }`, where `ratios` maps workloads to numbers. */
export function drawChart(hosts) {
  const workloads = [...new Set(hosts.flatMap(({ ratios }) => [...ratios.keys()]))];
  const all = hosts.flatMap(({ ratios }) => [...ratios.values()]);
  const least = Math.floor(Math.log2(Math.min(1, ...all)));
  const most = Math.ceil(Math.log2(Math.max(2, ...all)));
  const xOf = (ratio) =>
    Math.round(left + ((right - left) * (Math.log2(ratio) - least)) / (most - least));
  const bottom = top + workloads.length * rowHeight;

  const parts = [box(0, 0, width, bottom + 30, '#fff')];
  parts.push(
    label(
      16,
      26,
      'Times as fast as the fastest peer, on one thread (logarithmic scale)',
      ' font-size="15" font-weight="bold"',
    ),
  );
  for (let power = least; power <= most; power++) {
    const x = xOf(2 ** power);
    parts.push(box(x, top - 6, 1, bottom - top + 6, power === 0 ? '#222' : '#e3e3e3'));
    parts.push(label(x, bottom + 16, `${2 ** power}x`, ' text-anchor="middle"'));
  }
  hosts.forEach(({ title, ratios }, host) => {
    parts.push(box(left + 140 * host, 36, barHeight, barHeight, colours[host]));
    parts.push(label(left + 140 * host + 16, 46, title));
    for (const [workload, ratio] of ratios) {
      const y = top + workloads.indexOf(workload) * rowHeight + host * (barHeight + 1);
      const [start, end] = [xOf(Math.min(1, ratio)), xOf(Math.max(1, ratio))];
      parts.push(box(start, y, end - start, barHeight, colours[host]));
      parts.push(
        label(
          end + 5,
          y + 9,
          `${Number(ratio.toPrecision(ratio < 100 ? 2 : 3))}x`,
          ' font-size="10"',
        ),
      );
    }
  });
  workloads.forEach((workload, row) => {
    const weight = row === workloads.length - 1 ? ' font-weight="bold"' : '';
    parts.push(
      label(left - 10, top + row * rowHeight + 22, workload, ` text-anchor="end"${weight}`),
    );
  });
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 30}" ` +
    `font-family="sans-serif" font-size="12" fill="#222">\n${parts.join('\n')}\n</svg>\n`
  );
}
