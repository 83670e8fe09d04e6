// Finds a function's parameters in its source text.
import { parseExpressionAt, type Expression, type FunctionExpression, type Pattern } from 'acorn';

// Source text is cut out of its surroundings, which may have allowed any of these.
const options = {
  ecmaVersion: 'latest',
  allowImportExportEverywhere: true,
  allowSuperOutsideMethod: true,
  checkPrivateFields: false,
} as const;

/** `enclosed` is inside a function, because an arrow function's body may use `new.target`. */
function parse(enclosed: string): Expression | undefined {
  try {
    const outer = parseExpressionAt(`function () { (${enclosed}\n) }`, 0, options);
    const [statement] = (outer as FunctionExpression).body.body;
    return statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Undefined if there is no source, as for bound and built-in functions. */
export function parametersOf(fn: object): Pattern[] | 'inherited' | undefined {
  const source = Function.prototype.toString.call(fn);
  // A method is no expression by itself, and a private one is legal only in a class.
  const node = parse(source) ?? parse(`{${source}}`);
  if (node === undefined) {
    const owner = parse(`class {${source}}`);
    const member = owner?.type === 'ClassExpression' ? owner.body.body[0] : undefined;
    return member?.type === 'MethodDefinition' ? member.value.params : undefined;
  }
  if (node.type === 'ObjectExpression') {
    const [property] = node.properties;
    return property?.type === 'Property'
      ? (property.value as FunctionExpression).params
      : undefined;
  }
  if (node.type !== 'ClassExpression') return 'params' in node ? node.params : undefined;
  for (const member of node.body.body) {
    if (member.type === 'MethodDefinition' && member.kind === 'constructor') {
      return member.value.params;
    }
  }
  return node.superClass ? 'inherited' : [];
}
