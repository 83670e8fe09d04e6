// What the core answered in earlier eager traces. The same requests in the same order get the same
// answers, so a trace that repeats an earlier one never reaches the core: the core's trace is opened,
// and told what it has missed, only at the first request that is new.
import { raw } from '../core/index.js';
import type { Request } from './wire.js';

/** A raw export that reads a request, and whose answer depends on nothing but those before it. */
export type Question =
  'addCapture' | 'recordOp' | 'applyTransformStep' | 'encodeOpenGraph' | 'finishTrace';

/** Where traces start whose `beginTrace` is the same. */
export interface Opening {
  readonly hash: number;
}

interface Line extends Opening {
  readonly before: Line | Opening;
  readonly question: Question;
  readonly argument: number;
  readonly request: Request;
  readonly answer: unknown;
}

// A line counts as its request's words, and this many more.
const wordsPerLine = 32;
const mostWords = 1 << 18;

const lines = new Map<number, Line>();
let wordCount = 0;

export function askCore(question: Question, argument: number, request: Request): number {
  request.send();
  return raw<Record<Question, (argument: number) => number>>()[question](argument);
}

export class Transcript {
  /** Whether the core's trace is open. */
  declare hasBegun: boolean;
  /** Null once nothing more is to be remembered. */
  declare private last: Line | Opening | null;
  declare private readonly begin: () => void;

  /** `begin` opens the core's trace. */
  constructor(opening: Opening, begin: () => void) {
    this.hasBegun = false;
    this.last = opening;
    this.begin = begin;
  }

  /** Brings the core up to date, for requests that do not pass through `ask`. */
  leave(): void {
    const missed = [];
    if (!this.hasBegun) {
      for (let line = this.last!; 'before' in line; line = line.before) missed.push(line);
      this.begin();
    }
    this.hasBegun = true;
    this.last = null;
    for (const line of missed.reverse()) askCore(line.question, line.argument, line.request);
  }

  /** What `read` makes of the core's answer, now or earlier. Neither may be changed afterwards. */
  ask<Answer>(
    question: Question,
    argument: number,
    request: Request,
    read: (answer: number) => Answer,
    isCurrent?: (answer: Answer) => boolean,
  ): Answer {
    const before = this.last;
    if (before === null) return read(askCore(question, argument, request));
    const hash = request.hash(before.hash ^ argument);
    const known = this.hasBegun ? undefined : lines.get(hash);
    if (
      known !== undefined &&
      known.before === before &&
      known.question === question &&
      known.argument === argument &&
      known.request.equals(request) &&
      isCurrent?.(known.answer as Answer) !== false
    ) {
      return (this.last = known).answer as Answer;
    }
    // A request that fails may have added to the graph, so nothing after it is remembered.
    this.leave();
    const answer = read(askCore(question, argument, request));
    wordCount += wordsPerLine + request.length;
    if (wordCount <= mostWords) {
      lines.set(hash, (this.last = { before, hash, question, argument, request, answer }));
    } else {
      lines.clear();
      wordCount = 0;
    }
    return answer;
  }
}
