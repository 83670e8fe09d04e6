// The package's entry points: `treejit/NAME` is built from the file that NAME maps to.
export const entries = {
  index: 'web/index.ts',
  inspector: 'web/inspector/index.ts',
  manual: 'web/manual.ts',
  encoding: 'web/encoding/index.ts',
  io: 'web/io/index.ts',
  parallel: 'web/parallel/index.ts',
  util: 'web/util/index.ts',
};
