// A font's bytes as text, which the build supplies (tools/build/inspector-sources.js).
declare module 'font:*' {
  export const spellings: readonly string[];
  export const text: string;
}
