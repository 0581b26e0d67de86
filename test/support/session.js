import { createAgentSession, ModelRouter, OpenAICompatibleProvider, resumeAgentSession } from '../../src/index.js';
import { secretsInVariable } from '../../src/secrets/secret-values.js';
import { afterTest } from './clean-up.js';
import { Project } from './project.js';
import { scriptedModel } from './script.js';

// A token in the developer's own shell would add runs with stand-ins to every test that counts them.
for (const [name, value] of Object.entries(process.env))
  if (secretsInVariable(name, value).length > 0) delete process.env[name];

export function providerFor(model, options) {
  return new OpenAICompatibleProvider({ baseURL: model.url, model: 'scripted', ...options });
}

/** A project, a scripted model, and a session on them that asks for no approval unless `security` says so. */
export async function openSession({
  files,
  git,
  project = new Project(files, { git }),
  script,
  server,
  provider,
  budgetUsd,
  security,
  runId,
  ...rest
} = {}) {
  const model = await scriptedModel(script, server);
  const events = [];
  const config = {
    cwd: project.cwd,
    home: project.home,
    router: new ModelRouter([providerFor(model, provider)], 'ordered', budgetUsd),
    security: { requireApproval: false, writable: project.openFolders, ...security },
    onEvent: (event) => events.push(event),
    // What the developer happens to have installed must not decide a test.
    languageServers: { pyright: false, 'rust-analyzer': false, gopls: false, clangd: false },
    ...rest,
  };
  const session = runId ? await resumeAgentSession(runId, config) : createAgentSession(config);
  afterTest(() => session.dispose());
  const { changes } = session;
  return {
    project,
    model,
    config,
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
  return { ...opened, before, result: await opened.session.run('Do the task.', { mode: 'quick' }) };
}

/** A session with the editor's defaults, whose checks count as slow, so that none is repeated for luck. */
export async function everydaySession(options) {
  const opened = await openSession({
    security: { requireApproval: true },
    autoApprovePlans: 'one-step',
    goal: { slowMs: 0 },
    ...options,
  });
  let counted = 0;
  /** How many checks have run since the last call. */
  const newRuns = () => {
    const before = counted;
    counted = opened.eventsOf('check').length;
    return counted - before;
  };
  return { ...opened, newRuns };
}
