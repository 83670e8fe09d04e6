// Keeps a viewer up to date with the running program.
import { activity, activityJson, record } from './activity.js';

const shortestPause = 250;
// A large cache is looked at less often, so that the program keeps nine tenths of the time.
const pausePerWork = 9;

export class Feed {
  readonly #send: (json: string) => void;
  readonly #stopRecording = record();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #firstFunction = 0;
  // The viewer has the programs of traces from before this time.
  #programsSince = 0;
  #sent = '';

  constructor(send: (json: string) => void) {
    this.#send = send;
  }

  /** Sends the activity if it has changed, now and from then on. */
  poll(): void {
    clearTimeout(this.#timer);
    const start = performance.now();
    const json = activityJson(this.#firstFunction, this.#programsSince);
    this.#programsSince = start;
    if (json !== this.#sent) this.#send(json);
    this.#sent = json;
    const pause = Math.max(shortestPause, pausePerWork * (performance.now() - start));
    this.#timer = setTimeout(() => this.poll(), pause);
  }

  /** Makes the next poll send everything again. */
  rewind(): void {
    this.#programsSince = 0;
    this.#sent = '';
  }

  hideExistingFunctions(): void {
    this.#firstFunction = activity().nextFunctionId();
  }

  /** All of the activity that the viewer shows. */
  whole(): string {
    return activityJson(this.#firstFunction);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#stopRecording();
  }
}
