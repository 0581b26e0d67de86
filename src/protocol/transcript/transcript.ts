import { isDeepStrictEqual } from 'node:util';
import { isCut, type Attachment } from '../events/attachments.js';
import type { RecordedEvent, SessionEvent } from '../events/events.js';
import type {
  Activity,
  Attached,
  CheckItem,
  Item,
  QueuedItem,
  ReplyItem,
  RewindItem,
  Status,
  ToolItem,
} from '../page.js';
import { agentItemFor } from './agent-items.js';
import { remarkOn } from './remarks.js';
import { removeInterruption } from './resumed-plan.js';

type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

const MAX_BODY_CHARACTERS = 8000;
/** A run that has one of these needs no reply. */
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

/**
 * What the chat shows, as a fold over a session's events. An item is replaced rather than
 * mutated, so a view can tell by identity what it has yet to send.
 */
export class Transcript {
  readonly items: Item[] = [];
  readonly queued = new Map<string, QueuedItem>();
  activity: Activity = { kind: 'idle' };
  context: Status['context'];
  /** The items that later events will replace. */
  private readonly open = new Set<Item>();
  private hasAnswer = false;
  private goal: EventOf<'goal-start'> | undefined;
  /** By their numbers in the log. A later rewind replays them. */
  private readonly rewinds = new Map<number, RewindItem>();
  /** The numbers of the messages that were shown before the latest rewind. */
  private shownBefore: number[] = [];

