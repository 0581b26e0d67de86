// What a sandboxed command must not see of the user's machine.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { unlessMissing } from '../../base/errors.js';

/** Below the home folder. `.npmrc` is not among them: installs need its registry, and its tokens are redacted. */
const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.password-store', '.local/share/keyrings', 'Library/Keychains', '.pki', '.Xauthority'],
  ...['.aws', '.azure', '.config/gcloud', '.oci', '.kube', '.docker', '.config/containers/auth.json', '.vault-token'],
  ...['.terraform.d/credentials.tfrc.json', '.config/rclone', '.config/sops', '.config/op', '.pgpass', '.my.cnf'],
  ...['.netrc', '.git-credentials', '.config/git/credentials', '.config/gh', '.config/glab-cli', '.config/hub'],
  ...['.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials', '.cache/huggingface/token'],
  ...['.tiller', '.claude', '.claude.json', '.codex', '.gemini', '.config/github-copilot'],
  ...['.config/opencode', '.local/share/opencode', '.local/state/opencode', '.qwen', '.copilot', '.config/goose'],
  ...['.vscode-server/data', '.cursor-server/data', '.config/code-server', '.local/share/code-server'],
  ...['.mozilla', '.config/google-chrome', '.config/chromium'],
  ...['Code', 'Code - Insiders', 'Code - OSS', 'VSCodium', 'Cursor', 'Windsurf', 'BraveSoftware'].flatMap(inSettings),
  ...['.config/microsoft-edge', 'Library/Safari', 'Library/Cookies'],
  ...['Google/Chrome', 'Chromium', 'Microsoft Edge', 'Firefox'].map((name) => `Library/Application Support/${name}`),
  ...['.bash_history', '.zsh_history', '.local/share/fish/fish_history'],
];

/** The variables that move a folder of the home folder, by its usual name. */
const MOVED_BY = {
  '.config': 'XDG_CONFIG_HOME',
  '.cache': 'XDG_CACHE_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.local/state': 'XDG_STATE_HOME',
  '.cargo': 'CARGO_HOME',
  '.claude': 'CLAUDE_CONFIG_DIR',
  '.codex': 'CODEX_HOME',
};

/** In their usual places, and where the user has moved them. */
export function credentialPaths(): string[] {
  const moved = Object.entries(MOVED_BY).flatMap(([usual, variable]) => {
    const folder = process.env[variable];
    const below = CREDENTIALS.filter((name) => `${name}/`.startsWith(`${usual}/`));
    return folder ? below.map((name) => path.resolve(folder, path.relative(usual, name))) : [];
  });
  // This variable names the folder's parent.
  const { GEMINI_CLI_HOME } = process.env;
  if (GEMINI_CLI_HOME) moved.push(path.resolve(GEMINI_CLI_HOME, '.gemini'));
  return [...CREDENTIALS.map((name) => path.join(os.homedir(), name)), ...moved];
}

/** An application's folder on Linux, and on macOS. */
function inSettings(name: string): string[] {
  return [`.config/${name}`, `Library/Application Support/${name}`];
}

/** The Unix sockets that are open on a Linux host. A read-only mount does not keep a command from connecting to one. */
export function hostSockets(): string[] {
  const table = fs.readFileSync('/proc/net/unix', 'utf8');
  return [...new Set(table.match(/(?<= )\/.*/g))];
}

/** The real paths of the paths that exist. */
export function realPaths(paths: string[]): string[] {
  const real = paths.flatMap(
    (file) => (fs.existsSync(file) && unlessMissing(() => fs.realpathSync.native(file))) || [],
  );
  return [...new Set(real)];
}
