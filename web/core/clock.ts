// The milliseconds that the core's modules read.
export const clock: { now(): number } = performance;