  apply(event: SessionEvent): void {
    this.activity = activityAfter(event, this.activity);
    if (SPEAK_FOR_THEMSELVES.has(event.type)) this.hasAnswer = true;
    const fromAgent = agentItemFor(event, this.items);
    if (fromAgent) return this.put(...fromAgent);
    const { streaming, openCheck } = this;
    const openTool = this.openTools.findLast(({ callId }) => !('callId' in event) || callId === event.callId);
    const remark = remarkOn(event);
    if (event.type === 'retry') this.put(undefined, streaming);
    if (remark) return this.put(remark);

    switch (event.type) {
      case 'task':
        return this.put({ kind: 'message', as: event.via ?? 'task', text: event.message, seq: event.seq });
      case 'queued': {
        const { id, kind, message, focus, attachments } = event.queued;
        return void this.queued.set(id, { id, as: kind, text: message, focus, attached: attachments?.map(chipOf) });
      }
      case 'attached': {
        const last = this.items.at(-1);
        return this.put(last?.kind === 'message' ? { ...last, attached: event.attachments.map(chipOf) } : last, last);
      }
      case 'request':
        this.context = event.tokens === undefined ? undefined : { tokens: event.tokens, window: event.window };
        return;
      case 'checklist': {
        // Only the latest state of a list is shown, where the work has got to.
        const earlier = this.items.findLast((item) => item.kind === 'checklist');
        if (isDeepStrictEqual(earlier?.steps, event.steps)) this.put(undefined, earlier);
        return this.put({ kind: 'checklist', steps: event.steps, done: event.done }, openTool);
      }
      case 'steer':
      case 'follow-up': {
        const focus = event.type === 'steer' ? event.focus : undefined;
        this.queued.delete(event.id);
        return this.put({ kind: 'message', as: event.type, text: event.message, focus, seq: event.seq });
      }
      case 'withdrawn':
        return void this.queued.delete(event.id);
      case 'returned':
        for (const { id } of event.messages) this.queued.delete(id);
        return;
      case 'text':
      case 'reasoning': {
        const reply = streaming ?? { kind: 'reply', state: 'streaming', text: '' };
        return this.put({ ...reply, [event.type]: (reply[event.type] ?? '') + event.text }, streaming);
      }
      case 'reply': {
        const { text, reasoning, cut } = event;
        this.hasAnswer = text.trim() !== '';
        const reply = { kind: 'reply', state: cut ? 'cut' : 'whole', text, reasoning } as const;
        return this.put(this.hasAnswer || reasoning?.trim() ? reply : undefined, streaming);
      }
      case 'tool-start': {
        const { callId, name, subject } = event;
        return this.put({ kind: 'tool', callId, name, subject, state: 'running', body: '' });
      }
      case 'permit':
      case 'approval': {
        const { risk, reason, destinations } = event;
        return this.put(
          openTool && {
            ...openTool,
            assessment: risk && reason && { risk, reason, ...(destinations && { destinations }) },
          },
          openTool,
        );
      }
      case 'plan-proposed':
        return removeInterruption(this.items);
      case 'plan': {
        const { steps, check, answer, feedback, isImplicit } = event;
        if (isImplicit) return;
        return this.put({ kind: 'plan', steps, check, answer, feedback }, openTool);
      }
      case 'answer':
        return this.put({ kind: 'answer', question: event.question, answer: event.answer }, openTool);
      case 'output':
        if (openCheck) return this.put({ ...openCheck, output: event.output }, openCheck);
        return this.put(openTool && { ...openTool, body: event.output }, openTool);
      case 'tool-result':
        // A plan, a checklist or an answer has taken the place of its call.
        if (!openTool && event.status === 'ok') return;
        return this.put(finishedTool(event, openTool), openTool);
      case 'user-command-start':
        return this.put({ kind: 'tool', name: 'handoff', subject: event.command, state: 'running', body: '' });
      case 'user-command-end':
        return this.put(openTool && { ...openTool, state: 'ok', body: event.output, summary: event.end }, openTool);
      case 'left-out':
        return void this.items.splice((openTool ?? openCheck) ? -1 : Infinity, 0, {
          kind: 'left-out',
          paths: event.paths,
        });
      case 'rewind':
        this.queued.clear();
        return this.put(this.rewindItem(event.seq, event.to));
      case 'goal-start':
        this.goal = event;
        return this.put(
          event.resumed || event.origin ? undefined : { kind: 'message', as: 'goal', text: event.text, seq: event.seq },
        );
      case 'check-start': {
        const { command, scope, isBackground } = event;
        if (scope === 'subset' || isBackground) return;
        return this.putBeforeHandoff({ kind: 'check', command, scope, output: '' });
      }
      case 'sent-back': {
        const { objections } = event;
        return this.putBeforeHandoff({
          kind: 'remark',
          about: 'sent-back',
          // In a narrow row, a finding's path would leave no room for its reason.
          subject: objections[0]?.replace(/^\S+:\d+: /, '') ?? '',
          body: objections.join('\n'),
        });
      }
      case 'aside':
        this.hasAnswer ||= event.role === 'review';
        return;

      case 'check':
        return this.put(
          openCheck && { ...openCheck, output: event.output, end: event.end, failing: event.failing },
          openCheck,
        );
      case 'verdict': {
        // Once another command has checked the work, the notice that nothing has is no longer true.
        const last = this.items.findLast(({ kind }) => kind !== 'check');
        const isAnswered =
          last?.kind === 'outcome' && last.outcome === 'not-run' && event.evidence.outcome !== 'not-run';
        return isAnswered ? this.put(undefined, last) : undefined;
      }
      case 'goal-end':
        return this.put(outcomeOfGoal(event, this.goal));
      case 'run-end':
        for (const tool of this.openTools) this.put({ ...tool, state: 'skipped' }, tool);
        this.put(openCheck && { ...openCheck, end: { kind: 'stopped' } }, openCheck);
        // A comparison that was stopped says so itself, and to continue would be to do its task all over.
        if (event.status === 'aborted' && this.items.at(-1)?.kind === 'comparison') return;
        return this.put(outcomeOfRun(event, this.hasAnswer, this.goal?.origin === 'plan'));
      default:
        return;
    }
  }

  reset(): void {
    this.shownBefore = this.messageNumbers;
    this.items.length = 0;
    this.context = undefined;
    this.open.clear();
    this.queued.clear();
  }

  private get messageNumbers(): number[] {
    return this.items.flatMap((item) => (item.kind === 'message' ? item.seq : []));
  }

  private get streaming(): ReplyItem | undefined {
    return [...this.open].find((item) => item.kind === 'reply');
  }

