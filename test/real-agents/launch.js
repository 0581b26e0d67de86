// Installs the real agents, and runs this folder's tests with an empty environment, in a network that has only a loopback.
// Arguments go to mocha.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { cached, exitIfMissing, requireBubblewrap } from '../../scripts/programs.js';

/** Claude Code's adapter needs Node 22. */
const PACKAGES = {
  '@agentclientprotocol/claude-agent-acp': '0.117.1',
  '@agentclientprotocol/codex-acp': '2.14.1',
  'opencode-ai': '1.19.5',
  node: '22.24.0',
};

await requireBubblewrap().catch(exitIfMissing);
const folder = await cached(`real-agents-${Object.values(PACKAGES).join('-')}`, async (cwd) => {
  fs.mkdirSync(cwd, { recursive: true });
  fs.writeFileSync(path.join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies: PACKAGES }));
  await execa('npm', ['install', '--no-audit', '--no-fund'], { cwd, stdio: 'inherit' });
});

const PATH = [path.join(folder, 'node_modules/.bin'), path.dirname(process.execPath), '/usr/bin', '/bin'].join(':');
const offline = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
const suite = [process.execPath, 'scripts/run-suite.js', 'real-agents', ...process.argv.slice(2)];
const { exitCode } = await execa('bwrap', [...offline, '--', ...suite], {
  env: { PATH },
  extendEnv: false,
  stdio: 'inherit',
  reject: false,
});
process.exitCode = exitCode ?? 1;
