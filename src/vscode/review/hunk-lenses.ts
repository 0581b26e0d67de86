import * as vscode from 'vscode';
import { canDiff } from '../../draft/changes/file-change.js';
import { rawLines } from '../../draft/changes/lines.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { NeededHunks } from '../../protocol/events/verdicts.js';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import type { Choice } from './decide.js';
import type { ReviewDocuments, ShownHunk } from './review-documents.js';
import type { OpenReviewFile, ReviewFileKey } from './review-file.js';
import { SCHEMES } from './review-uris.js';

/** What a click on a lens asks for. It names the hunk by id, so it can decide only what was shown. */
export interface LensClick extends ReviewFileKey {
  runId: string;
  /** 'comment' and 'redo' reject the hunk, and say something to the model. */
  choice: Choice | 'comment' | 'redo';
  ids: string[];
  line: number;
}

/** The choices above every hunk, on the right side of a diff. */
export class HunkLenses extends Disposables implements vscode.CodeLensProvider {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(
    chats: Chats,
    private readonly documents: ReviewDocuments,
  ) {
    super();
    for (const event of [chats.onDidChangeFiles, chats.onDidChangeVerdict]) this.own(event(() => this.changed.fire()));
    const selector = [SCHEMES.draft, SCHEMES.trial, SCHEMES.inline].map((scheme) => ({ scheme }));
    this.own(vscode.languages.registerCodeLensProvider(selector, this));
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const shown = await this.documents.shownIn(document);
    if (!shown) return [];
    const { chat, file, hunks } = shown;
    const { layer, path } = file;
    const { runId } = chat.session;
    const remarkOn = remarksFor(file);

    return hunks.flatMap((hunk) => {
      const { range } = document.lineAt(Math.min(hunk.lines.start, document.lineCount - 1));
      const flags = chat.verdicts.warningsOn(hunk.ids);
      const commands = choicesFor(layer, hunk.conflict, flags.length > 0).map(([choice, title]): vscode.Command => {
        const click: LensClick = { runId, layer, path, choice, ids: hunk.ids, line: hunk.base.start + 1 };
        return { title, command: 'tiller.decideHunk', arguments: [click] };
      });
      const flag = flags[0] && withIcon('warning', plainText(flags[0].message));
      const note = chat.verdicts.notesOn(hunk.ids)[0] && withIcon('info', vscode.l10n.t('Changed along with the code'));
      for (const title of [flag ?? note ?? labelOf(hunk, chat.verdicts.need), remarkOn(hunk)])
        if (title) commands.push({ title, command: '' });
      return commands.map((command) => new vscode.CodeLens(range, command));
    });
  }
}

function choicesFor(
  layer: ChangeLayer,
  isConflict: boolean | undefined,
  isFlagged: boolean,
): [LensClick['choice'], string][] {
  if (layer === 'trial') {
    return [
      ['accept', withIcon('check', vscode.l10n.t('Keep'))],
      isConflict
        ? ['overwrite', vscode.l10n.t('Revert, and Move My Edit to the Draft')]
        : ['reject', withIcon('discard', vscode.l10n.t('Revert'))],
    ];
  }
  if (isConflict) {
    return [
      ['reject', vscode.l10n.t('Keep Mine')],
      ['overwrite', vscode.l10n.t("Take Tiller's")],
      ['redo', vscode.l10n.t('Ask Tiller to Redo')],
    ];
  }
  return [
    ['accept', withIcon('check', isFlagged ? vscode.l10n.t('Accept Anyway') : vscode.l10n.t('Accept'))],
    ['reject', withIcon('close', vscode.l10n.t('Reject'))],
    ['comment', vscode.l10n.t('Reject with a Comment…')],
  ];
}

function labelOf({ ids }: ShownHunk, need: NeededHunks | undefined): string | undefined {
  if (ids.some((id) => need?.needed.includes(id))) return withIcon('target', vscode.l10n.t('Needed for the pass'));
  return ids.every((id) => need?.spare.includes(id)) ? vscode.l10n.t('Not needed for the pass') : undefined;
}

/** Words for what the diff editor's colours do not show. */
function remarksFor({ kind, from = '', base, draft }: OpenReviewFile): (hunk: ShownHunk) => string | undefined {
  const [baseLines, draftLines] =
    base && draft && canDiff(base, draft) ? [rawLines(base.bytes), rawLines(draft.bytes)] : [];
  const withoutSpaces = (lines: string[] = [], { start, end }: ShownHunk['base']): string =>
    lines
      .slice(start, end)
      .join('')
      .replace(/[ \t\r\n\0]/g, '');
  return (hunk) => {
    if (hunk.conflict) return withIcon('warning', vscode.l10n.t('You changed this too'));
    if (kind === 'added')
      return draft?.type === 'executable' ? vscode.l10n.t('New executable file') : vscode.l10n.t('New file');
    if (kind === 'deleted') return vscode.l10n.t('Deletes the file');
    if (kind === 'renamed') return vscode.l10n.t('Renamed from {0}', plainText(from));
    if (hunk.scope === 'mode' || (base && draft?.bytes.equals(base.bytes))) {
      return draft?.type === 'executable'
        ? vscode.l10n.t('Makes the file executable')
        : vscode.l10n.t('Makes the file not executable');
    }
    if (hunk.scope === 'file') return vscode.l10n.t('Replaces the whole file');
    return withoutSpaces(baseLines, hunk.base) === withoutSpaces(draftLines, hunk.draft)
      ? vscode.l10n.t('Only whitespace changes')
      : undefined;
  };
}

/** A lens drops an ordinary space after an icon. */
function withIcon(icon: string, text: string): string {
  return `$(${icon})\u00a0${text}`;
}
