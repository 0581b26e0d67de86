// Finds the programs that the project needs besides its packages, and installs them where it can.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

const CODE_SERVER_VERSION = '4.114.0';

export const cacheFolder = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'tiller');

/** The first of these programs that is on the PATH, or at the absolute path given. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const endings = process.platform === 'win32' ? ['.cmd', '.exe'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => path.resolve(folder, name + ending))))
    .find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Whether a window could open here. */
export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
}

/** The command that starts code-server. */
export async function requireCodeServer() {
  const prefix = await fromConda(`code-server-${CODE_SERVER_VERSION}`, [`code-server=${CODE_SERVER_VERSION}`]);
  // The package's own wrapper script takes whichever Node is first on the PATH.
  if (prefix) return [path.join(prefix, 'bin/node'), path.join(prefix, 'share/code-server/out/node/entry.js')];
  return [findProgram('code-server') ?? missing('code-server 4.110 or later, or micromamba to fetch it with')];
}

/** Where code-server keeps its built-in extensions. It is not known for one from the PATH. */
export async function builtInExtensionsFolder() {
  const [, entry] = await requireCodeServer();
  return entry && path.join(entry, '../../../lib/vscode/extensions');
}

/** The folder of a conda environment that holds these packages. */
export async function requireFromConda(name, packages) {
  return (await fromConda(name, packages)) ?? missing(`micromamba, to fetch ${packages.join(', ')} with`);
}

async function fromConda(name, packages) {
  const prefix = path.join(cacheFolder, name);
  const done = path.join(prefix, '.installed');
  if (fs.existsSync(done)) return prefix;
  const conda = findProgram('micromamba', 'mamba', 'conda');
  if (!conda) return undefined;

  console.log(`Installing ${packages.join(', ')} from conda-forge into ${prefix}`);
  fs.rmSync(prefix, { recursive: true, force: true });
  await execa(conda, ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
  fs.writeFileSync(done, '');
  return prefix;
}

export function requireChromium() {
  const onMac = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  // The headless shell has no windows of its own to draw, so it is the quickest.
  const usual = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', onMac];
  const names = [process.env.TILLER_CHROMIUM, ...usual].filter(Boolean);
  return requireSystemPackage(
    names,
    'chromium-headless-shell',
    'Chromium or Chrome (or set TILLER_CHROMIUM to its path)',
  );
}

export function requireBubblewrap() {
  return requireSystemPackage(['bwrap'], 'bubblewrap', 'bubblewrap');
}

export function requireRedis() {
  return requireSystemPackage(['redis-server'], 'redis-server', 'redis-server');
}

/** Installs only as root, as in a container. On someone's own machine it says what to install. */
async function requireSystemPackage(names, debianPackage, description) {
  if (!findProgram(...names) && process.getuid?.() === 0 && findProgram('apt-get')) {
    console.log(`Installing ${debianPackage} with apt-get`);
    const aptGet = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' } });
    await aptGet`apt-get update`;
    await aptGet`apt-get install -y --no-install-recommends ${debianPackage}`;
  }
  return findProgram(...names) ?? missing(description);
}

function missing(what) {
  console.error(`Install ${what}, then run this again.`);
  process.exit(1);
}
