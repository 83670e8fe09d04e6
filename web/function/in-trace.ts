// Gives transforms and control flow a trace to work in, also when they are called eagerly.
import { Binding } from './binding.js';
import { TraceCache } from './cache.js';
import { run } from './dispatcher.js';
import { Outline } from './outline.js';
import { recorder, type Recorder } from './recorder.js';
import { releaseCaptures, trace } from './trace.js';
import { Request } from './wire.js';

let eagerCache: TraceCache | undefined;

/**
 * Runs `body` in the open trace, or else in one of its own, which then runs at once. It is traced
 * every time, since what it reads by closure may have changed, but an equal graph is compiled once.
 */
export function inTrace<Result>(name: string, body: (recording: Recorder) => Result): Result {
  if (recorder) return body(recorder);
  const cache = (eagerCache ??= TraceCache.internal('eager transforms', () => {}, {
    dynamic: 'never',
    isKeyedByGraph: true,
  }));
  const owner = {
    id: cache.register(),
    name,
    body: () => body(recorder!),
    captured: new WeakSet(),
    isKeyedByGraph: true,
  };
  const record = trace(owner, new Outline([], 'args'), '', false);
  try {
    const binding = Binding.of(cache, record.form, new Request(), record)!;
    return run(binding, {
      inputs: [],
      variables: null,
      streams: null,
      temporaries: null,
    }) as Result;
  } finally {
    releaseCaptures(record.captures);
  }
}
