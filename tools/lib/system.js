// The system packages that the tests need: browsers, a virtual display and software GPUs.
import { attempt, Failure, findProgram, run, step } from './process.js';

export const findChromium = () =>
  process.env.TREEJIT_CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome');

export const findFirefox = () =>
  process.env.TREEJIT_FIREFOX ?? findProgram('firefox-esr', 'firefox');

// Only Debian's family can be asked about a library. Elsewhere, the tests that need it will tell.
async function hasLibrary(name) {
  if (!findProgram('dpkg-query')) return true;
  const { output } = await attempt('dpkg-query', ['--show', '--showformat=${Status}', name]);
  return output.includes('ok installed');
}

const isPresent = {
  chromium: findChromium,
  'firefox-esr': findFirefox,
  xvfb: () => process.platform !== 'linux' || findProgram('xvfb-run'),
  xauth: hasLibrary,
  xclip: hasLibrary,
  xdotool: hasLibrary,
  'mesa-vulkan-drivers': hasLibrary,
  libvulkan1: hasLibrary,
  'libgl1-mesa-dri': hasLibrary,
};

/** Installs what is missing when run as root on Debian, and otherwise fails with the command. */
export async function installSystemPackages(names = Object.keys(isPresent)) {
  const missing = [];
  for (const name of names) if (!(await isPresent[name](name))) missing.push(name);
  if (missing.length === 0) return;

  const install = ['install', '--yes', '--no-install-recommends', ...missing];
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) {
    throw new Failure(
      `These system packages are missing: ${missing.join(', ')}. On Debian, install them with\n\n` +
        `  sudo apt-get update && sudo apt-get ${install.join(' ')}\n\n` +
        'TREEJIT_CHROMIUM and TREEJIT_FIREFOX can name a browser that is not on PATH.',
    );
  }
  await step(`Installing ${missing.join(', ')}`, async () => {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    await run('apt-get', ['update'], { env });
    await run('apt-get', install, { env });
  });
}
