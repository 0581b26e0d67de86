import { execFileSync } from 'node:child_process';

const SETTINGS = ['core.quotePath=false', 'core.autocrlf=false', 'user.name=Bench', 'user.email=bench@example.com'];

export function git(cwd, ...args) {
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...settings, ...args], { cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
}
