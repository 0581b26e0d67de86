import type { RecordedEvent, SessionEvent } from '../../store/events.js';
import type { Activity, Item, MessageItem, ToolItem } from '../../webview/protocol.js';

type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

const MAX_BODY_CHARACTERS = 8000;

/**
 * What the chat shows, as a fold over a session's events. An item is replaced rather than
 * mutated, so a view can tell by identity what it has yet to send.
 */
export class Transcript {
  readonly items: Item[] = [];
  readonly queued = new Map<string, MessageItem>();
  activity: Activity = { kind: 'idle' };
  private hasAnswer = false;
  private readonly rewinds = new Set<number>();

  apply(event: SessionEvent): void {
    this.activity = activityAfter(event, this.activity);
    const last = this.items.at(-1);
    const streaming = last?.kind === 'reply' && last.state === 'streaming' ? last : undefined;
    const openTool = last?.kind === 'tool' && (last.state === 'running' || last.state === 'asking') ? last : undefined;
    const openCheck = last?.kind === 'check' && !last.end ? last : undefined;

    switch (event.type) {
      case 'task':
        return this.put({ kind: 'message', as: 'task', text: event.message, seq: event.seq });
      case 'queued':
        return void this.queued.set(event.queued.id, {
          kind: 'message',
          as: event.queued.kind,
          text: event.queued.message,
        });
      case 'steer':
      case 'follow-up':
        this.queued.delete(event.id);
        return this.put({ kind: 'message', as: event.type, text: event.message, seq: event.seq });
      case 'returned':
        for (const { id } of event.messages) this.queued.delete(id);
        return;
      case 'text':
        return this.put({ kind: 'reply', state: 'streaming', text: (streaming?.text ?? '') + event.text }, streaming);
      case 'retry':
        return this.put(undefined, streaming);
      case 'reply':
        this.hasAnswer = event.text.trim() !== '';
        return this.put(
          this.hasAnswer ? { kind: 'reply', state: event.cut ? 'cut' : 'whole', text: event.text } : undefined,
          streaming,
        );
      case 'tool-start':
        return this.put({ kind: 'tool', name: event.name, subject: event.subject, state: 'running', body: '' });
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
        this.put(openTool && { ...openTool, state: 'skipped' }, openTool);
        this.put(openCheck && { ...openCheck, end: { kind: 'stopped' } }, openCheck);
        return this.put(outcomeOfRun(event, this.hasAnswer));
      default:
        return;
    }
  }

  reset(): void {
    this.items.length = 0;
    this.queued.clear();
  }

  /** Marks the call that has just started as waiting for the user, and returns its index. */
  ask(): number {
    const last = this.items.at(-1);
    if (last?.kind === 'tool') this.put({ ...last, state: 'asking' }, last);
    return this.items.length - 1;
  }

  /** Appends an item, if there is one, in place of the last, if that is given. */
  private put(item: Item | undefined, replacing?: Item): void {
    if (replacing) this.items.pop();
    if (item) this.items.push(item);
  }
}

function activityAfter(event: SessionEvent, earlier: Activity): Activity {
  switch (event.type) {
    case 'run-end':
    case 'rewind':
      return { kind: 'idle' };
    case 'request':
      return { kind: 'waiting' };
    case 'retry':
      return { kind: 'retrying', reason: event.reason };
    case 'copying':
      return event.done < event.total ? { kind: 'copying', done: event.done, total: event.total } : { kind: 'working' };
    case 'run-start':
    case 'text':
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
