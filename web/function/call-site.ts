// Names lines of the user's code, for reasons and warnings.

type Callee = (...args: never[]) => unknown;

/** Notes where `callee` was called from. Most of the cost comes only with `spellSite`. */
export function captureSite(callee: Callee): { stack?: string } {
  const holder = {};
  Error.captureStackTrace?.(holder, callee);
  return holder;
}

/** `file:line:column`, or empty where the engine cannot tell. */
export function spellSite({ stack = '' }: { stack?: string }): string {
  // V8 writes "at name (place)" or "at place"; other engines, "name@place".
  return /^(?:\s*at (?:async )?(?:.*? \()?|.*?@)(.+:\d+:\d+)\)?$/m.exec(stack)?.[1] ?? '';
}

export function callSite(callee: Callee): string {
  return spellSite(captureSite(callee));
}
