// Finds the programs that the project needs besides its packages, and fetches them where it can.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

const CODE_SERVER_VERSION = '4.114.0';
const { LOCALAPPDATA = '', ProgramFiles = '', XDG_CACHE_HOME } = process.env;
const CACHES = { win32: LOCALAPPDATA, darwin: path.join(os.homedir(), 'Library/Caches') };

/** Not the folder of Tiller's own replicas, which sandboxes hide. */
export const cacheFolder = path.join(
  CACHES[process.platform] ?? XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'),
  'tiller-dev',
);

/** A program that cannot be had. The message says how to get it. */
export class Missing extends Error {}

/** The first of these programs that is on the PATH, or at the absolute path given. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const endings = process.platform === 'win32' ? ['.cmd', '.exe'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => path.resolve(folder, name + ending))))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}

/** Whether a window could open here. */
export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
}

/** The command that starts code-server. `TILLER_CODE_SERVER` names the folder of an unpacked release. */
export async function requireCodeServer() {
  const ofRelease = (folder) => [path.join(folder, 'lib/node'), path.join(folder, 'out/node/entry.js')];
  if (process.env.TILLER_CODE_SERVER) return ofRelease(process.env.TILLER_CODE_SERVER);
  if (process.platform === 'win32') throw new Missing('code-server does not run on Windows. Use WSL.');
  const prefix = await fromConda(`code-server-${CODE_SERVER_VERSION}`, [`code-server=${CODE_SERVER_VERSION}`]);
  // The package's own wrapper script takes whichever Node is first on the PATH.
  if (prefix) return [path.join(prefix, 'bin/node'), path.join(prefix, 'share/code-server/out/node/entry.js')];
  const installed = findProgram('code-server');
  return installed ? [installed] : ofRelease(await downloadCodeServer());
}

async function downloadCodeServer() {
  const system = process.platform === 'darwin' ? 'macos' : 'linux';
  const name = `code-server-${CODE_SERVER_VERSION}-${system}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const url = `https://github.com/coder/code-server/releases/download/v${CODE_SERVER_VERSION}/${name}.tar.gz`;
  return cached(name, async (folder) => {
    console.log(`Downloading ${url}`);
    fs.mkdirSync(folder, { recursive: true });
    await execa`curl -fsSL --connect-timeout 20 ${url}`.pipe`tar -xzf - -C ${folder} --strip-components 1`;
  }).catch(() => {
    throw new Missing(`code-server could not be downloaded. Unpack ${url}, and set TILLER_CODE_SERVER to that folder.`);
  });
}

/** Where code-server keeps its built-in extensions. It is not known for one from the PATH. */
export async function builtInExtensionsFolder() {
  const [, entry] = await requireCodeServer();
  return entry && path.join(entry, '../../../lib/vscode/extensions');
}

/** The folder of a conda environment that holds these packages. */
export async function requireFromConda(name, packages, flags) {
  const prefix = await fromConda(name, packages, flags);
  if (!prefix)
    throw new Missing(`Install micromamba (https://mamba.readthedocs.io), to fetch ${packages.join(', ')} with.`);
  return prefix;
}

async function fromConda(name, packages, flags = []) {
  const conda = findProgram('micromamba', 'mamba', 'conda');
  if (!conda && !isCached(name)) return undefined;
  return cached(name, async (prefix) => {
    console.log(`Installing ${packages.join(', ')} from conda-forge into ${prefix}`);
    const args = ['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...flags, ...packages];
    await execa(conda, args, { env: { CONDA_OVERRIDE_WIN: '10' } });
  });
}

/** A folder of the cache, which `fill` makes unless it has done so before, to the end. */
export async function cached(name, fill) {
  const folder = path.join(cacheFolder, name);
  if (isCached(name)) return folder;
  fs.rmSync(folder, { recursive: true, force: true });
  await fill(folder);
  fs.writeFileSync(path.join(folder, '.installed'), '');
  return folder;
}

function isCached(name) {
  return fs.existsSync(path.join(cacheFolder, name, '.installed'));
}

export async function requireChromium() {
  const usual = [
    // The headless shell has no windows of its own to draw, so it is the quickest.
    ...['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', 'microsoft-edge'],
    ...['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
      (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
    ),
    path.join(ProgramFiles, 'Google/Chrome/Application/chrome'),
  ];
  const names = [process.env.TILLER_CHROMIUM, ...usual].filter(Boolean);
  const found = await findOrInstall(names, 'chromium-headless-shell');
  if (found) return found;
  const { chromium } = await import('playwright-core');
  if (!fs.existsSync(chromium.executablePath())) {
    console.log("Downloading Playwright's Chromium");
    await execa({ preferLocal: true, reject: false })`playwright-core install chromium --no-shell`;
  }
  if (fs.existsSync(chromium.executablePath())) return chromium.executablePath();
  throw new Missing(
    `Chromium could not be downloaded. ${howToInstall('chromium')} Or set TILLER_CHROMIUM to a browser's path.`,
  );
}

export async function requireBubblewrap() {
  const program = await requireSystemPackage('bwrap', 'bubblewrap');
  const { failed, stderr } = await execa({
    reject: false,
  })`${program} --dev-bind / / --unshare-user --unshare-net true`;
  if (failed) throw new Missing(`bubblewrap does not start: ${stderr}\nFor the remedy, run: node dist/cli.js doctor`);
}

export function requireRedis() {
  return requireSystemPackage('redis-server', 'redis-server', 'redis');
}

/** `name` is the package's name on other systems than Debian. */
export async function requireSystemPackage(program, debianPackage, name = debianPackage) {
  const found = await findOrInstall([program], debianPackage);
  if (!found) throw new Missing(`${path.basename(program)} is missing. ${howToInstall(name, debianPackage)}`);
  return found;
}

/** Installs only as root, as in a container. */
async function findOrInstall(names, debianPackage) {
  if (!findProgram(...names) && process.getuid?.() === 0 && findProgram('apt-get')) {
    console.log(`Installing ${debianPackage} with apt-get`);
    const aptGet = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' } });
    await aptGet`apt-get update`;
    await aptGet`apt-get install -y --no-install-recommends ${debianPackage}`;
  }
  return findProgram(...names);
}

function howToInstall(name, debianPackage = name) {
  const commands = {
    'apt-get': `sudo apt-get install ${debianPackage}`,
    dnf: `sudo dnf install ${name}`,
    pacman: `sudo pacman -S ${name}`,
    brew: `brew install ${name}`,
  };
  const manager = Object.keys(commands).find((candidate) => findProgram(candidate));
  return manager ? `Run "${commands[manager]}".` : `Install the package ${name}.`;
}

/** Ends a script with the message of a missing program, and without a stack. */
export function exitIfMissing(error) {
  if (!(error instanceof Missing)) throw error;
  console.error(error.message);
  process.exit(1);
}
