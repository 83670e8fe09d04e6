// treejit show FILE
import { closeSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { withFormats } from '../formats/index.js';
import { requireFile } from './files.js';

/** As much of a Uint8Array as src/bindings/formats/host_source.h uses. */
interface ByteRanges {
  readonly length: number;
  subarray(start: number, end: number): Uint8Array;
}

/** src/bindings/formats/report.cpp */
interface ReportBindings {
  reportOnFile(bytes: ByteRanges, name: string): string;
}

/** Text from a file must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`);
}

export async function showCommand(path: string): Promise<void> {
  const length = await requireFile(path);
  const descriptor = openSync(path, 'r');
  // Only headers are read, so a checkpoint of any size is listed at once.
  const subarray = (start: number, end: number): Uint8Array => {
    const piece = new Uint8Array(end - start);
    if (readSync(descriptor, piece, { position: start }) === piece.length) return piece;
    throw new Error('the file became shorter while it was being read.');
  };
  try {
    const report = withFormats((bindings: ReportBindings) =>
      bindings.reportOnFile({ length, subarray }, basename(path)),
    );
    process.stdout.write(printable(report));
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`, { cause });
  } finally {
    closeSync(descriptor);
  }
}
