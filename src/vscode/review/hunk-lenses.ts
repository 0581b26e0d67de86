import * as vscode from 'vscode';
import type { LineSelection } from '../../draft/changes/select-lines.js';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import { alikeGroupOf } from './alike.js';
import type { AllFilesTab } from './all-files-tab.js';
import { choicesFor, findingOn, positionText, remarksFor, withIcon, type HunkChoice } from './hunk-words.js';
import type { ReviewDocuments, Shown, ShownHunk } from './documents/review-documents.js';
import { idsOf, isSameFile, type ReviewFileKey } from './review-file.js';
import { placeOf, SCHEMES } from './documents/review-uris.js';
import { selectedLines, type SelectedLines } from './selected-lines.js';

/** What a click on a lens asks for. It names the hunks by id, so it can decide only what was shown. */
export interface LensClick extends ReviewFileKey {
  runId: string;
  choice: HunkChoice;
  ids: string[];
  lines?: LineSelection;
  /** The lens is that of the one hunk which it decides. */
  isVisible?: boolean;
  line: number;
}

/** The choices above every hunk, on the right side of a diff. */
export class HunkLenses extends Disposables implements vscode.CodeLensProvider {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(
    chats: Chats,
    private readonly documents: ReviewDocuments,
    private readonly allFiles: AllFilesTab,
  ) {
    super();
    for (const event of [chats.onDidChangeFiles, chats.onDidChangeVerdict]) this.own(event(() => this.changed.fire()));
    let shownFor = '';
    const onViewChange = (): void => {
      const { document, selection } = vscode.window.activeTextEditor ?? {};
      const view = JSON.stringify([allFiles.isActive, placeOf(document?.uri) && !selection?.isEmpty && selection]);
      if (view !== shownFor) this.changed.fire();
      shownFor = view;
    };
    this.own(vscode.window.onDidChangeTextEditorSelection(onViewChange));
    this.own(vscode.window.tabGroups.onDidChangeTabs(onViewChange));
    const selector = [SCHEMES.draft, SCHEMES.trial, SCHEMES.inline].map((scheme) => ({ scheme }));
    this.own(vscode.languages.registerCodeLensProvider(selector, this));
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const shown = await this.documents.shownIn(document);
    if (!shown) return [];
    const { chat, file, hunks } = shown;
    const selected = await this.selectedIn(shown);
    const remarkOn = remarksFor(file);
    const lensesAt = (line: number, commands: vscode.Command[]): vscode.CodeLens[] => {
      const { range } = document.lineAt(Math.max(0, Math.min(line, document.lineCount - 1)));
      return commands.map((command) => new vscode.CodeLens(range, command));
    };
    const top = this.allFiles.isActive ? firstUnfoldedLine(hunks) : 0;
    const label = (title: string | undefined): vscode.Command[] => (title ? [{ title, command: '' }] : []);
    const lineOf = (index: number): number => Math.max(top, lensLine(shown, index));
    const ofFile = this.allFiles.isActive ? fileCommands(shown) : [];
    // Where the file's lens shares a line with a hunk's, the hunk's choices keep their place for a repeated click.
    const isShared = lineOf(0) === top;

    return [
      ...lensesAt(top, isShared ? [] : ofFile),
      ...hunks.flatMap((hunk, index) => {
        const position = chat.files.progress.of(file, hunk.id);
        const isSelected = selected && selected.hunks[0]?.id === hunk.id;
        // A narrow diff cuts the line short, so what matters most comes first.
        return lensesAt(lineOf(index), [
          ...(isSelected
            ? selectionCommands(shown, selected)
            : [...hunkCommands(shown, hunk), ...alikeCommands(shown, hunk)]),
          ...label(findingOn(chat, hunk)),
          ...label(remarkOn(hunk)),
          ...(isShared && index === 0 && hunks.length > 1 ? ofFile : []),
          { title: vscode.l10n.t('Comment'), command: 'tiller.commentOnHunk', arguments: [document.uri, hunk.id] },
          ...label(position && position.hunks * position.files > 1 ? positionText(position) : undefined),
        ]);
      }),
    ];
  }

