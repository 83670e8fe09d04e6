// Gives transforms and control flow a trace to work in, also when they are called eagerly.
import { raw } from '../core/index.js';
import { defaultFloat } from '../tensor/dtype.js';
import { Binding } from './binding.js';
import { TraceCache } from './cache.js';
import { run } from './dispatcher.js';
import { Outline, unpromised } from './outline.js';
import { recorder, Recorder, type RecordingExports } from './recorder.js';
import { describeResults, releaseCaptures, type TraceRecord } from './trace.js';
import { Transcript } from './transcript.js';
import { Reply, Request } from './wire.js';

const openings = { float32: { hash: 1 }, float64: { hash: 2 } };
let cache: TraceCache | undefined;

function begin(): void {
  cache ??= TraceCache.internal('eager transforms', () => {}, {
    dynamic: 'never',
    isKeyedByGraph: true,
  });
  const id = cache.register();
  new Outline([], 'args').write(new Request().text('')).send();
  raw<RecordingExports>().beginTrace(id);
}

/** Other calls may get this binding, so its record holds nothing of this one's but effects. */
function bind(reply: Reply, effects: TraceRecord['effects'], sizeCount: number): Binding {
  const [number, form] = reply.list(2) as [number, number];
  const record = { number, form, captures: [], template: 0, writes: [], effects, sizeCount };
  return Binding.of(cache!, form, new Request(), record)!;
}

const isLive = (binding: Binding) => binding.isLive();

/**
 * Runs `body` in the open trace, or else in one of its own, which then runs at once. It is traced
 * every time, since what it reads by closure may have changed, but an equal graph is compiled once.
 */
export function inTrace<Result>(name: string, body: (recording: Recorder) => Result): Result {
  if (recorder) return body(recorder);
  const transcript = new Transcript(openings[defaultFloat], begin);
  const recording = Recorder.open(name, transcript);
  const { captures } = recording;
  try {
    let binding, ending;
    try {
      ending = describeResults(new Outline(unpromised(body(recording)), 'result'), recording);
      const { request, effects, sizeCount } = ending;
      const read = (address: number) => bind(new Reply(address), effects, sizeCount);
      binding = transcript.ask('finishTrace', 0, request, read, isLive);
    } finally {
      recording.close();
    }
    const { template, writes, effects } = ending;
    const call = { inputs: [], variables: null, streams: null, temporaries: null };
    return run(binding, call, { captures, template, writes, effects }) as Result;
  } finally {
    releaseCaptures(captures);
  }
}
