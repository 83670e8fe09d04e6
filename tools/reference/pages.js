// The text of the manual's generated pages.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { entries } from '../build/entries.js';
import { readOps } from '../generate-ops.js';
import { root } from '../lib/paths.js';
import { readDeclarations } from './declarations.js';

// Comments are plain text, but for their code spans.
const escaped = (text) =>
  text.replace(/`[^`]*`|[*<]/g, (part) => (part.length > 1 ? part : `\\${part}`));

function listItem({ signature, comment, members = [] }) {
  const head = [signature]
    .flat()
    .map((each) => `\`${each}\``)
    .join(' or ');
  return [
    `- ${head}${comment ? `<br>${escaped(comment)}` : ''}`,
    ...members.map((member) => `  ${listItem(member)}`),
  ].join('\n');
}

function page(title, source, introduction, blocks) {
  const notice = `<!-- \`npm run reference\` writes this page from ${source}. -->`;
  return `${[`# ${title}`, notice, introduction, ...blocks].join('\n\n')}\n`;
}

// A family's heading is the start of its file's first comment.
function opsPage() {
  const ops = readOps();
  const blocks = [...new Set(ops.map(({ file }) => file))].flatMap((file) => {
    const [, family] = readFileSync(join(root, 'src/ops', file), 'utf8').match(/^\/\/ ([^.:\n]+)/);
    const items = ops
      .filter((op) => op.file === file)
      .map(({ name, parameters, result, summary }) => {
        const list = parameters.map((parameter) => parameter.replace(/: Operand$/, '')).join(', ');
        const signature = `${name}(${list})${result === 'Tensor' ? '' : `: ${result}`}`;
        return listItem({ signature, comment: summary });
      });
    return [`## ${family}`, items.join('\n')];
  });
  const introduction =
    'A parameter without a type is an `Operand`: a tensor, a Variable, a `Dim`, a number or an array.\n' +
    'An op that starts with one is also a method of tensors, unless it is in `nn` or `random`. The\n' +
    'result is a tensor unless stated. [Tensors](tensors.md) has the rules that all ops share, and the\n' +
    '[API reference](reference.md) the other types.';
  return page('Op reference', 'the rows in src/ops', introduction, blocks);
}

function referencePage() {
  const sections = readDeclarations(entries);
  const blocks = sections.flatMap(({ title, items }) => [
    `## ${title}`,
    ...['Functions', 'Constants', 'Classes', 'Types'].flatMap((name) => {
      const group = items.filter((item) => item.group === name);
      return group.length === 0 ? [] : [`**${name}**`, group.map(listItem).join('\n')];
    }),
  ]);
  const anchorOf = (title) => title.replace(/[/:]/g, '').replace(' ', '-');
  const introduction =
    'Every export of the package, but for the [ops](ops.md). Generic and overloaded functions are\n' +
    'shown without their types, which your editor has.\n\n' +
    sections.map(({ title }) => `[${title}](#${anchorOf(title)})`).join(' ·\n');
  return page('API reference', 'the comments in web/', introduction, blocks);
}

/** Each page's text, by its path from the root. */
export function referencePages() {
  return { 'docs/ops.md': opsPage(), 'docs/reference.md': referencePage() };
}
