// The entry `treejit/util`. See docs/utilities.md.
export { argsIndexes, localKwargs, overrideArgsKwargs, positionalArgsNames } from './arguments.js';
export { EasyDict } from './easy-dict.js';
export { dummyContext, ilog2, toPadding, toTuple, type Padding } from './helpers.js';
export { Renamer, type RenameRules } from './renamer.js';
export { withSignature, type SignatureDeclaration } from './signature.js';
