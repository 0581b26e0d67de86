// A program whose sessions store their data on a small disk. It fills that disk during a command, or at the nth event
// of a run and an accept, then makes room and goes on. It prints what came of each case.
import fs from 'node:fs';
import path from 'node:path';
import { createAgentSession, ModelRouter, resumeAgentSession, verifyEventLog } from '../../src/index.js';

const { disk, scratch, points } = JSON.parse(process.argv[2]);
const filler = path.join(disk, 'shared', 'filler');
const LONG = 'long text\n'.repeat(1000);

function fill() {
  try {
    for (;;) fs.appendFileSync(filler, Buffer.alloc(2 ** 20));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}

async function play(point) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'project-'));
  const home = path.join(disk, 'home');
  fs.rmSync(home, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(filler), { recursive: true });
  fs.writeFileSync(path.join(cwd, 'a'), 'old\n');

  const overflow = point === 'command' ? `; cat /dev/zero > '${filler}'` : '';
  const calls = [
    ['write', { path: 'b', content: LONG }],
    ['shell', { command: `echo new > a; seq 2000 > c; seq 3000${overflow}` }],
  ];
  const unanswered = [];
  let count = 0;
  const complete = async ({ messages }) => {
    const answered = messages.map(({ callId }) => callId);
    unanswered.push(...messages.flatMap((message) => message.calls ?? []).filter(({ id }) => !answered.includes(id)));
    const [name, input] = calls.shift() ?? [];
    return { text: 'Done.', calls: name ? [{ id: `call${count}`, name, arguments: JSON.stringify(input) }] : [] };
  };
  const finished = [];
  const config = {
    cwd,
    home,
    router: new ModelRouter([{ model: 'scripted', complete }]),
    security: { requireApproval: false, writable: [path.dirname(filler)] },
    onEvent: (event) => {
      if (event.type === 'tool-result' && event.status === 'ok') finished.push(event.name);
      if (event.seq && ++count === point) fill();
    },
  };
  const session = createAgentSession(config);
  const reasonOf = (work) => work.then(({ reason }) => reason).catch((error) => error.message);
  const reasons = [await reasonOf(session.run('The task.', { mode: 'quick' }))];
  if (point !== 'command') reasons.push(await reasonOf(session.changes.accept()));
  const finishedWhileFull = [...finished];

  const wasFull = fs.existsSync(filler);
  point = undefined;
  fs.rmSync(filler, { force: true });
  calls.splice(0, Infinity, ['shell', { command: 'echo more > d' }]);
  const { status } = await session.run('Go on.', { mode: 'quick' });
  await session.dispose();
  const reopened = await resumeAgentSession(session.runId, config);
  await reopened.changes.accept();
  await reopened.dispose();
  return {
    wasFull,
    reasons: reasons.filter(Boolean),
    finished: finishedWhileFull,
    status,
    unanswered,
    chain: await verifyEventLog(session.getEventLog().path),
    sizes: Object.fromEntries(fs.readdirSync(cwd).map((name) => [name, fs.statSync(path.join(cwd, name)).size])),
    a: fs.readFileSync(path.join(cwd, 'a'), 'utf8'),
  };
}

for (const point of points) console.log(JSON.stringify({ point, ...(await play(point)) }));
