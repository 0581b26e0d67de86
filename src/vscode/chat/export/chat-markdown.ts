import * as l10n from '@vscode/l10n';
import { describeFinding } from '../../../goal/evidence.js';
import type { Evidence } from '../../../protocol/events/verdicts.js';
import type { AgentLine, AttemptRow, ComparisonItem } from '../../../protocol/transcript/agents.js';
import type { CheckItem, MessageItem, PlanItem, RewindItem, ToolItem } from '../../../protocol/transcript/items.js';
import {
  wordsOfLeftOut,
  wordsOfOutcome,
  wordsOfWarning,
  type NoticeWords,
} from '../../../protocol/transcript/notice-words.js';
import { wordsOfRemark } from '../../../protocol/transcript/remark-words.js';
import {
  describeExperiment,
  describeLines,
  nameOfCheck,
  nameOfResult,
  nameOfState,
  resultOfCall,
  resultOfCheck,
} from '../../../protocol/transcript/result-words.js';
import type { ChatRecord, Comment, RecordEntry } from '../../../session/chat-record.js';
import { builtInToolLabels } from '../../../session/tool-labels.js';
import { code, escaped, fenced, folded, html, literal, quoted } from '../../../text/markdown.js';
import { asTyped } from '../../input/as-typed.js';
import { containedReply } from './reply-markdown.js';

type Blocks = (string | false | undefined)[];

/** What the user said, under a heading of its own. */
interface Turn {
  heading: string;
  blocks: Blocks;
}

interface Lookups {
  steps: ChatRecord['steps'];
  /** By the tools' names. */
  verbs: ReadonlyMap<string, string>;
}

const MAX_SUBJECT_CHARACTERS = 200;

/** A chat as a document: all that was said, each outcome in words, and raw output folded. */
export function chatMarkdown(title: string, { entries, steps }: ChatRecord): string {
  const verbs = new Map(Object.entries(builtInToolLabels()).map(([name, { verb }]) => [name, verb]));
  const document: Blocks = [`# ${escaped(title)}`];
  let isTillersTurn = false;
  for (const entry of entries) {
    const tillers = joined(blocksOf(entry, { steps, verbs }));
    if (tillers) document.push(!isTillersTurn && '## Tiller', tillers);
    const turn = usersTurnIn(entry);
    if (turn) document.push(`## ${turn.heading}`, ...turn.blocks);
    isTillersTurn = !turn && (isTillersTurn || tillers !== '');
  }
  return `${joined(document)}\n`;
}

function usersTurnIn(entry: RecordEntry): Turn | undefined {
  const turn = (heading: string, text: string | undefined, ...more: Blocks): Turn | undefined =>
    text ? { heading, blocks: [quoted(literal(text)), ...more] } : undefined;
  switch (entry.kind) {
    case 'message': {
      const { focus, attached } = entry;
      const files = attached && l10n.t('Attached: {0}', attached.map(({ label }) => code(label)).join(', '));
      const words = quoted(literal(asTyped(entry)));
      return {
        heading: headingOfMessage(entry),
        blocks: [words, focus && l10n.t('Focus: {0}', escaped(focus)), files],
      };
    }
    case 'comment':
      return turn(headingOfComment(entry), entry.text, entry.as === 'to-agent' && taskOf(entry));
    case 'plan':
      return turn(l10n.t('You, in reply to the plan'), entry.feedback);
    case 'answer':
      return turn(l10n.t('You, in answer'), entry.answer);
    case 'remark':
      return entry.about === 'improve' ? turn(l10n.t('You'), entry.subject) : undefined;
    default:
      return undefined;
  }
}

function headingOfMessage({ as }: MessageItem): string {
  if (as === 'steer') return l10n.t('You, as a steer');
  return as === 'follow-up' ? l10n.t('You, as a follow-up') : l10n.t('You');
}

