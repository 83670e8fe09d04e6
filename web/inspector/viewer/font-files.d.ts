// A font's bytes as text, which the build supplies (tools/build/inspector-sources.js).
declare module 'font:*' {
  export function embeddedBytes(): Uint8Array<ArrayBuffer>;
}
