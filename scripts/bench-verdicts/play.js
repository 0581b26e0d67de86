// Has the scripted model make a change in a session of a built library, with the editor's default settings.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { startScriptedModel } from '../scripted-model.js';
import { inScratchFolder } from './scratch.js';

export const DEFAULT_DIST = path.resolve(import.meta.dirname, '../../dist');

const SETTINGS = {
  security: { requireApproval: true },
  autoApprovePlans: 'one-step',
  approve: ({ kind }) => kind === 'plan',
  // Every check counts as slow, so that no run is repeated to rule out luck.
  goal: { slowMs: 1 },
};
const STANDS_BY = { text: 'I have looked again, and I stand by my work.' };

export async function loadLibrary(dist) {
  const entry = path.resolve(dist, 'index.js');
  if (!fs.existsSync(entry)) throw new Error(`There is no built library at ${entry}.`);
  return import(pathToFileURL(entry).href);
}

/** A task in normal mode. `changes` has the new text of each file, or null for one that is deleted. */
export function playTask(library, { cwd, task, check, changes }) {
  const plan = { calls: [['plan', { steps: [task], check }]] };
  return play(library, { cwd, changes, opening: [plan] }, async (session) => {
    const { status, reason } = await session.run(task, { mode: 'normal' });
    return { status, reason, verdict: await session.lastVerdict() };
  });
}

/** A goal with a single attempt. */
export function playGoal(library, { cwd, command, changes }) {
  return play(library, { cwd, changes, opening: [] }, async (session) => {
    const { status, message, verdict } = await session.goal('Make the tests pass', { command, maxAttempts: 1 });
    return { status, reason: message, verdict };
  });
}

async function play(library, { cwd, changes, opening }, work) {
  const script = [...opening, { calls: Object.entries(changes).map(callFor) }, { text: 'Done.' }];
  const model = await startScriptedModel((request, turn) => script[turn] ?? STANDS_BY);
  const provider = new library.OpenAICompatibleProvider({ baseURL: model.url, model: 'scripted', contextWindow: 2e6 });
  const events = [];
  const staged = new Map();
  const startedAt = Date.now();

  const { status, reason, verdict } = await inScratchFolder(async (home) => {
    const session = library.createAgentSession({
      ...SETTINGS,
      cwd,
      home,
      router: new library.ModelRouter([provider]),
      onEvent: (event) => events.push(event),
      stageChange: (file, content) => staged.set(file, content ? Buffer.from(content).toString() : null),
    });
    return work(session).finally(() => session.dispose());
  }).finally(() => model.close());

  const runs = events.filter(({ type }) => type === 'check');
  return {
    status,
    reason,
    level: verdict?.level,
    outcome: verdict?.outcome,
    summary: verdict?.summary,
    findings: (verdict?.findings ?? []).map(({ hunks, ...finding }) => ({ ...finding, hunks: hunks?.length })),
    isSentBack: model.requests.length > script.length,
    runs: runs.length,
    scopes: runs.map(({ scope = 'draft', passed }) => `${scope} ${passed ? 'passed' : 'failed'}`),
    // A verdict on a draft that lacks some of the change says nothing about that change.
    notStaged: Object.keys(changes).filter((file) => staged.get(file) !== changes[file]),
    ms: Date.now() - startedAt,
  };
}

function callFor([file, text]) {
  if (text === null) return ['shell', { command: `rm -- '${file.replaceAll("'", "'\\''")}'` }];
  return ['write', { path: file, content: text }];
}
