import type { ChangedFile } from '../../draft/change-manager.js';
import type { FileLine, Status } from '../../webview/protocol.js';
import { configuredModel } from '../model/model-settings.js';
import { findObstacle } from '../obstacles.js';
import type { Chat } from './chat.js';
import { goalLine } from './goal-line.js';

/** All that the page shows besides the transcript. */
export function statusOf(chat: Chat | undefined): Status {
  return {
    activity: chat?.isRunning ? chat.transcript.activity : { kind: 'idle' },
    queued: [...(chat?.transcript.queued.values() ?? [])],
    files: chat?.files.list.map(fileLine) ?? [],
    goal: chat?.goal.standing && goalLine(chat.goal.standing),
    model: configuredModel()?.model,
    obstacle: findObstacle(),
  };
}

function fileLine({ path, kind, addedLines, removedLines, hunks }: ChangedFile): FileLine {
  const conflicts = hunks.filter((hunk) => hunk.conflict).length;
  return { path, kind, added: addedLines, removed: removedLines, conflicts, hunks: hunks.map(({ id }) => id) };
}
