import * as vscode from 'vscode';
import type { FileReview } from '../../draft/change-manager.js';
import { rawLines } from '../../draft/lines.js';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import type { ReviewDocuments, ShownHunk } from './review-documents.js';
import { SCHEMES } from './review-uris.js';
import type { Decision } from './review.js';

/** What a click on a lens asks for. It names the hunk by id, so it can decide only what was shown. */
export interface LensClick {
  runId: string;
  path: string;
  decision: Decision;
  hunk: string;
}

/** Accept and Reject above every hunk, on the draft's side of a diff. */
export class HunkLenses extends Disposables implements vscode.CodeLensProvider {
  readonly onDidChangeCodeLenses: vscode.Event<void>;

  constructor(
    chats: Chats,
    private readonly documents: ReviewDocuments,
  ) {
    super();
    this.onDidChangeCodeLenses = chats.onDidChangeFiles;
    this.own(vscode.languages.registerCodeLensProvider({ scheme: SCHEMES.draft }, this));
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const shown = await this.documents.shownIn(document);
    if (!shown) return [];
    const { chat, file, hunks } = shown;
    const remarkOn = remarksFor(file);

    return hunks.flatMap((hunk) => {
      const { range } = document.lineAt(Math.min(hunk.lines.start, document.lineCount - 1));
      const button = (title: string, decision: Decision): vscode.Command => {
        const click: LensClick = { runId: chat.session.runId, path: file.path, decision, hunk: hunk.id };
        return { title, command: 'tiller.decideHunk', arguments: [click] };
      };
      const buttons = hunk.conflict
        ? [button(vscode.l10n.t('Keep Mine'), 'reject'), button(vscode.l10n.t("Take Tiller's"), 'overwrite')]
        : [
            button(withIcon('check', vscode.l10n.t('Accept')), 'accept'),
            button(withIcon('close', vscode.l10n.t('Reject')), 'reject'),
          ];
      const remark = remarkOn(hunk);
      return [...buttons, ...(remark ? [{ title: remark, command: '' }] : [])].map(
        (command) => new vscode.CodeLens(range, command),
      );
    });
  }
}

/** Words for what the diff editor's colours do not show. */
function remarksFor({ kind, base, draft }: FileReview): (hunk: ShownHunk) => string | undefined {
  const [baseLines, draftLines] = [base, draft].map((version) => (version ? rawLines(version.bytes) : []));
  const ink = (lines: string[] = [], { start, end }: ShownHunk['base']): string =>
    lines
      .slice(start, end)
      .join('')
      .replace(/[ \t\r\n\0]/g, '');
  return (hunk) => {
    if (hunk.conflict) return withIcon('warning', vscode.l10n.t('You changed this too'));
    if (kind === 'added') return vscode.l10n.t('New file');
    if (kind === 'deleted') return vscode.l10n.t('Deletes the file');
    if (hunk.scope === 'mode') {
      return draft?.type === 'executable'
        ? vscode.l10n.t('Makes the file executable')
        : vscode.l10n.t('Makes the file not executable');
    }
    if (hunk.scope === 'file') return vscode.l10n.t('Replaces the whole file');
    return ink(baseLines, hunk.base) === ink(draftLines, hunk.draft)
      ? vscode.l10n.t('Only whitespace changes')
      : undefined;
  };
}

/** A lens drops an ordinary space after an icon. */
function withIcon(icon: string, text: string): string {
  return `$(${icon})\u00a0${text}`;
}
