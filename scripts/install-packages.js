// Runs `npm ci` unless node_modules is newer than the lockfile. It needs nothing but Node.
import { execSync } from 'node:child_process';
import fs from 'node:fs';

const modified = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  execSync('npm ci --include=dev --no-audit --no-fund --loglevel=error', { stdio: 'inherit' });
}
