// Runs code-server on loopback with a profile of its own.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { requireCodeServer } from './programs.js';

export const VSIX = path.join(import.meta.dirname, '..', 'tiller.vsix');

/** As on the desktop, files are saved by the user, and nothing is fetched in the background. */
const SETTINGS = {
  'files.autoSave': 'off',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'typescript.disableAutomaticTypeAcquisition': true,
  'npm.fetchOnlinePackageInfo': false,
  'json.schemaDownload.enable': false,
  'remote.autoForwardPorts': false,
};

/** Installs tiller.vsix into a folder of extensions. */
export async function installTiller(profile, extensions = path.join(profile, 'extensions')) {
  const [program, ...args] = await commandFor(profile, extensions);
  await execa(program, [...args, '--install-extension', VSIX, '--force'], { env: { EXTENSIONS_GALLERY: '{}' } });
}

/** Without a `password` anyone on this machine can connect, which only a test should allow. */
export async function startCodeServer({
  profile,
  extensions = path.join(profile, 'extensions'),
  settings,
  env,
  password,
  asksForTrust,
  locale,
  builtIns,
}) {
  const settingsFile = path.join(profile, 'data', 'User', 'settings.json');
  if (!fs.existsSync(settingsFile)) writeSettings(settingsFile, settings);
  const [program, ...args] = await commandFor(profile, extensions);
  args.push('--bind-addr', '127.0.0.1:0', '--auth', password ? 'password' : 'none');
  args.push('--disable-getting-started-override', '--disable-proxy', '--ignore-last-opened');
  if (!asksForTrust) args.push('--disable-workspace-trust');
  if (locale) args.push('--locale', withEmptyLanguagePack(path.join(profile, 'data'), locale));
  if (builtIns) args.push('--builtin-extensions-dir', builtIns);
  const server = execa(program, args, {
    env: { EXTENSIONS_GALLERY: '{}', PASSWORD: password, ...env },
    all: true,
    reject: false,
  });

  let output = '';
  const url = await new Promise((resolve, reject) => {
    server.all.on('data', (data) => {
      const address = /listening on (http:\/\/[\d.:]+)\//.exec((output += data))?.[1];
      if (address) resolve(address);
    });
    server.then(({ all }) => reject(new Error(`code-server ended before it listened:\n${all}`)));
  });
  return {
    url,
    settingsFile,
    ended: server,
    /** The query parameter that gives a window these files or folders, such as `extensionDevelopmentPath`. */
    payload(files) {
      const entries = Object.entries(files).map(([name, file]) => [
        name,
        `vscode-remote://${new URL(url).host}${file}`,
      ]);
      return `payload=${encodeURIComponent(JSON.stringify(entries))}`;
    },
    /** The ids of the processes that still run a window's extensions. */
    extensionHosts: () =>
      [...output.matchAll(/<(\d+)> Launched Extension Host Process/g)]
        .map(([, pid]) => Number(pid))
        .filter((pid) => !output.includes(`<${pid}> Extension Host Process exited`)),
    async stop() {
      server.kill();
      await server;
    },
  };
}

export function writeSettings(file, settings) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify({ ...SETTINGS, ...settings }, null, 2));
}

async function commandFor(profile, extensions) {
  const config = path.join(profile, 'config.yaml');
  fs.mkdirSync(profile, { recursive: true, mode: 0o700 });
  fs.writeFileSync(config, 'cert: false\n');
  const folders = ['--config', config, '--user-data-dir', path.join(profile, 'data'), '--extensions-dir', extensions];
  return [...(await requireCodeServer()), ...folders, '--disable-telemetry', '--disable-update-check'];
}

/** The editor takes a language only if it has a pack for it. With this one, extensions alone are translated. */
function withEmptyLanguagePack(data, locale) {
  const vscode = path.join(data, 'main.i18n.json');
  fs.writeFileSync(vscode, JSON.stringify({ contents: {} }));
  const pack = {
    hash: 'empty',
    extensions: [{ extensionIdentifier: { id: 'empty.pack' }, version: '1.0.0' }],
    translations: { vscode },
  };
  fs.writeFileSync(path.join(data, 'languagepacks.json'), JSON.stringify({ [locale]: pack }));
  return locale;
}
