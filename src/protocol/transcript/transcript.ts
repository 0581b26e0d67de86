import { isCut, type Attachment } from '../events/attachments.js';
import type { EventOf, SessionEvent } from '../events/events.js';
import { agentItemFor } from './agent-items.js';
import type { AttachmentChip, Item, RewindItem, ToolItem } from './items.js';
import { outcomeOfGoal, outcomeOfRun } from './outcomes.js';
import { append, findLast, replace, type Pages } from './pages.js';
import { remarkOn, retryRow } from './remarks.js';

const MAX_BODY_CHARACTERS = 8000;
/** A run with one of these events needs no reply. */
const SPEAK_FOR_THEMSELVES = new Set<SessionEvent['type']>([
  'verdict',
  'need',
  'goal-end',
  'user-command-end',
  'comparison',
  'taken',
  'offer-closed',
  'proposals',
  'experiment',
]);

/** What the chat shows. A changed item is a new object, so a view can tell by identity what it has yet to send. */
export interface Transcript {
  readonly pages: Pages;
  /** The items that later events will replace: a reply that streams, and calls and checks that run. */
  readonly open: readonly Item[];
  /** Estimates for the latest request. */
  readonly context?: { tokens: number; window?: number } | undefined;
  readonly hasAnswer: boolean;
  /** The run is a compaction that the user asked for. */
  readonly isCompacting?: boolean;
  readonly goal?: EventOf<'goal-start'>;
}

export const EMPTY_TRANSCRIPT: Transcript = { pages: [], open: [], hasAnswer: false };

