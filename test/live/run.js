// Gives four tasks to a real model, several times each, and prints how often it did them. Arguments name the tasks to run.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createAgentSession, ModelRouter, OpenAICompatibleProvider } from '../../dist/index.js';
import { TASKS } from './tasks.js';

const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey, TILLER_MODEL: model, TILLER_RUNS: runs = 5 } = process.env;
const effort = process.env.TILLER_EFFORT || undefined;
const MAX_TURNS = 12;
const TIME_LIMIT_MS = 300_000;
const TRANSCRIPTS = 'out/live';

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TASKS);
if (!baseURL || !model || names.some((name) => !TASKS[name])) {
  console.error(
    `Set OPENAI_BASE_URL, TILLER_MODEL and, if the server needs one, OPENAI_API_KEY. The tasks are: ${Object.keys(TASKS).join(', ')}.`,
  );
  process.exit(2);
}
const router = new ModelRouter([new OpenAICompatibleProvider({ baseURL, apiKey, model, effort })]);

async function attempt({ prepare, drive, passes }, transcript) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-live-'));
  const cwd = path.join(scratch, 'project');
  fs.mkdirSync(cwd);
  prepare?.(cwd);
  const waiting = [];
  const session = createAgentSession({
    cwd,
    router,
    home: path.join(scratch, 'home'),
    maxIterations: MAX_TURNS,
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
    // Nobody is there to approve anything else.
    security: { allow: ['npm test', 'node --test'] },
    onEvent: ({ type }) => ['text', 'reasoning', 'reply'].includes(type) && waiting.shift()?.(),
  });
  try {
    const result = await drive(session, (act) => waiting.push(act));
    const parts = (await session.getPrompt()).map(({ place, text }) => `--- ${place}\n${text}\n`);
    fs.writeFileSync(transcript, parts.join(''));
    await session.changes.accept();
    return { ...result, hasPassed: await passes({ cwd, result }) };
  } finally {
    await session.dispose();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

fs.mkdirSync(TRANSCRIPTS, { recursive: true });
const rates = {};
for (const name of names) {
  let passed = 0;
  for (let run = 1; run <= Number(runs); run++) {
    const { hasPassed, status, cause, spending } = await attempt(
      TASKS[name],
      path.join(TRANSCRIPTS, `${name}-${run}.txt`),
    );
    console.log(`${name} ${run}: ${hasPassed ? 'pass' : 'FAIL'} (${cause ?? status}, ${spending.requests} requests)`);
    passed += Number(hasPassed);
  }
  rates[name] = `${passed} of ${runs}`;
}
console.log(`${model}; the conversations are in ${TRANSCRIPTS}`);
console.table(rates);
