import { describeEnd } from '../../exec/run-process.js';
import type { RecordedEvent, SessionEvent, Warning } from '../../protocol/events/events.js';
import type { CheckScope } from '../../protocol/events/verdicts.js';
import { describeUnsandboxedAgent } from '../../protocol/sandbox-words.js';
import { firstLine, print, printStatus, type Style } from './text.js';

const SCOPES: Partial<Record<CheckScope, string>> = {
  baseline: 'without the changes',
  originals: 'with your tests',
  'new-tests': 'the new tests on the old code',
  failing: 'the failing tests',
  'stand-ins': 'with made-up secrets',
  again: 'once more',
};

type Line = [text: string, style: Style];

/** Shows a run as it goes: the model's words on standard output, a line at a time, and its steps on standard error. */
export class Progress {
  private unfinished = '';
  private hasStreamed = false;
  /** The calls that have a line already. One with wrong arguments never starts. */
  private readonly started = new Set<string>();
  private readonly roles = new Map<string, string>();

  constructor(
    private readonly above: (write: () => void) => void,
    private readonly canAsk: boolean,
  ) {}

  apply(event: SessionEvent): void {
    if (event.type === 'text') this.stream(event.text);
    // An agent's answer can stand in for a reply, and then has not been streamed.
    if (event.type === 'reply' && !this.hasStreamed) this.stream(event.text);
    if (event.type === 'reply' || event.type === 'retry') {
      if (this.unfinished.trim()) this.stream('\n');
      this.unfinished = '';
      this.hasStreamed = false;
    }
    if (event.type === 'agent') this.roles.set(event.id, event.role);
    if (!('seq' in event)) return;
    const line = this.lineFor(event.type === 'agent-step' ? event.event : event);
    const whose = event.type === 'agent-step' ? `  [${this.roles.get(event.id) ?? ''}] ` : '';
    if (line) this.above(() => printStatus(whose + line[0], line[1]));
  }

  private stream(text: string): void {
    const all = this.unfinished + text;
    const end = all.lastIndexOf('\n');
    this.unfinished = all.slice(end + 1);
    this.hasStreamed = true;
    if (end >= 0) this.above(() => print(all.slice(0, end).replace(/\r$/, '')));
  }

  private lineFor(event: RecordedEvent): Line | undefined {
    switch (event.type) {
      case 'tool-start':
        this.started.add(event.callId);
        return [`· ${event.name} ${firstLine(event.subject)}`, 'dim'];
      case 'tool-result':
        if (event.status === 'held') return ['  held, because of your steer', 'yellow'];
        if (event.status === 'gated') return ['  not run yet', 'dim'];
        if (event.status === 'error' || event.status === 'denied') {
          const start = this.started.has(event.callId) ? '  ' : `· ${event.name}, `;
          return [`${start}${event.status}: ${firstLine(event.content).replace(/^Error: /, '')}`, 'red'];
        }
        if (event.display?.kind !== 'exit') return undefined;
        return [`  ${describeEnd(event.display.end)}`, 'dim'];
      case 'approval':
        return event.answer === 'no' && !this.canAsk
          ? ['  Nobody is there to approve that. See --yes.', 'yellow']
          : undefined;
      case 'plan':
        return event.answer === 'automatic' && !event.isImplicit
          ? [event.steps.map((step, at) => `  ${at + 1}. ${step}`).join('\n'), 'dim']
          : undefined;
      case 'steer':
        return [`· steer: ${firstLine(event.message)}`, 'cyan'];
      case 'attempt':
        return [`Attempt ${event.attempt}`, 'bold'];
      case 'sent-back':
        return [['Sent back to the model:', ...event.objections].join('\n  '), 'yellow'];
      case 'check-start':
        if (event.isBackground) return undefined;
        return [
          `· check ${firstLine(event.command)}${event.scope ? ` (${SCOPES[event.scope] ?? event.scope})` : ''}`,
          'dim',
        ];
      case 'check':
        if (event.isBackground) return undefined;
        if (event.passed) return ['  passed', 'green'];
        if (event.scope === 'new-tests') return ['  failed there, so they test the change', 'green'];
        return [`  ${event.failing ? `${event.failing} failing` : describeEnd(event.end)}`, 'red'];
      case 'retry':
        return [`${firstLine(event.reason)} Trying again in ${Math.ceil(event.delayMs / 1000)} s.`, 'yellow'];
      case 'summarised':
        return ['· earlier steps were summarised', 'dim'];
      case 'trust':
        return event.isTrusted
          ? undefined
          : [`${event.server ?? event.file} is not trusted, so it is left out.`, 'yellow'];
      case 'warning':
        return [describeWarning(event.warning), 'yellow'];
      default:
        return undefined;
    }
  }
}

function describeWarning(warning: Warning): string {
  switch (warning.kind) {
    case 'prompt-cut':
      return `About ${warning.sent} tokens were sent, and ${warning.model} read ${warning.read}. Raise the server's window.`;
    case 'no-price':
      return `The price of ${warning.model} is unknown, so the budget does not hold for it.`;
    case 'mcp-start':
      return `The MCP server ${warning.server} failed to start. ${warning.message}`;
    case 'no-images':
      return `${warning.model} takes no images.`;
    case 'agent-unsandboxed':
      return `${warning.agent} runs without a sandbox. ${describeUnsandboxedAgent()}`;
    case 'agent':
      return `${warning.agent}: ${warning.message}`;
    default:
      return warning.message;
  }
}
