import * as vscode from 'vscode';
import type { Item } from '../../protocol/transcript/items.js';
import { code, fenced } from '../../text/markdown.js';
import { asTyped } from '../input/as-typed.js';

/** A chat as a document: all that was said, each call in a line, and the diffs and output of edits and commands. */
export function chatMarkdown(title: string, items: readonly Item[]): string {
  const blocks = items.flatMap((item, at) => {
    const isAnswering = item.kind !== 'message' && items[at - 1]?.kind === 'message';
    return [isAnswering && '## Tiller', ...blocksOf(item)];
  });
  return `${[`# ${title.replace(/[\\`*_[\]<>]/g, '\\$&')}`, ...blocks].filter(Boolean).join('\n\n')}\n`;
}

function blocksOf(item: Item): (string | undefined)[] {
  switch (item.kind) {
    case 'message':
      return [
        `## ${vscode.l10n.t('You')}`,
        quoted(asTyped(item)),
        item.attached?.map(({ label }) => code(label)).join(', '),
      ];
    case 'reply':
      // A reply that was cut short in a block of code must not swallow the rest.
      return [item.text.trim() + ((item.text.match(/^```/gm)?.length ?? 0) % 2 === 1 ? '\n```' : '')];
    case 'tool': {
      const { name, subject, state, body, summary } = item;
      const isShown = body !== '' && (state !== 'ok' || (summary && summary.kind !== 'count'));
      const line = [`**${code(name)}**`, subject && code(subject), state !== 'ok' && `(${state})`]
        .filter(Boolean)
        .join(' ');
      return [line, isShown ? fenced(body.trimEnd(), summary?.kind === 'diff' ? 'diff' : 'text') : undefined];
    }
    case 'check':
      return [`**${vscode.l10n.t('Check')}** ${code(item.command)}`, item.output && fenced(item.output.trimEnd())];
    case 'plan':
      return [`**${vscode.l10n.t('Plan')}**`, item.steps.map((step, at) => `${at + 1}. ${code(step)}`).join('\n')];
    case 'checklist':
      return [item.steps.map((step, at) => `- [${at < item.done ? 'x' : ' '}] ${code(step)}`).join('\n')];
    case 'answer':
      return [item.question, quoted(item.answer)];
    case 'agent':
      return [
        [`**${code(item.role)}**`, item.model && code(item.model), `(${item.state})`].filter(Boolean).join(' '),
        item.detail && fenced(item.detail),
      ];
    case 'comparison':
      return [
        item.attempts
          .map(
            ({ model, result, outcome, added, removed }, at) =>
              `${at + 1}. ${code(model)}: ${result ?? outcome}, +${added} −${removed}`,
          )
          .join('\n'),
      ];
    case 'proposals':
      return [item.goals.map(({ text }) => `- ${code(text)}`).join('\n')];
    case 'experiment': {
      const { variant, outcome } = item.experiment;
      return [`**${vscode.l10n.t('A/B test')}** (${outcome})`, fenced(variant.text)];
    }
    case 'outcome':
      return [`**${item.outcome}**`, item.detail && fenced(item.detail)];
    default:
      return [];
  }
}

function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}
