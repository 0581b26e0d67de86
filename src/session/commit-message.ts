import commitPrompt from '../../prompts/commit-message.md';
import type { StoredForms } from '../draft/changes/stored-forms.js';
import { SecretPaths } from '../draft/files/secret-paths.js';
import { git } from '../exec/git.js';
import type { Timeline } from '../protocol/timeline.js';
import { acceptedIn, taskIn } from './accepted.js';
import { consult, type RunParts } from './runs.js';

const MAX_SUBJECT_CHARACTERS = 72;

/** For what has been accepted in some files since the latest commit of any of them. A closed file is only named. */
export async function commitMessage(
  paths: string[],
  parts: RunParts & { timeline: Timeline; forms: StoredForms },
): Promise<string> {
  const { cwd, timeline } = parts;
  const [subjects = '', committedAt] = await Promise.all([
    git(cwd, 'log', '-8', '--format=%s'),
    git(cwd, '--literal-pathspecs', 'log', '-1', '--format=%ct', '--', ...paths),
  ]);
  const closed = new SecretPaths(cwd);
  const shown = new Set(paths.filter((path) => !closed.has(path)));
  const decisions = timeline.since(1).filter((event) => event.type === 'decision' && shown.has(event.path));
  const later = decisions.filter(({ at }) => Date.parse(at) >= Number(committedAt ?? 0) * 1000);
  const { patch } = await acceptedIn(later.length > 0 ? later : decisions, parts);
  const tasks = timeline.inForce().flatMap(taskIn);

  const text = `<asked>\n${tasks.join('\n\n')}\n</asked>\n<files>\n${paths.join('\n')}\n</files>\n<change>\n${patch.toString()}</change>\n<commits>\n${subjects}\n</commits>`;
  const answer = await consult(commitPrompt.trim(), text, parts);
  const standIn = (tasks.at(-1) ?? '')
    .replace(/\n[^]*/, '')
    .slice(0, MAX_SUBJECT_CHARACTERS)
    .toWellFormed();
  return answer.replace(/^```\w*\n([^]*)\n```$/, '$1').trim() || standIn;
}
