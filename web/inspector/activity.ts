// What the jitted functions of this thread have done.
import { embind } from '../core/index.js';
import { withFormats } from '../formats/index.js';

/** src/bindings/activity.cpp */
interface ActivityBindings {
  exportActivity(firstFunction: number, programsSince: number): string;
  nextFunctionId(): number;
  setRecording(isOn: boolean): void;
}

export const activity = (): ActivityBindings => embind<ActivityBindings>();

/** src/bindings/formats/plans.cpp */
interface PlanBindings {
  describePlan(words: number[], symbols: number[], compiles: boolean, relaxedSimd: boolean): string;
}

interface DraftProgram {
  words: number[];
  symbols: number[];
  compiles: boolean;
  relaxedSimd: boolean;
}

/** The JSON of src/formats/activity.h. The core leaves plans for the formats module to spell. */
export function activityJson(firstFunction = 0, programsSince = 0): string {
  const json = activity().exportActivity(firstFunction, programsSince);
  // No string can hold this, as its quotes would be escaped.
  if (json.includes('"programs":[]')) return json;
  const draft = JSON.parse(json) as { programs: DraftProgram[] };
  const programs = withFormats((bindings: PlanBindings) =>
    draft.programs.map(({ words, symbols, compiles, relaxedSimd, ...graph }) => ({
      ...graph,
      ...(JSON.parse(bindings.describePlan(words, symbols, compiles, relaxedSimd)) as object),
    })),
  );
  return JSON.stringify({ ...draft, programs });
}

let recorders = 0;

/**
 * Times every call and samples the heap, for the timeline of a later `capture()`, until the
 * function that it gives is called. An open inspector does so by itself. Only the latest few
 * thousand calls are kept. Traces and their reasons need no recording.
 */
export function record(): () => void {
  if (recorders++ === 0) activity().setRecording(true);
  let isStopped = false;
  return () => {
    if (!isStopped && --recorders === 0) activity().setRecording(false);
    isStopped = true;
  };
}
