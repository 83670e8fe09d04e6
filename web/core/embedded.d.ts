// The core's bytes as text, which the build supplies (tools/build/embed.js).

/** How each byte value is written: one character, or a prefix and one more. */
export const spellings: readonly string[];
export const text: string;
