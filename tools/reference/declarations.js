// Reads what each entry of the package exports, with the TypeScript compiler.
import { join } from 'node:path';
import { SyntaxKind } from 'typescript/ast';
import { API, SignatureKind } from 'typescript/sync';
import { generateSources } from '../generate.js';
import { root } from '../lib/paths.js';

const tidy = (text) =>
  text
    .replace(/\/\*\*.*?\*\//gs, '')
    .replace(/\s+/g, ' ')
    .replace(/([(<[]) /g, '$1')
    .replace(/,? ([)\]])/g, '$1');

function commentOf(node) {
  const owner = node.kind === SyntaxKind.VariableDeclaration ? node.parent.parent : node;
  const comment = owner.jsDoc?.at(-1)?.getText() ?? '';
  return comment
    .replace(/^\/\*\*|\*\/$|^ *\*(?!\/)/gm, '')
    .replace(/\s+/g, ' ')
    .trim();
}

// The types of generic functions are rules for the compiler, and say little to a reader.
function signatureOf(name, node, isTyped = !node.typeParameters) {
  const typeOf = ({ type }) => (type && isTyped ? `: ${type.getText()}` : '');
  if (!node.parameters || node.kind === SyntaxKind.GetAccessor) {
    return tidy(`${name}${node.postfixToken?.getText() ?? ''}${typeOf(node)}`);
  }
  const parameters = node.parameters.map((parameter) => {
    const rest = parameter.dotDotDotToken ? '...' : '';
    const isNamed = parameter.name.kind === SyntaxKind.Identifier;
    const optional = parameter.questionToken || parameter.initializer ? '?' : '';
    return `${rest}${isNamed ? parameter.name.getText() : 'options'}${optional}${typeOf(parameter)}`;
  });
  return tidy(`${name}(${parameters.join(', ')})${typeOf(node)}`);
}

function isPublic(node) {
  // An override is described where it is first declared.
  const isHidden = node.modifiers?.some((each) =>
    /^(private|protected|override)$/.test(each.getText()),
  );
  return !isHidden && !commentOf(node).includes('@internal');
}

function overloadsOf(name, nodes) {
  if (nodes.length === 1) return [signatureOf(name, nodes[0])];
  const declared = nodes.filter(({ body }) => !body);
  return [...new Set(declared.map((node) => signatureOf(name, node, false)))];
}

function membersOf(className, node) {
  const byName = new Map();
  for (const member of node.members) {
    const isConstructor = member.kind === SyntaxKind.Constructor;
    const fields = isConstructor ? member.parameters.filter(({ modifiers }) => modifiers) : [];
    for (const each of [member, ...fields].filter(isPublic)) {
      const name = each.kind === SyntaxKind.Constructor ? `new ${className}` : each.name?.getText();
      if (/^\w/.test(name ?? '')) byName.set(name, [...(byName.get(name) ?? []), each]);
    }
  }
  return Array.from(byName, ([name, nodes]) => ({
    signature: overloadsOf(name, nodes),
    comment: commentOf(nodes[0]),
  }));
}

function describe(name, nodes, checker) {
  const [node] = nodes;
  const comment = nodes.map(commentOf).find(Boolean) ?? '';
  if (node.kind === SyntaxKind.FunctionDeclaration) {
    return { group: 'Functions', signature: overloadsOf(name, nodes), comment };
  }
  if (node.members) {
    const isClass = node.kind === SyntaxKind.ClassDeclaration;
    const bases = node.heritageClauses?.[0]?.getText().replace(/^implements.*|<.*/s, '') ?? '';
    const signature = `${isClass ? 'class' : 'interface'} ${name} ${bases}`.trim();
    return {
      group: isClass ? 'Classes' : 'Types',
      signature,
      comment,
      members: membersOf(name, node),
    };
  }
  const variable = nodes.find(({ kind }) => kind === SyntaxKind.VariableDeclaration);
  if (variable) {
    const calls = checker.getSignaturesOfType(
      checker.getTypeAtLocation(variable.name),
      SignatureKind.Call,
    );
    if (calls.length === 0) return { group: 'Constants', signature: name, comment };
    const overloads = calls.map(({ declaration }) => declaration.resolve());
    return { group: 'Functions', signature: overloadsOf(name, overloads), comment };
  }
  const written = node.type.getText().replace(/^\| /, '');
  const type = written.includes('typeof')
    ? checker
        .getTypeAtLocation(node.name)
        .getTypes()
        .map(({ value }) => `'${value}'`)
        .join(' | ')
    : written;
  const definition = node.typeParameters
    ? `<${node.typeParameters.map((each) => each.name.getText()).join(', ')}>`
    : ` = ${type}`;
  return { group: 'Types', signature: tidy(`type ${name}${definition}`), comment };
}

/**
 * A `{ title, items }` for each of `entries` and each namespace in them. An item is a
 * `{ group, signature, comment, members? }`. Ops are left out, and so is what an earlier entry has.
 */
export function readDeclarations(entries) {
  generateSources();
  const api = new API({ cwd: root });
  try {
    const snapshot = api.createSnapshot({ openProjects: [join(root, 'tsconfig.json')] });
    const [{ checker, program }] = snapshot.getProjects();
    const seen = new Set();
    const sectionsOf = (title, file) => {
      const [items, namespaces] = [[], []];
      const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(file));
      for (const symbol of symbols.toSorted((a, b) => a.name.localeCompare(b.name, 'en'))) {
        const { name } = symbol;
        const isAlias = /Export$|Specifier$/.test(SyntaxKind[symbol.declarations[0].kind]);
        const nodes = (isAlias ? checker.getAliasedSymbol(symbol) : symbol).declarations
          .map((handle) => handle.resolve())
          .filter((node) => !node.getSourceFile().fileName.endsWith('.generated.ts'));
        if (nodes.length === 0 || seen.has(nodes[0])) continue;
        seen.add(nodes[0]);
        if (nodes[0].kind === SyntaxKind.SourceFile) namespaces.push([name, nodes[0]]);
        else items.push(describe(name, nodes, checker));
      }
      const inner = namespaces.flatMap(([name, source]) => sectionsOf(`${title}: ${name}`, source));
      return [{ title, items }, ...inner];
    };
    return Object.entries(entries).flatMap(([name, path]) =>
      sectionsOf(
        name === 'index' ? 'treejit' : `treejit/${name}`,
        program.getSourceFile(join(root, path)),
      ),
    );
  } finally {
    api.close();
  }
}
