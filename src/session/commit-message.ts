import commitPrompt from '../../prompts/commit-message.md';
import { SecretPaths } from '../draft/files/secret-paths.js';
import { git } from '../exec/git.js';
import type { Agent } from '../goal/agent.js';
import { acceptedIn, taskIn } from './accepted.js';

const MAX_SUBJECT_CHARACTERS = 72;

/** For what has been accepted in some files since the latest commit of any of them. A secret file is only named. */
export async function commitMessage(paths: string[], { context, runner }: Agent): Promise<string> {
  const { cwd, services } = context;
  const { timeline } = context.log;
  const [subjects = '', committedAt] = await Promise.all([
    git(cwd, 'log', '-8', '--format=%s'),
    git(cwd, '--literal-pathspecs', 'log', '-1', '--format=%ct', '--', ...paths),
  ]);
  const secretPaths = new SecretPaths(cwd);
  const shown = new Set(paths.filter((path) => !secretPaths.has(path)));
  const decisions = timeline.since(1).filter((event) => event.type === 'decision' && shown.has(event.path));
  const later = decisions.filter(({ at }) => Date.parse(at) >= Number(committedAt ?? 0) * 1000);
  const { patch } = await acceptedIn(later.length > 0 ? later : decisions, { cwd, forms: services.forms });
  const tasks = timeline.inForce().flatMap(taskIn);

  const text = `<asked>\n${tasks.join('\n\n')}\n</asked>\n<files>\n${paths.join('\n')}\n</files>\n<change>\n${patch.toString()}</change>\n<commits>\n${subjects}\n</commits>`;
  const { outcome } = await runner.start(async (run) => ({
    status: 'done' as const,
    answer: await context.consultFor(run)(commitPrompt.trim(), text),
  }));
  const answer = outcome.status === 'done' ? outcome.answer : '';
  const standIn = (tasks.at(-1) ?? '')
    .replace(/\n[^]*/, '')
    .slice(0, MAX_SUBJECT_CHARACTERS)
    .toWellFormed();
  return answer.replace(/^```\w*\n([^]*)\n```$/, '$1').trim() || standIn;
}