export function reduceTranscript(earlier: Transcript, event: SessionEvent): Transcript {
  const transcript = SPEAK_FOR_THEMSELVES.has(event.type) ? { ...earlier, hasAnswer: true } : earlier;
  const { pages, open } = transcript;
  const fromAgent = agentItemFor(event, pages);
  if (fromAgent) return put(transcript, ...fromAgent);

  const streaming = open.find((item) => item.kind === 'reply');
  const openCheck = open.find((item) => item.kind === 'check');
  const openTool = open
    .filter((item) => item.kind === 'tool')
    .findLast(({ callId }) => !('callId' in event) || callId === event.callId);
  const remark = remarkOn(event);
  if (event.type === 'summarised' && event.tokens !== undefined)
    return put({ ...transcript, context: { ...transcript.context, tokens: event.tokens } }, remark);
  if (remark) return put(transcript, remark);

  switch (event.type) {
    case 'task':
      return put(transcript, { kind: 'message', as: event.via ?? 'task', text: event.message, seq: event.seq });
    case 'steer':
    case 'follow-up': {
      const focus = event.type === 'steer' ? event.focus : undefined;
      return put(transcript, { kind: 'message', as: event.type, text: event.message, focus, seq: event.seq });
    }
    case 'goal-start': {
      const message = { kind: 'message', as: 'goal', text: event.text, seq: event.seq } as const;
      return put({ ...transcript, goal: event }, event.resumed || event.origin ? undefined : message);
    }
    case 'attached': {
      const last = findLast(pages);
      if (last?.kind !== 'message') return transcript;
      return put(transcript, { ...last, attached: event.attachments.map(chipOf) }, last);
    }
    case 'request': {
      const { tokens, window } = event;
      return { ...transcript, context: tokens === undefined ? undefined : { tokens, window } };
    }
    case 'context':
      return { ...transcript, context: { tokens: event.tokens, window: event.window } };
    case 'retry': {
      const rest = put(transcript, undefined, streaming);
      return put(rest, ...retryRow(event, findLast(rest.pages)));
    }
    case 'text':
    case 'reasoning': {
      const reply = streaming ?? { kind: 'reply', state: 'streaming', text: '' };
      return put(transcript, { ...reply, [event.type]: (reply[event.type] ?? '') + event.text }, streaming);
    }
    case 'reply': {
      const { text, reasoning, cut } = event;
      const hasAnswer = text.trim() !== '';
      const reply = { kind: 'reply', state: cut ? 'cut' : 'whole', text, reasoning } as const;
      return put({ ...transcript, hasAnswer }, hasAnswer || reasoning?.trim() ? reply : undefined, streaming);
    }
    case 'compact':
      return { ...transcript, isCompacting: true };
    case 'aside':
      return event.role === 'review' ? { ...transcript, hasAnswer: true } : transcript;
    case 'tool-start': {
      const { callId, name, subject, paths } = event;
      return put(transcript, { kind: 'tool', callId, name, subject, paths, state: 'running', body: '' });
    }
    case 'permit':
    case 'approval': {
      const { risk, reason, destinations } = event;
      const assessment = risk && reason && { risk, reason, ...(destinations && { destinations }) };
      return put(transcript, openTool && { ...openTool, assessment }, openTool);
    }
    case 'output':
      if (openCheck) return put(transcript, { ...openCheck, output: event.output }, openCheck);
      return put(transcript, openTool && { ...openTool, body: event.output }, openTool);
    case 'tool-result':
      // A plan, a checklist or an answer has taken the place of its call.
      if (!openTool && event.status === 'ok') return transcript;
      return put(transcript, finishedTool(event, openTool), openTool);
    case 'checklist': {
      // Only the latest state of a list is shown, where the work has got to.
      const older = findLast(pages, (item) => item.kind === 'checklist');
      const isSameList = older?.kind === 'checklist' && older.steps.join('\0') === event.steps.join('\0');
      const without = isSameList ? put(transcript, undefined, older) : transcript;
      const { steps, done, isExternal } = event;
      return put(without, { kind: 'checklist', steps, done }, isExternal ? undefined : openTool);
    }
    case 'plan-proposed':
      return withoutInterruption(transcript);
    case 'plan': {
      const { steps, check, answer, feedback, isImplicit } = event;
      return isImplicit ? transcript : put(transcript, { kind: 'plan', steps, check, answer, feedback }, openTool);
    }
    case 'answer':
      return put(transcript, { kind: 'answer', question: event.question, answer: event.answer }, openTool);
    case 'user-command-start':
      return put(transcript, { kind: 'tool', name: 'handoff', subject: event.command, state: 'running', body: '' });
    case 'user-command-end':
      return put(
        transcript,
        openTool && { ...openTool, state: 'ok', body: event.output, summary: event.end },
        openTool,
      );
    case 'left-out': {
      const notice = { kind: 'left-out', paths: event.paths } as const;
      const running = (openTool ?? openCheck) && findLast(pages);
      return running ? { ...transcript, pages: replace(pages, running, notice, running) } : put(transcript, notice);
    }
    case 'check-start': {
      const { command, scope, isBackground } = event;
      if (scope === 'subset' || isBackground) return transcript;
      return putAbove(transcript, { kind: 'check', command, scope, output: '' }, openTool);
    }
    case 'check': {
      const { output, end, failing } = event;
      return put(transcript, openCheck && { ...openCheck, output, end, failing }, openCheck);
    }
    case 'sent-back': {
      // In a narrow row, a finding's path would leave no room for its reason.
      const subject = event.objections[0]?.replace(/^\S+:\d+: /, '') ?? '';
      const body = event.objections.join('\n');
      return putAbove(transcript, { kind: 'remark', about: 'sent-back', subject, body }, openTool);
    }
    case 'verdict': {
      // Once another command has checked the work, the notice that nothing has checked it is no longer true.
      const last = findLast(pages, ({ kind }) => kind !== 'check');
      const isOutdated = last?.kind === 'outcome' && last.outcome === 'not-run' && event.evidence.outcome !== 'not-run';
      return isOutdated ? put(transcript, undefined, last) : transcript;
    }
    case 'goal-end':
      return put(transcript, outcomeOfGoal(event, transcript.goal));
    case 'run-lost':
    case 'run-end': {
      // However a compaction ends, there is no work to continue or retry.
      if (transcript.isCompacting) return { ...transcript, isCompacting: false };
      const closed = open.reduce((next, item) => put(next, cutShort(item), item), transcript);
      if (event.type === 'run-lost') return closed;
      // A comparison that was stopped says so itself, and to continue would be to do its task all over.
      if (event.status === 'aborted' && findLast(pages)?.kind === 'comparison') return closed;
      return put(closed, outcomeOfRun(event, transcript.hasAnswer, transcript.goal?.origin === 'plan'));
    }
    default:
      return transcript;
  }
}