  private get openCheck(): CheckItem | undefined {
    return [...this.open].find((item) => item.kind === 'check');
  }

  private get openTools(): ToolItem[] {
    return [...this.open].filter((item) => item.kind === 'tool');
  }

  private rewindItem(seq: number, to: number): RewindItem {
    const shown = new Set(this.messageNumbers);
    const setAside = this.shownBefore.filter((number) => !shown.has(number)).length;
    const item = this.rewinds.get(seq) ?? { kind: 'rewind', seq, isUndo: this.rewinds.has(to), setAside };
    this.rewinds.set(seq, item);
    return item;
  }

  /** The row of a handoff stays below the checks that it waits for. */
  private putBeforeHandoff(item: Item): void {
    const handoff = this.openTools.find(({ name }) => name === 'handoff');
    this.put(item, handoff);
    if (handoff) this.put(handoff);
  }

  /** Appends an item, if there is one, or puts it in the place of another. */
  private put(item: Item | undefined, replacing?: Item): void {
    this.items.splice(replacing ? this.items.lastIndexOf(replacing) : Infinity, 1, ...(item ? [item] : []));
    if (replacing) this.open.delete(replacing);
    if (item && isOpen(item)) this.open.add(item);
  }
}

function chipOf(attachment: Attachment): Attached {
  return { kind: attachment.kind, label: attachment.label, ...(isCut(attachment) && { isCut: true }) };
}

function isOpen(item: Item): boolean {
  if (item.kind === 'check') return !item.end;
  return 'state' in item && ['streaming', 'running'].includes(item.state);
}

function activityAfter(event: SessionEvent, earlier: Activity): Activity {
  switch (event.type) {
    case 'run-end':
    case 'rewind':
      return { kind: 'idle' };
    case 'request':
    case 'retry':
      return { kind: 'waiting' };
    case 'summarising':
    case 'consulting':
    case 'awaiting-baseline':
      return { kind: event.type };
    case 'narrowing':
      return { kind: 'narrowing', run: event.run, maxRuns: event.maxRuns };
    case 'check-start':
      return event.isBackground || event.scope === 'subset' ? earlier : { kind: 'working' };
    case 'copying':
      return event.done < event.total ? { kind: 'copying', done: event.done, total: event.total } : { kind: 'working' };
    case 'run-start':
    case 'text':
    case 'reasoning':
    case 'reply':
    case 'comparison':
    case 'first-result':
      return { kind: 'working' };
    default:
      return earlier;
  }
}

function finishedTool({ name, status, content, display }: EventOf<'tool-result'>, open?: ToolItem): ToolItem {
  const { subject = '', assessment } = open ?? {};
  const tool = { kind: 'tool', name, subject, state: status, ...(assessment && { assessment }) } as const;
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

/** A goal that was cut short is told of by the end of its run. Of a task's own check, the verdict tells. */
function outcomeOfGoal(
  { status, message, attempts, impasse }: EventOf<'goal-end'>,
  goal: EventOf<'goal-start'> | undefined,
): Item | undefined {
  if (impasse !== undefined) return { kind: 'outcome', outcome: 'impasse', detail: message };
  if (status === 'qualified' || status === 'blocked') return { kind: 'outcome', outcome: status, detail: message };
  if (status !== 'achieved' || goal?.origin === 'plan') return undefined;
  const isMetAlready = attempts === 0 && !goal?.resumed && !goal?.origin;
  return { kind: 'outcome', outcome: isMetAlready ? 'met-already' : status, detail: message };
}

function outcomeOfRun(
  { status, cause = 'internal', reason = '' }: EventOf<'run-end'>,
  hasAnswer: boolean,
  isTask: boolean,
): Item | undefined {
  if (status === 'done') return hasAnswer ? undefined : { kind: 'outcome', outcome: 'silent', detail: '' };
  if (cause === 'blocked' || cause === 'qualified') return undefined;
  if (cause === 'set-up' && isTask) return { kind: 'outcome', outcome: 'not-run', detail: reason };
  return { kind: 'outcome', outcome: status === 'aborted' ? 'stopped' : cause, detail: reason };
}
