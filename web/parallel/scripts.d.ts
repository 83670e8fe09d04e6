// `script:NAME` is web/parallel/NAME.ts with all that it imports, as text (tools/build/bundle.js).
declare module 'script:*' {
  export const script: string;
}
