// Sessions whose work a scripted external agent does.
import fs from 'node:fs';
import path from 'node:path';
import { Project } from './project.js';
import { openSession } from './session.js';
import { needsPosix } from './systems.js';

/** The agent lies in the project's shared folder, which the sandbox leaves open. See acp-agent.js for `script`. */
export function scriptedAgent(project, { name = 'Scripted', ...script }) {
  const folder = path.join(project.shared, name);
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync('test/support/acp-agent.js', path.join(folder, 'agent.mjs'));
  fs.writeFileSync(path.join(folder, 'script.json'), JSON.stringify({ turns: [], ...script }));
  fs.writeFileSync(path.join(folder, 'heard.jsonl'), '');
  const heard = (method) =>
    fs
      .readFileSync(path.join(folder, 'heard.jsonl'), 'utf8')
      .split('\n')
      .flatMap((line) => (line ? JSON.parse(line) : []))
      .filter((entry) => entry.method === method);
  return {
    agent: { name, command: process.execPath, args: [path.join(folder, 'agent.mjs'), folder] },
    heard,
    prompts: () => heard('session/prompt').map(({ params }) => params.prompt.at(-1).text),
  };
}

/** A session with no model of Tiller's own. `agent` adds to the agent's configuration. */
export async function agentSession({ files, git, project = new Project(files, { git }), script, agent, ...rest }) {
  // The scripts' commands are for a POSIX shell.
  needsPosix();
  const scripted = scriptedAgent(project, script);
  const config = { project, router: undefined, agent: { ...scripted.agent, ...agent }, ...rest };
  const open = async (runId) => {
    const opened = await openSession({ ...config, runId });
    const { session } = opened;
    return {
      ...scripted,
      ...opened,
      run: (task = 'Do the task.', options = {}) => session.run(task, { mode: 'quick', ...options }),
      items: () => session.state.transcript.pages.flat(),
      reopen: () => session.dispose().then(() => open(session.runId)),
    };
  };
  return open();
}

export function select(id, category, values) {
  const options = values.map((value) => ({ value, name: value[0].toUpperCase() + value.slice(1) }));
  return { id, name: id, category, type: 'select', currentValue: values[0], options };
}
