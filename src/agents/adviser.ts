import steeredPrompt from '../../prompts/agents/steered.md';
import { newRun, type Run } from '../loop/run.js';
import type { Reviewer } from '../model/provider.js';
import { fill } from '../text/template.js';
import type { ParentAgent } from './parent-agent.js';
import type { Staff } from './subagent.js';

export type AdviserParts = Staff & Pick<ParentAgent, 'consultFor' | 'project'>;

/** An agent without tools, that answers one question. A steer has it start again. One that is stopped has no opinion. */
export function adviser(name: 'verify' | 'compare', within: Run, parts: AdviserParts): Reviewer {
  const { team, roles, router, consultFor } = parts;
  return async (text) => {
    await roles.load(await parts.project());
    const role = roles.get(name);
    const model = role.model === undefined ? undefined : router.find(role.model);
    const { ended } = team.spawn(
      { role: name, task: '', model: model?.model, signal: within.signal },
      async (agent) => {
        let [instructions, steered] = [role.instructions, new AbortController()];
        agent.enter('running');
        agent.listen((message) => {
          instructions += `\n\n${fill(steeredPrompt, { message })}`;
          steered.abort();
        });
        for (;;) {
          steered = new AbortController();
          const run = newRun(AbortSignal.any([agent.signal, steered.signal]), within);
          try {
            return { outcome: 'done', detail: await consultFor(run, { model })(instructions, text) };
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