/** The transcript that a rewind goes back to, with a row that counts the messages of `current` which it sets aside. */
export function afterRewind(
  target: Transcript,
  current: Transcript,
  rewind: Pick<RewindItem, 'seq' | 'isUndo'>,
): Transcript {
  const kept = new Set(target.pages.flat().flatMap((item) => (item.kind === 'message' ? item.seq : [])));
  const setAside = current.pages.flat().filter((item) => item.kind === 'message' && !kept.has(item.seq)).length;
  return put(target, { kind: 'rewind', ...rewind, setAside });
}

export function chipOf(attachment: Attachment): AttachmentChip {
  return { kind: attachment.kind, label: attachment.label, ...(isCut(attachment) && { isCut: true }) };
}

/** Appends an item, or puts it in the place of another. Without an item, the other is removed. */
function put(transcript: Transcript, item: Item | undefined, replacing?: Item): Transcript {
  const items = item ? [item] : [];
  const pages = replacing ? replace(transcript.pages, replacing, ...items) : items.reduce(append, transcript.pages);
  const open = [...transcript.open.filter((other) => other !== replacing), ...items.filter(isOpen)];
  return { ...transcript, pages, open };
}

/** The row of a call, such as a handoff, stays below the checks that the call waits for. */
function putAbove(transcript: Transcript, item: Item, call: ToolItem | undefined): Transcript {
  return put(put(transcript, item, call), call);
}

function isOpen(item: Item): boolean {
  if (item.kind === 'check') return !item.end;
  return 'state' in item && ['streaming', 'running'].includes(item.state);
}

function cutShort(item: Item): Item {
  if (item.kind === 'check') return { ...item, end: { kind: 'stopped' } };
  return item.kind === 'tool' ? { ...item, state: 'skipped' } : item;
}

/** A plan that is asked again after a reload takes the place of the rows which say that its run was stopped. */
function withoutInterruption(transcript: Transcript): Transcript {
  const last = findLast(transcript.pages);
  if (last?.kind !== 'outcome' || last.outcome !== 'stopped') return transcript;
  const rest = put(transcript, undefined, last);
  const call = findLast(rest.pages, (item) => item.kind !== 'tool' || item.state !== 'skipped' || item.name === 'plan');
  return call?.kind === 'tool' && call.state === 'skipped' ? put(rest, undefined, call) : rest;
}

function finishedTool(result: EventOf<'tool-result'>, open?: ToolItem): ToolItem {
  const { callId, name, status, content, display, images } = result;
  const { subject = '', paths, assessment } = open ?? {};
  const tool = {
    kind: 'tool',
    name,
    subject,
    state: status,
    ...(paths && { paths }),
    ...(assessment && { assessment }),
    ...(images && { images: { callId } }),
  } as const;
  if (display?.kind === 'exit') {
    const { output, end, hasWarning } = display;
    return { ...tool, body: output, summary: end, ...(hasWarning && { hasWarning }) };
  }
  if (display?.kind === 'diff') {
    const { patch, ...summary } = display;
    return { ...tool, body: patch, summary };
  }
  const body = content.length > MAX_BODY_CHARACTERS ? `${content.slice(0, MAX_BODY_CHARACTERS)}\n…` : content;
  return { ...tool, body, summary: display };
}
