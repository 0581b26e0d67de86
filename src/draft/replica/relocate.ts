// Where a replica cannot be bound over the workspace, what names the workspace's path must be made to name the replica's.
import fs from 'node:fs';
import path from 'node:path';

/** Editable installs of Python, and the scripts that pip, uv and pnpm write. */
const HOLDS_PATHS = /\/site-packages\/([^/]+\.(pth|egg-link)|_+editable[^/]*\.py)$|\/(\.?bin|Scripts)\/[^/]+$/;
const SEARCH_PATHS = /^(PATH|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|NODE_PATH|UV_PROJECT_ENVIRONMENT|CARGO_TARGET_DIR)$/i;

export function holdsPaths(file: string): boolean {
  return HOLDS_PATHS.test(file);
}

/** A text file with `from` changed to `to`. A binary file is left as it is. */
export function relocated(bytes: Buffer, from: string, to: string): Buffer {
  if (bytes.includes(0)) return bytes;
  const raw = (text: string): string => Buffer.from(text).toString('latin1');
  const doubled = (text: string): string => raw(text).replaceAll('\\', '\\\\');
  let text = replacePath(bytes.toString('latin1'), raw(from), raw(to));
  if (from.includes('\\')) text = replacePath(text, doubled(from), doubled(to));

  // The kernel cuts a #! line at a space. These lines are a command to sh, and a string to Python.
  const [line, interpreter] = /^#!(.*\/python[\d.]*)\n/.exec(text) ?? [];
  if (line && interpreter?.startsWith(raw(to)))
    text = `#!/bin/sh\n'''exec' "${interpreter}" "$0" "$@"\n' '''\n${text.slice(line.length)}`;
  return Buffer.from(text, 'latin1');
}

/** An environment that finds programs and modules in the replica. `cwd` is the workspace's place in it. */
export function relocatedEnv(env: NodeJS.ProcessEnv, from: string, to: string, cwd: string): NodeJS.ProcessEnv {
  const moved = { ...env };
  for (const [name, value] of Object.entries(env))
    if (value && SEARCH_PATHS.test(name)) moved[name] = replacePath(value, from, to);

  // A Python environment outside the workspace, as conda and Poetry make, may have the user's own files installed.
  const has = (file: string): boolean => fs.existsSync(path.join(cwd, file));
  if (['pyproject.toml', 'setup.py'].some(has) && !fs.readdirSync(cwd).some((name) => has(`${name}/pyvenv.cfg`))) {
    moved.PYTHONPATH = [has('src') ? path.join(cwd, 'src') : cwd, moved.PYTHONPATH]
      .filter(Boolean)
      .join(path.delimiter);
  }
  return moved;
}

/** Only the whole path counts: /work/app is not in /work/app-old. */
function replacePath(text: string, from: string, to: string): string {
  const literal = from.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\w.-])${literal}(?![\\w.-])`, 'g'), () => to);
}