function headingOfComment(comment: Comment): string {
  switch (comment.as) {
    case 'watch':
      return l10n.t('You');
    case 'agreement':
      return l10n.t('You, in reply to the plan');
    case 'refusal':
      return l10n.t('You, denying a request');
    case 'queued':
      return l10n.t('You, in a message that is still queued');
    case 'kept-lesson':
      return l10n.t('You, keeping a lesson');
    case 'dismissed-lesson':
      return l10n.t('You, dismissing a lesson');
    case 'to-agent':
      return l10n.t('You, to the agent {0}', code(comment.role));
  }
}

function blocksOf(entry: RecordEntry, lookups: Lookups): Blocks {
  switch (entry.kind) {
    case 'message':
    case 'comment':
      return [];
    case 'reply': {
      const { reasoning = '', text, state } = entry;
      const thought = reasoning.trim() && folded(html(l10n.t('Reasoning')), quoted(literal(reasoning.trim())));
      return [thought, containedReply(text), state === 'cut' && `*${l10n.t('The reply was cut short.')}*`];
    }
    case 'tool':
      return [callRow(entry, lookups.verbs.get(entry.name) ?? entry.name)];
    case 'check':
      return [checkRow(entry)];
    case 'verdict':
      return verdictBlocks(entry.evidence);
    case 'plan':
      return planBlocks(entry);
    case 'checklist': {
      const lines = entry.steps.map((step, at) => `- [${at < entry.done ? 'x' : ' '}] ${escaped(step)}`);
      return [bold(l10n.t('Checklist')), lines.join('\n')];
    }
    case 'answer':
      return [literal(entry.question), !entry.answer && `*${l10n.t('You left the answer to Tiller.')}*`];
    case 'agent':
      return agentBlocks(entry, lookups);
    case 'monitor':
      return [foldedSteps(entry.id, lookups)];
    case 'comparison':
      return comparisonBlocks(entry);
    case 'proposals': {
      const lines = entry.goals.map(({ text, command }) => `- ${escaped(text)}${command ? ` (${code(command)})` : ''}`);
      return [bold(l10n.t('Proposed goals')), lines.join('\n')];
    }
    case 'experiment':
      return [escaped(describeExperiment(entry.experiment))];
    case 'remark': {
      const words = wordsOfRemark(entry);
      if (entry.about === 'improve' && entry.subject) return [];
      if ('verb' in words)
        return [row(words.verb, 'subject' in entry ? entry.subject : '', undefined, output(entry.body))];
      return [entry.body ? folded(html(words.sentence), output(entry.body)) : escaped(words.sentence)];
    }
    case 'outcome':
      return noticeBlocks(wordsOfOutcome(entry));
    case 'warning':
      return noticeBlocks(wordsOfWarning(entry));
    case 'left-out':
      return noticeBlocks(wordsOfLeftOut(entry));
    case 'rewind':
      return [`*${describeRewind(entry)}*`];
  }
}

/** What a call only read or found is left out, since the files have it. */
function callRow(call: ToolItem, verb: string): string {
  const { subject, body, summary } = call;
  const shown = summary?.kind === 'count' ? '' : output(body, summary?.kind === 'diff' ? 'diff' : 'text');
  return row(verb, subject, call.state === 'running' ? l10n.t('not finished') : resultOfCall(call, 'full'), shown);
}

/** One line, with `content` folded under it. A subject that does not fit on the line is in the fold too. */
function row(verb: string, subject: string, result: string | undefined, content: string): string {
  const line =
    subject
      .trim()
      .split(/[\r\n]/)[0]
      ?.slice(0, MAX_SUBJECT_CHARACTERS)
      .toWellFormed() ?? '';
  const isWhole = line === subject.trim();
  const inFold = joined([!isWhole && fenced(subject), content]);
  if (!inFold) return [bold(verb), line && code(line), result && `· ${escaped(result)}`].filter(Boolean).join(' ');
  const shown = line && `<code>${html(line)}${isWhole ? '' : '…'}</code>`;
  return folded([`<b>${html(verb)}</b>`, shown, result && `· ${html(result)}`].filter(Boolean).join(' '), inFold);
}

