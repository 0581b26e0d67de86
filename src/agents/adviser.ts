import steeredPrompt from '../../prompts/agents/steered.md';
import { steerText } from '../loop/steer-source.js';
import type { Reviewer } from '../model/provider.js';
import { newRun, type Run } from '../protocol/run.js';
import { fill } from '../text/template.js';
import type { Subagents } from './subagent.js';

/** An agent without tools, that answers one question. A steer makes it start again. If it is stopped, its answer is empty. */
export function adviser(name: 'verify' | 'compare', within: Run, { pool, roles, parent }: Subagents): Reviewer {
  return async (text) => {
    await roles.load(await parent.project());
    const role = roles.get(name);
    const model = role.model === undefined ? undefined : parent.config.router.find(role.model);
    const { ended } = pool.spawn(
      { role: name, task: '', model: model?.model, signal: within.signal },
      async (agent) => {
        let { instructions } = role;
        let steered = new AbortController();
        agent.enter('running');
        agent.listen((steer) => {
          instructions += `\n\n${fill(steeredPrompt, { message: steerText(steer) })}`;
          steered.abort();
        });
        for (;;) {
          steered = new AbortController();
          const run = newRun(AbortSignal.any([agent.signal, steered.signal]), within);
          try {
            return { outcome: 'done', detail: await parent.consultFor(run, { model })(instructions, text) };
          } catch (error) {
            if (agent.signal.aborted || !steered.signal.aborted) throw error;
          }
        }
      },
    );
    const { outcome, detail } = await ended;
    within.signal.throwIfAborted();
    return outcome === 'done' ? detail : '';
  };
}
