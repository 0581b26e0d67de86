import * as vscode from 'vscode';
import { withLineFeeds } from '../../../text/line-ends.js';
import type { Chats } from '../../chat/chats.js';
import type { Chat } from '../../chat/chat.js';
import { Disposables } from '../../disposables.js';
import { reportError } from '../../report-error.js';
import { hunkDiffsIn } from '../hunk-diff.js';
import { toEditorLines } from '../hunk-lines.js';
import { findingOn, remarksFor } from '../hunk-words.js';
import type { ReviewFile } from '../review-file.js';
import { textsOf } from '../documents/sides.js';
import { hunkHover } from './hunk-hover.js';

interface Mark {
  /** The lines that the hunk would replace, or the line above what it would add. */
  range: vscode.Range;
  label: string;
  hover: vscode.MarkdownString[];
}

/** Marks the hunks of the chat in front in the user's own files. It changes no text. */
export class HunkMarks extends Disposables {
  private readonly lines: vscode.TextEditorDecorationType;
  private readonly firstLine: vscode.TextEditorDecorationType;
  private readonly label: vscode.TextEditorDecorationType;
  private paints = 0;

  constructor(
    private readonly chats: Chats,
    media: vscode.Uri,
  ) {
    super();
    const { window } = vscode;
    const colour = new vscode.ThemeColor('tiller.pendingForeground');
    const type = (options: vscode.DecorationRenderOptions): vscode.TextEditorDecorationType =>
      this.own(window.createTextEditorDecorationType(options));
    this.lines = type({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor('tiller.pendingBackground'),
      overviewRulerColor: colour,
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    });
    // A click cannot set a breakpoint on a line with an icon, so only a hunk's first line has one.
    this.firstLine = type({
      light: { gutterIconPath: vscode.Uri.joinPath(media, 'pending-light.svg') },
      dark: { gutterIconPath: vscode.Uri.joinPath(media, 'pending-dark.svg') },
    });
    this.label = type({ after: { color: colour, margin: '0 0 0 2em', fontStyle: 'italic' } });

    const paint = (): void => void this.paint().catch(reportError);
    for (const event of [chats.onDidChangeFiles, chats.onDidChangeVerdict, window.onDidChangeVisibleTextEditors])
      this.own(event(paint));
    paint();
  }

  private async paint(): Promise<void> {
    const paint = ++this.paints;
    const chat = this.chats.current;
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document.uri.scheme !== 'file') continue;
      const marks = chat ? await marksIn(chat, editor.document) : [];
      if (paint !== this.paints) return;
      editor.setDecorations(
        this.lines,
        marks.map(({ range, hover }) => ({ range, hoverMessage: hover })),
      );
      const firstLines = marks.map(({ range, label }) => ({
        label,
        range: editor.document.lineAt(range.start.line).range,
      }));
      editor.setDecorations(
        this.firstLine,
        firstLines.map(({ range }) => range),
      );
      editor.setDecorations(
        this.label,
        firstLines.map(({ range, label }) => ({ range, renderOptions: { after: { contentText: label } } })),
      );
    }
  }
}

async function marksIn(chat: Chat, document: vscode.TextDocument): Promise<Mark[]> {
  const path = chat.files.list.length > 0 ? chat.workspace.pathOf(document.uri) : undefined;
  const isInDocument = (file: ReviewFile): boolean =>
    !file.isCells && path === (file.layer === 'draft' ? (file.from ?? file.path) : file.path);
  const marks: Mark[] = [];
  for (const file of chat.files.list.filter(isInDocument)) {
    const side = file.layer === 'draft' ? 'base' : 'draft';
    const texts = await textsOf(chat, file);
    const text = texts[side === 'base' ? 0 : 1];
    // The list follows the user's typing after a moment, and the marks are painted again then.
    if (withLineFeeds(text) !== withLineFeeds(document.getText())) continue;
    const diffOf = hunkDiffsIn(texts);
    const linesOf = toEditorLines(text);
    const remarkOn = remarksFor(file);
    const within = (line: number): number => Math.max(0, Math.min(line, document.lineCount - 1));
    for (const hunk of file.hunks) {
      const { start, end } = hunk.scope === 'lines' ? linesOf(hunk[side]) : { start: 0, end: 1 };
      const range = new vscode.Range(within(Math.min(start, end - 1)), 0, within(end - 1), Number.MAX_SAFE_INTEGER);
      const remark = remarkOn(hunk);
      const counts = `+${hunk.draft.end - hunk.draft.start} −${hunk.base.end - hunk.base.start}`;
      const moved = hunk.scope === 'move' ? `→ ${file.path}` : undefined;
      const remarks = [findingOn(chat, hunk), moved ?? remark].filter((words) => words !== undefined);
      const hover = hunkHover(chat, file, hunk, diffOf(hunk), remarks);
      marks.push({ range: document.validateRange(range), label: `Tiller ${moved ?? counts}`, hover });
    }
  }
  return marks;
}
