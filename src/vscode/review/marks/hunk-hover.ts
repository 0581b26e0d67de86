import * as vscode from 'vscode';
import type { ReviewHunk } from '../../../draft/review/hunk-view.js';
import { fenced } from '../../../text/markdown.js';
import type { Chat } from '../../chat/chat.js';
import type { LensClick } from '../hunk-lenses.js';
import { choicesFor } from '../hunk-words.js';
import type { ReviewFile } from '../review-file.js';

/** A longer hunk does not fit a hover, and nobody should decide what they cannot see. */
const MAX_LINES = 30;
const MAX_CHARACTERS = 4000;

/**
 * A hunk's lines and then its choices, so that a hover which is cut short never shows the choices alone.
 * Only the part that holds no text of a file's may run commands.
 */
export function hunkHover(
  chat: Chat,
  file: ReviewFile,
  hunk: ReviewHunk,
  diff: string[],
  remarks: string[],
): vscode.MarkdownString[] {
  const { layer, path } = file;
  const whole = diff.join('\n');
  const shown = diff.slice(0, MAX_LINES).join('\n').slice(0, MAX_CHARACTERS);
  const links = (shown === whole ? choicesFor(chat, layer, hunk) : []).map(([choice, title]) => {
    const { runId } = chat.session;
    const click: LensClick = { runId, layer, path, choice, ids: [hunk.id], line: hunk.base.start + 1, isVisible: true };
    return link(title, 'tiller.decideHunk', click);
  });
  links.push(link(vscode.l10n.t('Open Diff'), 'tiller.showHunk', hunk.id));
  const choices = new vscode.MarkdownString(links.join(' \u00a0·\u00a0 '), true);
  choices.isTrusted = { enabledCommands: ['tiller.decideHunk', 'tiller.showHunk'] };
  return [
    ...remarks.map((remark) => new vscode.MarkdownString().appendText(remark.replace(/^\$\(\w+\)\s/, ''))),
    ...(whole ? [new vscode.MarkdownString(fenced(shown === whole ? whole : `${shown}\n…`, 'diff'))] : []),
    choices,
  ];
}

function link(title: string, command: string, argument: unknown): string {
  // The editor decodes the query twice, and a parenthesis would end the link.
  const query = encodeURIComponent(
    JSON.stringify([argument]).replace(/[%()]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`),
  );
  return `[${title}](command:${command}?${query})`;
}
