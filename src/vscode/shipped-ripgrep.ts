import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../base/errors.js';
import { platform } from '../platform/platform.js';

/** In the extension's bundle this stands in for `@vscode/ripgrep`, whose binary the build puts beside it. */
export const rgPath = path.join(__dirname, 'bin', platform.isPosix ? 'rg' : 'rg.exe');

// A VSIX that was packed on Windows has no modes.
if (platform.isPosix && !((fs.statSync(rgPath, { throwIfNoEntry: false })?.mode ?? 0o100) & 0o100))
  orUndefined(() => fs.chmodSync(rgPath, 0o755));
