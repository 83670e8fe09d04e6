// Counts calls into the core by the name of the export. Import this before treejit's first use.
let calls = null;

const counting = (name, exported) =>
  function (...args) {
    if (calls) calls[name] = (calls[name] ?? 0) + 1;
    return exported(...args);
  };

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    if (!instance.exports.runSlot) return instance;
    const entries = Object.entries(instance.exports).map(([name, value]) => [
      name,
      typeof value === 'function' ? counting(name, value) : value,
    ]);
    return { exports: Object.fromEntries(entries) };
  },
});

/** The calls that `work` makes, apart from those that manage the stack and tensors' memory. */
export function crossingsOf(work) {
  const made = (calls = {});
  try {
    work();
  } finally {
    calls = null;
  }
  const isHousekeeping = (name) => /stack|^free$|^allocateAligned$/.test(name);
  return Object.fromEntries(Object.entries(made).filter(([name]) => !isHousekeeping(name)));
}
