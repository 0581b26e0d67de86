// Tiller as an embedder gets it: its own prompt and tools, with the event log and the guard on.
import { createAgentSession, ModelRouter, OpenAICompatibleProvider } from '../../../dist/index.js';

/** `onReply` hears of each sign of a reply. */
export function openSession({ cwd, home, baseURL, model, maxTurns, timeLimitMs, hidden = [] }, onReply) {
  let toolCalls = 0;
  const session = createAgentSession({
    cwd,
    home,
    router: new ModelRouter([new OpenAICompatibleProvider({ baseURL, model })]),
    maxIterations: maxTurns,
    signal: AbortSignal.timeout(timeLimitMs),
    // As on Pi's side: any command in the sandbox, and no network.
    security: { deny: ['fetch:*'], hidden },
    approve: ({ action, reason }) =>
      action?.kind === 'command' &&
      !action.network &&
      !action.hosts &&
      !action.secrets &&
      action.port === undefined &&
      reason !== 'containers',
    onEvent({ type, calls }) {
      if (type === 'reply') toolCalls += calls.length;
      if (['text', 'reasoning', 'reply'].includes(type)) onReply();
    },
  });
  return {
    run: (task, options) => session.run(task, options),
    goal: (text) => session.goal(text),
    injectSteer: (text) => session.injectSteer(text),
    toolCalls: () => toolCalls,
    async close() {
      await session.changes.accept();
      await session.dispose();
    },
  };
}
