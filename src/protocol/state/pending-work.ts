import type { CodeError } from '../events/code-errors.js';
import type { SessionEvent } from '../events/events.js';
import type { ProposedLesson } from '../events/learning.js';

/** What a session has left running, or left for the user to do. No rewind takes it back. */
export interface PendingWork {
  /** Background processes. A reload ends them. */
  readonly processes: readonly { id: number; command: string }[];
  /** Commands that would install what an accepted manifest names. A reload drops them. */
  readonly installs: readonly string[];
  /** Whether the last thing that happened is a decision, which the chat then offers to undo. */
  readonly hasJustDecided: boolean;
  /** How often the user has accepted or kept changes to a file, without undoing that. */
  readonly accepts: number;
  /** The errors that language servers find in the draft, and not in the user's files. */
  readonly errors: readonly CodeError[];
  /** Whether a slow search for those errors is under way, so that the list may be outdated. */
  readonly isFindingErrors: boolean;
  /** Lessons that wait for the user's review. */
  readonly lessons: readonly ProposedLesson[];
}

export const NO_PENDING_WORK: PendingWork = {
  processes: [],
  installs: [],
  hasJustDecided: false,
  accepts: 0,
  errors: [],
  isFindingErrors: false,
  lessons: [],
};

export function reducePendingWork(work: PendingWork, event: SessionEvent): PendingWork {
  const { processes, installs, accepts, lessons } = work;
  switch (event.type) {
    case 'session':
      return { ...work, processes: [], installs: [] };
    case 'process-start':
      return { ...work, processes: [...processes, { id: event.id, command: event.command }] };
    case 'process-end':
      return { ...work, processes: processes.filter(({ id }) => id !== event.id) };
    case 'install-due':
      return { ...work, installs: [...new Set([...installs, event.command])] };
    case 'user-command-start':
      return { ...work, installs: installs.filter((command) => command !== event.command) };
    case 'dismissed':
      return event.what === 'install' ? { ...work, installs: installs.filter((line) => line !== event.id) } : work;
    case 'decision': {
      const isUndo = event.decision === 'undo';
      const isAccept = ['accept', 'keep'].includes(event.undone ?? event.decision);
      return { ...work, hasJustDecided: !isUndo, accepts: isAccept ? accepts + (isUndo ? -1 : 1) : accepts };
    }
    case 'code-errors':
      return { ...work, errors: event.errors };
    case 'finding-errors':
      return { ...work, isFindingErrors: event.isFinding };
    case 'lessons-proposed':
      return { ...work, lessons: [...lessons, ...event.lessons] };
    case 'lesson':
      return { ...work, lessons: lessons.filter(({ id }) => id !== event.id) };
    // A check that follows a decision leaves its Undo in sight.
    case 'task':
    case 'goal-start':
    case 'request':
    case 'rewind':
      return { ...work, hasJustDecided: false };
    default:
      return work;
  }
}
