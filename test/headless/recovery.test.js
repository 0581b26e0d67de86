import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { RedisSteerSource } from '../../src/headless/redis/steers.js';
import { Home } from '../../src/store/home.js';
import { afterTest } from '../support/clean-up.js';
import { scratchFolder } from '../support/project.js';
import { say, shell } from '../support/script.js';
import { serving } from './serving.js';
import { jsonLines, setUp, startRedis } from './tiller.js';

const STEER = 'Leave the lexer';
const FOLLOW_UP = 'Then the docs';
const saidTo = (model) =>
  model
    .heard()
    .join()
    .match(new RegExp(`${STEER}|${FOLLOW_UP}`, 'g'));

function logOf({ cwd, home }) {
  const { runIds, sessions } = new Home(cwd, home);
  return fs.readFileSync(path.join(sessions, runIds[0], 'events.jsonl'), 'utf8');
}

async function killed({ process }) {
  process.kill('SIGKILL');
  await process.ended;
}

/** A server that took a steer and a follow-up during a command, and was then killed. */
async function afterCrash() {
  const made = await setUp({}, [shell('while echo going; do sleep 0.1; done')]);
  const server = await serving(made, '--yes');
  const session = await server.open();
  assert.equal((await server.post(`${session}/tasks`, { task: 'Port it', mode: 'quick' })).code, 202);
  assert.match(logOf(made.project), /Port it/);
  await server.until(session, 'output');
  assert.equal((await server.post(`${session}/steer`, { message: STEER })).code, 202);
  assert.equal((await server.post(`${session}/follow-up`, { message: FOLLOW_UP })).code, 202);
  await killed(server);
  return { ...made, session };
}

describe('A message that was taken before a crash', () => {
  it('waits over several restarts of the server, and reaches the model once', async () => {
    const made = await afterCrash();
    const { session, model } = made;
    const waiting = [
      { kind: 'steer', message: STEER },
      { kind: 'follow-up', message: FOLLOW_UP },
    ];
    const second = await serving(made);
    assert.deepEqual((await second.get(session)).waiting, waiting);
    await killed(second);

    const { get, post, until } = await serving(made);
    assert.deepEqual((await get(session)).waiting, waiting);
    assert.equal((await post(`${session}/resume`)).code, 202);
    assert.equal((await until(session, 'result')).at(-1).status, 'done');
    assert.deepEqual([saidTo(model), (await get(session)).waiting], [[STEER, FOLLOW_UP], []]);
  });

  it('reaches the model with tiller resume, after another command has opened the session', async () => {
    const { tiller, model } = await afterCrash();
    assert.equal((await tiller('check', 'true', '--yes')).exitCode, 0);
    assert.equal((await tiller('resume')).exitCode, 0);
    assert.equal((await tiller('resume', 'Say more')).exitCode, 0);
    assert.deepEqual(saidTo(model), [STEER, FOLLOW_UP]);
  });

  it('reaches the model once if both the log and Redis have it', async () => {
    const { url } = await startRedis();
    const { tiller, model, project } = await afterCrash();
    const { id } = jsonLines(logOf(project)).find(({ type }) => type === 'queued').queued;
    const sender = await RedisSteerSource.connect(url, 'run');
    afterTest(() => sender.close());
    await sender.push({ id, message: STEER });
    assert.equal((await tiller('resume', '--steers', 'run', '--redis', url)).exitCode, 0);
    assert.deepEqual([saidTo(model), await sender.size()], [[STEER, FOLLOW_UP], 0]);
  });
});

describe('The command line', () => {
  it('deletes the replicas of any workspace that have lain unused for two weeks', async () => {
    const { tiller, project } = await setUp({}, [say('Done.')]);
    const replicaUsed = (daysAgo) => {
      const folder = path.join(new Home(scratchFolder(), project.home).replicas, 'wb0');
      for (const name of ['holders', 't']) fs.mkdirSync(path.join(folder, name), { recursive: true });
      fs.writeFileSync(path.join(folder, '../store'), project.home);
      const time = new Date(Date.now() - daysAgo * 86_400_000);
      fs.utimesSync(path.join(folder, 'holders'), time, time);
      return path.join(folder, 't');
    };
    const trees = [replicaUsed(15), replicaUsed(13)];
    assert.equal((await tiller('run', 'Talk')).exitCode, 0);
    assert.deepEqual(trees.map(fs.existsSync), [false, true]);
  });
});
