import type { RecordedEvent, SessionEvent } from '../../store/events.js';
import type { Activity, CheckItem, Item, QueuedItem, ReplyItem, ToolItem } from '../../webview/protocol.js';
import { remarkOn } from './remarks.js';

type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

const MAX_BODY_CHARACTERS = 8000;

/**
 * What the chat shows, as a fold over a session's events. An item is replaced rather than
 * mutated, so a view can tell by identity what it has yet to send.
 */
export class Transcript {
  readonly items: Item[] = [];
  readonly queued = new Map<string, QueuedItem>();
  activity: Activity = { kind: 'idle' };
  /** The items that later events will replace. */
  private readonly open = new Set<Item>();
  private hasAnswer = false;
  private readonly rewinds = new Set<number>();

  apply(event: SessionEvent): void {
    this.activity = activityAfter(event, this.activity);
    const { streaming, openCheck } = this;
    const openTool = this.openTools.findLast(({ callId }) => !('callId' in event) || callId === event.callId);
    const remark = remarkOn(event);
    if (event.type === 'retry') this.put(undefined, streaming);
    if (remark) return this.put(remark);

    switch (event.type) {
      case 'task':
        return this.put({ kind: 'message', as: 'task', text: event.message, seq: event.seq });
      case 'queued': {
        const { id, kind, message, focus } = event.queued;
        return void this.queued.set(id, { id, as: kind, text: message, focus });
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
      case 'approval':
        return this.put(openTool && { ...openTool, state: 'running' }, openTool);
      case 'output':
        if (openCheck) return this.put({ ...openCheck, output: event.output }, openCheck);
        return this.put(openTool && { ...openTool, body: event.output }, openTool);
      case 'tool-result':
        return this.put(finishedTool(event, openTool?.subject ?? ''), openTool);
      case 'user-command-start':
        return this.put({ kind: 'tool', name: 'handoff', subject: event.command, state: 'running', body: '' });
      case 'user-command-end':
        this.hasAnswer = true;
        return this.put(openTool && { ...openTool, state: 'ok', body: event.output, summary: event.end }, openTool);
      case 'left-out':
        return void this.items.splice((openTool ?? openCheck) ? -1 : Infinity, 0, {
          kind: 'left-out',
          paths: event.paths,
        });
      case 'rewind':
        this.queued.clear();
        return this.put({ kind: 'rewind', seq: event.seq, isUndo: this.rewinds.add(event.seq).has(event.to) });
      case 'goal-start':
        return this.put(event.resumed ? undefined : { kind: 'message', as: 'goal', text: event.text, seq: event.seq });
      case 'check-start':
        return this.put({ kind: 'check', command: event.command, output: '' });
      case 'check':
        return this.put(
          openCheck && { ...openCheck, output: event.output, end: event.end, failing: event.failing },
          openCheck,
        );
      case 'goal-end':
        this.hasAnswer = true;
        return this.put(outcomeOfGoal(event));
      case 'run-end':
        for (const tool of this.openTools) this.put({ ...tool, state: 'skipped' }, tool);
        this.put(openCheck && { ...openCheck, end: { kind: 'stopped' } }, openCheck);
        return this.put(outcomeOfRun(event, this.hasAnswer));
      default:
        return;
    }
  }

  reset(): void {
    this.items.length = 0;
    this.open.clear();
    this.queued.clear();
  }

  /** Marks a call as waiting for the user, and returns its index. */
  ask(callId: string): number {
    const tool = this.openTools.findLast((candidate) => candidate.callId === callId);
    const index = tool ? this.items.lastIndexOf(tool) : -1;
    this.put(tool && { ...tool, state: 'asking' }, tool);
    return index;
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

  /** Appends an item, if there is one, or puts it in the place of another. */
  private put(item: Item | undefined, replacing?: Item): void {
    this.items.splice(replacing ? this.items.lastIndexOf(replacing) : Infinity, 1, ...(item ? [item] : []));
    if (replacing) this.open.delete(replacing);
    if (item && isOpen(item)) this.open.add(item);
  }
}

function isOpen(item: Item): boolean {
  if (item.kind === 'check') return !item.end;
  return 'state' in item && ['streaming', 'running', 'asking'].includes(item.state);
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
      return { kind: 'summarising' };
    case 'copying':
      return event.done < event.total ? { kind: 'copying', done: event.done, total: event.total } : { kind: 'working' };
    case 'run-start':
    case 'text':
    case 'reasoning':
    case 'reply':
      return { kind: 'working' };
    default:
      return earlier;
  }
}

function finishedTool({ name, status, content, display }: EventOf<'tool-result'>, subject: string): ToolItem {
  const tool = { kind: 'tool', name, subject, state: status } as const;
  if (display?.kind === 'exit') return { ...tool, body: display.output, summary: display.end };
  if (display?.kind === 'diff') {
    const { patch, ...summary } = display;
    return { ...tool, body: patch, summary };
  }
  const body = content.length > MAX_BODY_CHARACTERS ? `${content.slice(0, MAX_BODY_CHARACTERS)}\n…` : content;
  return { ...tool, body, summary: display };
}

/** A goal that was cut short is told of by the end of its run. */
function outcomeOfGoal({ status, message }: EventOf<'goal-end'>): Item | undefined {
  const isDecided = status === 'achieved' || status === 'qualified' || status === 'blocked';
  return isDecided ? { kind: 'outcome', outcome: status, detail: message } : undefined;
}

function outcomeOfRun(
  { status, cause = 'internal', reason = '' }: EventOf<'run-end'>,
  hasAnswer: boolean,
): Item | undefined {
  if (status === 'done') return hasAnswer ? undefined : { kind: 'outcome', outcome: 'silent', detail: '' };
  return { kind: 'outcome', outcome: status === 'aborted' ? 'stopped' : cause, detail: reason };
}
