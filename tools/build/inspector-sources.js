// Where Dear ImGui's sources and the inspector's fonts come from.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { debianSource } from '../lib/debian.js';
import { environment } from '../lib/toolchain.js';

export const imgui = {
  path: 'pool/main/i/imgui/imgui_1.90.1+ds.orig.tar.xz',
  sha256: 'ecce377df0f90b292f15dcbd83d438bddc162b2388c881132bde18c787572a1c',
  upstream: 'https://github.com/ocornut/imgui/archive/refs/tags/v1.90.1.tar.gz',
};

// It covers Chinese, Japanese and Korean in a third of the size of conda-forge's fonts.
export const cjkFont = {
  path: 'pool/main/f/fonts-wqy-microhei/fonts-wqy-microhei_0.2.0-beta.orig.tar.gz',
  sha256: '2802ac8023aa36a66ea6e7445854e3a078d377ffff42169341bd237871f7213e',
  upstream: 'https://downloads.sourceforge.net/wqy/wqy-microhei-0.2.0-beta.tar.gz',
};

/** Resolves to the font files by name, in the order of `FontFile` in inspector/ui/fonts.h. */
export async function fontFiles() {
  const folder = join(await environment('fonts'), 'fonts');
  const installed = readdirSync(folder, { recursive: true }).toSorted();
  const find = (name) =>
    join(
      folder,
      installed.find((file) => basename(file) === name),
    );
  return {
    sans: find('IBMPlexSans-Regular.ttf'),
    bold: find('IBMPlexSans-SemiBold.ttf'),
    mono: find('SourceCodePro-Regular.ttf'),
    symbols: find('DejaVuSans.ttf'),
    cjk: join(await debianSource(cjkFont), 'wqy-microhei.ttc'),
    emoji: find('NotoEmoji-Regular.ttf'),
  };
}
