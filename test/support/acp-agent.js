// A scripted agent that speaks the Agent Client Protocol. Its argument is a folder with `script.json`, in which it
// records what it is told. Each prompt plays the next list of `turns`, also after a restart.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';

const [, , folder] = process.argv;
const script = JSON.parse(fs.readFileSync(path.join(folder, 'script.json'), 'utf8'));
const record = (entry) => fs.appendFileSync(path.join(folder, 'heard.jsonl'), `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const waiting = new Map();
let sessionId;
let cancel = new AbortController();

function update(sessionUpdate, fields) {
  send({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } });
}

async function request(method, params) {
  const id = randomUUID();
  send({ id, method, params: { sessionId, ...params } });
  const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
  record({ method, result, error });
  return result;
}

/** A call that runs `command`. `call` replaces the fields of its first update. */
async function run({ run: command, asks, call }) {
  const toolCall = { toolCallId: randomUUID(), title: command, kind: 'execute', rawInput: { command }, ...call };
  const { toolCallId } = toolCall;
  update('tool_call', { ...toolCall, status: 'pending' });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ optionId: kind, name: kind, kind }));
  const answer = asks && (await request('session/request_permission', { toolCall, options }));
  if (asks && answer.outcome.optionId !== 'allow_once')
    return update('tool_call_update', { toolCallId, status: 'failed' });
  update('tool_call_update', { toolCallId, status: 'in_progress' });
  const child = spawn('sh', ['-c', `exec 2>&1\n${command}`], { stdio: ['ignore', 'pipe', 'ignore'], detached: true });
  let text = '';
  child.stdout.on('data', (data) => (text += data));
  const stop = () => script.leavesCommands || process.kill(-child.pid);
  cancel.signal.addEventListener('abort', stop);
  const [code] = await once(child, 'close');
  cancel.signal.removeEventListener('abort', stop);
  const content = call?.content ?? [{ type: 'content', content: { type: 'text', text } }];
  return update('tool_call_update', { toolCallId, status: code === 0 ? 'completed' : 'failed', content });
}

const STEPS = {
  run,
  say: ({ say: text }) => update('agent_message_chunk', { content: { type: 'text', text } }),
  think: ({ think: text }) => update('agent_thought_chunk', { content: { type: 'text', text } }),
  update: ({ update: kind, ...fields }) => update(kind, fields),
  read: ({ read: file }) => request('fs/read_text_file', { path: path.resolve(file) }),
  write: ({ write: file, content }) => request('fs/write_text_file', { path: path.resolve(file), content }),
  print: ({ print: text }) => console.log(text),
  crash({ crash: text }) {
    console.error(text);
    process.exit(3);
  },
  later: ({ later: steps }) => void setTimeout(() => play(steps), 1000),
  hang: () => new Promise(() => {}),
};

async function play(steps) {
  for (const step of steps) {
    if (cancel.signal.aborted) break;
    if (step.error || step.result) return step;
    await STEPS[Object.keys(step)[0]](step);
  }
  return { result: { stopReason: cancel.signal.aborted ? 'cancelled' : 'end_turn' } };
}

function prompt() {
  const lines = fs.readFileSync(path.join(folder, 'heard.jsonl'), 'utf8').split('\n');
  const turn = lines.filter((line) => line.startsWith('{"method":"session/prompt"')).length - 1;
  cancel = new AbortController();
  const played = play(script.turns[turn] ?? [{ say: 'Done.' }]);
  const cancelled = once(cancel.signal, 'abort').then(() => ({ result: { stopReason: 'cancelled' } }));
  return script.leavesCommands ? Promise.race([played, cancelled]) : played;
}

function begin(id) {
  sessionId = id;
  if (script.commands) setTimeout(() => update('available_commands_update', { availableCommands: script.commands }));
  return { result: { sessionId, configOptions: script.configOptions, modes: script.modes, models: script.models } };
}

const METHODS = {
  async initialize() {
    await play(script.atStart ?? []);
    return { result: { protocolVersion: script.version ?? 1, agentCapabilities: script.capabilities ?? {} } };
  },
  'session/new': () => (script.startError ? { error: script.startError } : begin(randomUUID())),
  'session/load'(params) {
    const answer = begin(params.sessionId);
    STEPS.say({ say: 'A replayed reply.' });
    return answer;
  },
  'session/prompt': prompt,
  'session/set_mode': () => ({ result: {} }),
  'session/set_model': () => ({ result: null }),
  'session/set_config_option'({ configId, value }) {
    script.configOptions.find(({ id }) => id === configId).currentValue = value;
    return { result: { configOptions: script.configOptions } };
  },
};

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params, ...answer } = JSON.parse(line);
  if (method) record({ method, params });
  if (!method) waiting.get(id)?.(answer);
  else if (method === 'session/cancel') cancel.abort();
  else Promise.resolve(METHODS[method](params)).then((reply) => send({ id, ...reply }));
}
