import askedPrompt from '../../../prompts/compaction/asked.md';
import instructions from '../../../prompts/compaction/summarise.md';
import summaryPrompt from '../../../prompts/compaction/summary.md';
import { replayableArguments } from '../../model/calls.js';
import type { ModelRouter } from '../../model/router.js';
import { tokensIn } from '../../model/tokens.js';
import type { Events } from '../../protocol/events/events.js';
import type { Run } from '../../protocol/run.js';
import { fill } from '../../text/template.js';
import { shortened, type Entry } from '../history.js';
import type { SideRequests } from '../side-requests.js';

const MAX_FAILURES_IN_A_RUN = 2;
const MAX_TOKENS = 1500;
const MIN_TOKENS = 100;
/** The share of the summarising model's window that the steps may take. */
const SHARE_FOR_STEPS = 0.6;
const MAX_STEP_TOKENS = 60_000;
const MAX_CALLS_NAMED = 20;
const CALL_CHARACTERS = 140;
/** On the safe side for code. */
const CHARACTERS_A_TOKEN = 3;

/** Writes the summary that replaces old turns. Without a usable answer from a model, it lists only their calls. */
export class Summariser {
  private readonly failures = new WeakMap<Run, number>();

  constructor(private readonly deps: { router: ModelRouter; sideRequests: SideRequests; events: Events }) {}

  /** `asked` is present if the user has asked for the summary. */
  async summarise(
    entries: Entry[],
    allowance: number,
    run: Run,
    signal: AbortSignal,
    asked?: { focus: string | undefined },
  ): Promise<{ text: string; hasFailed?: true }> {
    const characters = Math.floor(Math.min(Math.max(allowance, MIN_TOKENS), MAX_TOKENS)) * CHARACTERS_A_TOKEN;
    const failures = this.failures.get(run) ?? 0;
    const more = asked ? `\n\n${fill(askedPrompt, { focus: asked.focus ?? 'nothing in particular.' })}` : '';
    const fresh =
      failures < MAX_FAILURES_IN_A_RUN ? await this.ask(entries, Math.floor(characters * 0.7), more, run, signal) : '';
    if (!fresh) this.failures.set(run, failures + 1);

    const earlier = entries
      .map(({ message }) => /<notes>\n([^]*)\n<\/notes>/.exec(message.role === 'user' ? message.text : '')?.[1])
      .find(Boolean);
    const count = Math.min(MAX_CALLS_NAMED, Math.ceil((characters * 0.3) / CALL_CHARACTERS));
    const calls = callsIn(entries).slice(-count);
    const text = fill(summaryPrompt, { notes: fresh || (earlier ?? 'None.'), calls: calls.join('\n') || 'None.' });
    return fresh ? { text } : { text, hasFailed: true };
  }

  private ask(entries: Entry[], maxCharacters: number, more: string, run: Run, signal: AbortSignal): Promise<string> {
    const { router, sideRequests, events } = this.deps;
    const text = stepsOf(entries, Math.min(router.tokenLimitFor('summary') * SHARE_FOR_STEPS, MAX_STEP_TOKENS));
    const system = fill(instructions, { words: Math.floor(maxCharacters / 8) }) + more;
    events.show({ type: 'summarising', since: Date.now() });
    return sideRequests.ask({ role: 'summary', system, text, maxCharacters }, run, signal);
  }
}

/** The turns as plain text within a number of tokens. Long messages lose their middles first, and then the whole does. */
function stepsOf(entries: Entry[], tokens: number): string {
  const render = (keep: number): string =>
    entries
      .map(({ message }) => {
        const calls = message.role === 'assistant' ? message.calls : [];
        const callLines = calls.map((call) => `\n${call.name} ${shortened(call.arguments, keep)}`);
        const text = shortened(message.text, message.role === 'user' ? MAX_TOKENS * CHARACTERS_A_TOKEN : keep);
        return `<${message.role}>\n${text}${callLines.join('')}\n</${message.role}>`;
      })
      .join('\n');
  let text = '';
  for (const keep of [4000, 1000, 250]) if (tokensIn((text = render(keep))) <= tokens) return text;
  return shortened(text, Math.floor((text.length * tokens) / tokensIn(text)));
}

/** A line for each call: what it was about, and how it ended. */
function callsIn(entries: Entry[]): string[] {
  const results = new Map(
    entries.flatMap(({ message }) => (message.role === 'tool' ? [[message.callId, message.text]] : [])),
  );
  const clipped = (text: string): string => text.slice(0, CALL_CHARACTERS / 2).toWellFormed();
  return entries
    .flatMap(({ message }) => (message.role === 'assistant' ? message.calls : []))
    .map((call) => {
      const input = JSON.parse(replayableArguments(call)) as Record<string, unknown>;
      const subject = JSON.stringify(input.command ?? input.pattern ?? input.path ?? input);
      const result = results.get(call.id) ?? '';
      // A result starts with how its call ended, except that a command's exit follows its output.
      const end = /^(?:Error:|Not run|Changed |Created ).*|(?<=^|\n)\[(?:exit code|killed at).*/.exec(result)?.[0];
      return `- ${call.name} ${clipped(subject)}${end ? `: ${clipped(end)}` : ''}`;
    });
}
