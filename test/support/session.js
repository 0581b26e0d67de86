import { createAgentSession, ModelRouter, OpenAICompatibleProvider, resumeAgentSession } from '../../src/index.js';
import { afterTest } from './clean-up.js';
import { Project } from './project.js';
import { scriptedModel } from './script.js';

export function routerFor(model, options) {
  return new ModelRouter([new OpenAICompatibleProvider({ baseURL: model.url, model: 'scripted', ...options })]);
}

/** A project, a scripted model, and a session on them that asks for no approval unless `security` says so. */
export async function openSession({
  files,
  git,
  project = new Project(files, { git }),
  script,
  security,
  runId,
  ...rest
} = {}) {
  const model = await scriptedModel(script);
  const events = [];
  const config = {
    cwd: project.cwd,
    home: project.home,
    router: routerFor(model),
    security: { requireApproval: false, ...security },
    onEvent: (event) => events.push(event),
    ...rest,
  };
  const session = runId ? await resumeAgentSession(runId, config) : createAgentSession(config);
  afterTest(() => session.dispose());
  const { changes } = session;
  return {
    project,
    model,
    session,
    changes,
    events,
    eventsOf: (type) => events.filter((event) => event.type === type),
    pending: async () => (await changes.list()).map(({ kind, path }) => `${kind} ${path}`),
    hunksOf: async (path) => (await changes.review(path)).hunks.map(({ id }) => id),
    draftOf: async (path) => (await changes.review(path))?.draft?.bytes.toString(),
  };
}

/** The same, once the script has run to its end. */
export async function afterRun(options) {
  const opened = await openSession(options);
  const before = opened.project.snapshot();
  return { ...opened, before, result: await opened.session.run('Do the task.') };
}
