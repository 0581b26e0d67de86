// What makes an editor cheaper to run in a test.
import fs from 'node:fs';
import path from 'node:path';
import { builtInExtensionsFolder } from '../../scripts/programs.js';

/** The built-in extensions that the tests need. Each of the others would add to the start of every window. */
const BUILT_INS = [
  ...['git', 'git-base', 'ipynb', 'json-language-features', 'media-preview', 'theme-defaults'],
  ...['javascript', 'json', 'log', 'markdown-basics', 'python'],
];

export const LEAN_SETTINGS = {
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  // The git extension would also hold on to the repository of an earlier test.
  'git.enabled': false,
  // Otherwise the editor lists all processes and sockets every few seconds.
  'remote.autoForwardPortsSource': 'output',
};

/** A window does not live long enough to gain from V8's optimizing compilers. */
export const NO_OPTIMIZING = '--js-flags=--max-opt=1';

/** Makes a folder of built-in extensions in `parent`. Undefined for a code-server from the PATH, which keeps all its own. */
export async function linkBuiltIns(parent) {
  const all = await builtInExtensionsFolder();
  if (!all) return undefined;
  const links = fs.mkdtempSync(path.join(parent, 'built-in-'));
  for (const name of ['node_modules', ...BUILT_INS]) fs.symlinkSync(path.join(all, name), path.join(links, name));
  return links;
}
