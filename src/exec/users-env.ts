import { platform } from '../platform/platform.js';

/** The user's own variables for Electron, such as ELECTRON_MIRROR, are not among them. */
const OF_EDITOR =
  /^(VSCODE_\w+|ELECTRON_(RUN_AS_NODE|NO_ATTACH_CONSOLE|NO_ASAR)|CODE_SERVER_\w+|NODE_EXEC_PATH|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|APPLICATION_INSIGHTS_NO_\w+|SNAP(_\w+)?|GDK_PIXBUF_\w+|\w+_VSCODE_SNAP_ORIG)$/i;
/** In the editor's terminal, git asks for a password through the editor, and needs these for that. */
const FOR_GIT = /^VSCODE_GIT_/;

/** An environment as it was before the editor added its own variables, and with those that the user has set. */
export function usersEnv(env: NodeJS.ProcessEnv, given: Record<string, string | null> = {}): NodeJS.ProcessEnv {
  const keyOf = (name: string): string => (platform.isPosix ? name : name.toUpperCase());
  // The editor's snap points these at its own libraries, and keeps what they were.
  const restored = Object.entries(env).flatMap(([name, value]) => {
    const original = /^(\w+)_VSCODE_SNAP_ORIG$/.exec(name)?.[1];
    return original === undefined ? [] : [[original, value || null] as const];
  });
  const own = Object.entries(env).filter(([name]) => !OF_EDITOR.test(name) || FOR_GIT.test(name));
  const latest = new Map(
    [...own, ...restored, ...Object.entries(given)].map((variable) => [keyOf(variable[0]), variable]),
  );
  return Object.fromEntries([...latest.values()].flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
}
