import type { Mount } from '../../../exec/bind.js';
import type { Setting } from '../../../exec/git-config.js';

/** What a command needs so that git works in a replica, and gives nothing away. */
export interface GitAccess {
  /** All are read-only. */
  mounts: Mount[];
  /** The user's own git data, which a sandbox keeps from it. */
  hidden: string[];
  /** Takes the place of the system's and the user's config, where those hold secrets and cannot be mounted over. */
  globalConfig: string | undefined;
  /** For every repository. */
  settings: Setting[];
  /** Only for a command outside the sandbox, since the sandbox has a way out of its own. */
  proxies: Setting[];
}

export const NO_GIT_ACCESS: GitAccess = { mounts: [], hidden: [], globalConfig: undefined, settings: [], proxies: [] };

/** Settings, which `GitAccess` has in a harmless form, and ways to ask for a password. */
const REPLACED = /^(GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)|GIT_ASKPASS|VSCODE_GIT_\w+)$/;

export function withGitAccess(env: NodeJS.ProcessEnv, access: GitAccess, isSandboxed: boolean): NodeJS.ProcessEnv {
  const result = Object.fromEntries(Object.entries(env).filter(([name]) => !REPLACED.test(name)));
  const settings = isSandboxed ? access.settings : [...access.settings, ...access.proxies];
  // Windows has no empty variables, so GIT_CONFIG_VALUE_0 could not turn a credential helper off.
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  // Git before 2.31 knows only the second spelling.
  const spelled = ([key, value = 'true']: Setting): string =>
    key.includes('=') ? `${quoted(key)}=${quoted(value)}` : quoted(`${key}=${value}`);
  if (settings.length > 0) result.GIT_CONFIG_PARAMETERS = settings.map(spelled).join(' ');
  if (access.globalConfig) Object.assign(result, { GIT_CONFIG_GLOBAL: access.globalConfig, GIT_CONFIG_NOSYSTEM: '1' });
  return result;
}
