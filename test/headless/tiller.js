// Runs the built command as a user does, in a project of its own and against a scripted model.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { requireRedis } from '../../scripts/programs.js';
import { shellQuote } from '../../src/exec/shell.ts';
import { afterTest } from '../support/clean-up.js';
import { Project, scratchFolder } from '../support/project.js';
import { eventually, say, scriptedModel } from '../support/script.js';

const CLI = path.resolve('dist/cli.js');

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const asLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A script for several sessions. Each follows the replies under a piece of its first message. */
export function byTask(scripts) {
  return ({ messages }) => {
    const said = JSON.stringify(messages.filter(({ role }) => role === 'user'));
    const [, replies] = Object.entries(scripts).find(([words]) => said.includes(words));
    return replies[messages.filter(({ role }) => role === 'assistant').length] ?? say('Done.');
  };
}

/** `ended` resolves with the exit code and both outputs. */
function follow(child) {
  let output = '';
  child.all.on('data', (piece) => (output += piece));
  afterTest(async () => {
    child.kill('SIGKILL');
    await child;
  });
  const shown = () => stripVTControlCharacters(output);
  return {
    ended: child.then((result) => result),
    raw: () => output,
    shown,
    kill: (signal) => child.kill(signal),
    type: (keys) => child.stdin.write(keys),
    async sees(pattern) {
      await eventually(() => {
        if (!pattern.test(shown())) throw new Error(`${pattern} is not in:\n${shown()}`);
      }, 40_000);
      return pattern.exec(shown());
    },
  };
}

export async function setUp(files, script, { git = false, key, replyAside, env: more } = {}) {
  const project = new Project(files, { git });
  const model = await scriptedModel(script, { key, replyAside });
  const env = {
    ...{ PATH: process.env.PATH, HOME: process.env.HOME, TMPDIR: project.shared, TERM: 'xterm-256color' },
    ...{ TILLER_HOME: project.home, TILLER_MODEL: 'scripted', OPENAI_BASE_URL: model.url, ...more },
  };
  const options = { cwd: project.cwd, env, extendEnv: false, reject: false, all: true, stripFinalNewline: false };
  // Its input stays open, so that a wait for it would hang the test.
  const start = (...args) => follow(execa(process.execPath, [CLI, ...args], options));
  return {
    project,
    model,
    env,
    start,
    tiller: (...args) => start(...args).ended,
    /** At a terminal, which `script` provides. */
    sitAt(...args) {
      const line = `stty cols 120 rows 40; exec ${[process.execPath, CLI, ...args].map(shellQuote).join(' ')}`;
      return follow(execa('script', ['--quiet', '--return', '--command', line, '/dev/null'], options));
    },
  };
}

export async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A server of this test's own. It keeps its data over `stop` and `start`, unless it is to start empty. */
export async function startRedis() {
  const [program, port, folder] = [await requireRedis(), await freePort(), scratchFolder()];
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--appendonly', 'yes', '--dir'];
  let server;
  const start = ({ isEmpty = false } = {}) => {
    server = follow(execa(program, [...args, isEmpty ? scratchFolder() : folder], { reject: false, all: true }));
    return server.sees(/Ready to accept/);
  };
  await start();
  return { url: `redis://127.0.0.1:${port}`, start, stop: () => server.kill('SIGTERM') && server.ended };
}
