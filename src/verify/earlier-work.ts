import * as l10n from '@vscode/l10n';
import type { TaskWork } from '../draft/work/task-work.js';
import type { Evidence, Finding } from '../protocol/events/verdicts.js';
import { abridged } from '../text/abridge.js';

const MAX_FILES_NAMED = 3;

/** A finding for each check that has not passed on earlier work that is still pending. `later` is a verdict that is being given. */
export function earlierWorkFindings(taskWork: TaskWork, later?: Evidence): Finding[] {
  return [...taskWork.unverifiedEarlierFiles(later)].map(([command, paths]) => ({
    kind: 'earlier-work',
    message: l10n.t(
      'Earlier work in {0} is still pending, and {1} has not passed on it.',
      abridged([...paths], MAX_FILES_NAMED).join(', '),
      command,
    ),
  }));
}