function verdictBlocks({ summary, findings }: Evidence): Blocks {
  const lines = findings.map((finding) => `- ${escaped(describeFinding(finding))}`);
  return [`${bold(l10n.t('Verdict'))} · ${escaped(summary)}`, lines.join('\n')];
}

function planBlocks({ answer, steps, check }: PlanItem): Blocks {
  const titles = {
    approved: l10n.t('Plan approved'),
    automatic: l10n.t('Plan approved automatically'),
    'sent-back': l10n.t('Plan sent back'),
  };
  const list = steps.map((step, at) => `${at + 1}. ${escaped(step)}`).join('\n');
  return [bold(titles[answer]), list, check ? l10n.t('Check: {0}', code(check)) : l10n.t('No check')];
}

function agentBlocks(agent: AgentLine, lookups: Lookups): Blocks {
  const { id, role, model, state, detail } = agent;
  const name = [role, model].filter(Boolean).join(' ');
  return [
    row(
      l10n.t('Agent'),
      name,
      state === 'working' || state === 'idle' ? l10n.t('not finished') : nameOfState(state),
      '',
    ),
    taskOf(agent),
    foldedSteps(id, lookups, detail),
    detail.trim() && quoted(containedReply(detail)),
  ];
}

function taskOf({ task }: { task: string }): string {
  return task && l10n.t('Its task: {0}', escaped(task));
}

/** The agent's `answer` stands below the fold. */
function foldedSteps(id: string, lookups: Lookups, answer?: string): string {
  const steps = lookups.steps
    .get(id)
    ?.map((step) => (step.kind === 'reply' && step.text === answer ? { ...step, text: '' } : step));
  const content = joined(steps?.flatMap((step) => blocksOf(step, lookups)) ?? []);
  return content && folded(html(l10n.t("The agent's steps")), content);
}

function comparisonBlocks({ attempts, winner, taken, remark, suggestion }: ComparisonItem): Blocks {
  const lines = attempts.map((attempt, at) => {
    const marks = [attempt.id === winner && l10n.t('winner'), attempt.id === taken && l10n.t('taken')];
    return `${at + 1}. ${[code(attempt.model), ...describeAttempt(attempt), ...marks].filter(Boolean).join(' · ')}`;
  });
  return [
    bold(l10n.t('Comparison')),
    lines.join('\n'),
    winner === undefined && l10n.t('No winner.'),
    remark && l10n.t('Blind review: {0}', escaped(remark)),
    suggestion && l10n.t('Suggestion: {0}', escaped(suggestion.text)),
  ];
}

function describeRewind({ isUndo }: RewindItem): string {
  return isUndo
    ? l10n.t('A rewind was undone here.')
    : l10n.t('The chat was rewound to here. What that set aside is left out.');
}

function noticeBlocks({ title, detail, output: raw }: NoticeWords): Blocks {
  return [bold(title), literal(detail), raw && folded(html(l10n.t('Output')), output(raw))];
}

function output(text: string, language?: string): string {
  return text.trim() && fenced(text.trimEnd(), language);
}

function bold(text: string): string {
  return `**${escaped(text)}**`;
}

function joined(blocks: Blocks): string {
  return blocks.filter(Boolean).join('\n\n');
}

function checkRow(check: CheckItem): string {
  const name = [...(check.scope ? [l10n.t('Check')] : []), nameOfCheck(check)].join(' · ');
  return row(name, check.command, resultOfCheck(check, 'full') ?? l10n.t('not finished'), output(check.output));
}

function describeAttempt(attempt: AttemptRow): string[] {
  const { result, outcome } = attempt;
  const ending = outcome === 'done' ? [] : [nameOfState(outcome)];
  return [...(result ? [nameOfResult(result)] : []), ...ending, describeLines(attempt)];
}