  /** The selection may be on either side of the diff. */
  private async selectedIn({ file }: Shown): Promise<SelectedLines | undefined> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || editor.selection.isEmpty || !isSameFile(placeOf(editor.document.uri), file)) return undefined;
    const shown = await this.documents.shownIn(editor.document);
    const selected = shown && selectedLines(shown, editor.selection);
    return selected?.isPartial && !selected.hunks.some(({ conflict }) => conflict) ? selected : undefined;
  }
}

/** Among all files, the unchanged lines above a file's first hunk are folded away if there are enough of them. */
function firstUnfoldedLine(hunks: ShownHunk[]): number {
  const settings = vscode.workspace.getConfiguration('diffEditor.hideUnchangedRegions');
  const firstChanged = hunks.find(({ scope }) => scope !== 'move' && scope !== 'mode')?.lines.start ?? 0;
  const folded = firstChanged - settings.get('contextLineCount', 3);
  return folded >= settings.get('minimumLineCount', 3) ? folded : 0;
}

/**
 * The editor's inline view draws a hunk's old lines above any lens on its first new line. Nothing tells an extension
 * when a narrow diff turns inline, so the lens goes on the line before unless the settings rule that view out.
 */
function lensLine({ place, hunks }: Shown, index: number): number {
  const { scope, lines, base } = hunks[index] ?? {};
  if (!lines || !base) return 0;
  const settings = vscode.workspace.getConfiguration('diffEditor');
  const mayBeInline = !settings.get('renderSideBySide') || settings.get('useInlineViewWhenSpaceIsLimited') === true;
  const hasOldLinesAbove = place.side !== 'inline' && scope === 'lines' && base.end > base.start;
  const isLineFree = lines.start > (hunks[index - 1]?.lines.end ?? 0);
  return mayBeInline && hasOldLinesAbove && isLineFree ? lines.start - 1 : lines.start;
}

function command(
  { chat, file }: Shown,
  title: string,
  click: Partial<LensClick> & Pick<LensClick, 'choice' | 'ids'>,
): vscode.Command {
  const { layer, path } = file;
  const whole: LensClick = { runId: chat.session.runId, layer, path, line: 1, ...click };
  return { title, command: 'tiller.decideHunk', arguments: [whole] };
}

function hunkCommands(shown: Shown, hunk: ShownHunk): vscode.Command[] {
  const { chat, file } = shown;
  return choicesFor(chat, file.layer, hunk).map(([choice, title]) =>
    command(shown, title, { choice, ids: [hunk.id], line: hunk.base.start + 1, isVisible: true }),
  );
}

function alikeCommands(shown: Shown, hunk: ShownHunk): vscode.Command[] {
  const ids = alikeGroupOf(shown.chat, hunk.id)?.members.map((member) => member.hunk.id);
  if (!ids) return [];
  return [
    command(shown, withIcon('check-all', vscode.l10n.t('Accept {0} Alike', ids.length)), { choice: 'accept', ids }),
    command(shown, vscode.l10n.t('Reject {0}', ids.length), { choice: 'reject', ids }),
    { title: vscode.l10n.t('Show Them'), command: 'tiller.showAlike', arguments: [hunk.id] },
  ];
}

function selectionCommands(shown: Shown, { hunks, lines }: SelectedLines): vscode.Command[] {
  const [accept, reject] =
    shown.file.layer === 'trial'
      ? [vscode.l10n.t('Keep Selected Lines'), vscode.l10n.t('Revert Selected Lines')]
      : [vscode.l10n.t('Accept Selected Lines'), vscode.l10n.t('Reject Selected Lines')];
  return pair(shown, accept, reject, { ids: idsOf([{ hunks }]), lines });
}

function fileCommands(shown: Shown): vscode.Command[] {
  const [accept, reject] =
    shown.file.layer === 'trial'
      ? [vscode.l10n.t('Keep File'), vscode.l10n.t('Revert File')]
      : [vscode.l10n.t('Accept File'), vscode.l10n.t('Reject File')];
  return pair(shown, accept, reject, { ids: idsOf([shown]) });
}

function pair(shown: Shown, accept: string, reject: string, click: Pick<LensClick, 'ids' | 'lines'>): vscode.Command[] {
  return [
    command(shown, withIcon('check', accept), { ...click, choice: 'accept' }),
    command(shown, withIcon('close', reject), { ...click, choice: 'reject' }),
  ];
}
