// The core's bytes, which the build embeds as text (tools/build/embed.js).
export function embeddedBytes(): Uint8Array<ArrayBuffer>;
