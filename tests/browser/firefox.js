// Opens a page in the system's Firefox, which Playwright cannot drive: the page posts its outcome.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { findFirefox } from '../../tools/lib/system.js';
import { serve } from './server.js';

const timeoutSeconds = 400;

const reporter = `<script>
  const post = (report) => fetch('/outcome', { method: 'POST', body: JSON.stringify(report) });
  addEventListener('error', (event) => post({ error: event.message ?? 'A script did not load.' }), true);
  Object.defineProperty(globalThis, 'outcome', { set: (outcome) => post({ outcome }) });
</script>`;

// With the test's own server as its proxy, Firefox's background requests stay on this machine.
function createProfile(port) {
  const profile = mkdtempSync(join(tmpdir(), 'treejit-firefox-'));
  const preferences = {
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': port,
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.dns.disablePrefetch': true,
    'network.trr.mode': 5,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'dom.max_script_run_time': 0,
  };
  const lines = Object.entries(preferences).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  writeFileSync(join(profile, 'user.js'), lines.join(''));
  return profile;
}

/** Resolves to what the page `html` assigns to `globalThis.outcome`. Options are `serve`'s. */
export async function outcomeInFirefox(html, { routes, ...options } = {}) {
  const program = findFirefox();
  if (!program) throw new Error('Firefox is not on PATH. Run `npm test` to get it.');
  let receive;
  const received = new Promise((resolve) => (receive = resolve));
  const ownRoutes = {
    '/firefox.html': reporter + html,
    '/outcome': (request, response) =>
      json(request)
        .then(receive)
        .then(() => response.end()),
  };
  const server = await serve({ ...options, routes: { ...routes, ...ownRoutes } });
  const profile = createProfile(Number(new URL(server.url).port));
  const args = ['--headless', '--no-remote', '--profile', profile, `${server.url}firefox.html`];
  const firefox = spawn(program, args, { stdio: 'ignore', timeout: timeoutSeconds * 1000 });
  const stopped = once(firefox, 'exit').then(() => ({
    error: `Firefox stopped, or the page gave no outcome in ${timeoutSeconds} s.`,
  }));
  try {
    const { error, outcome } = await Promise.race([received, stopped]);
    if (error) throw new Error(error);
    return outcome;
  } finally {
    server.close();
    firefox.kill();
    await stopped;
    rmSync(profile, { recursive: true, maxRetries: 5 });
  }
}
