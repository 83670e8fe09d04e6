// The first mention of `performance` makes Node load a dozen modules.
export const clock = { now: () => process.uptime() * 1000 };
