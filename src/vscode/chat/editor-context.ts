import * as vscode from 'vscode';
import type { EditorContext } from '../../loop/prompt/context.js';
import type { EditorWorkspace } from '../editor/editor-workspace.js';

/** The editor's state, unless the user has chosen not to send it with each message. */
export function editorContext(workspace: EditorWorkspace): EditorContext | undefined {
  const isSent = vscode.workspace.getConfiguration('tiller.context', workspace.folder).get<boolean>('editor');
  return isSent ? editorState(workspace) : undefined;
}

/** The file in front, its selection, and the errors in the workspace, that file's first. */
export function editorState(workspace: EditorWorkspace): EditorContext {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editor = [activeTextEditor, ...visibleTextEditors].find(
    (candidate) => candidate && workspace.pathOf(candidate.document.uri),
  );
  const openFile = editor && workspace.pathOf(editor.document.uri);
  const problems = vscode.languages
    .getDiagnostics()
    .flatMap(([uri, diagnostics]) => {
      const errors = diagnostics.filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error);
      const path = errors.length > 0 && workspace.pathOf(uri);
      return path ? errors.map(({ range, message }) => ({ path, line: range.start.line + 1, message })) : [];
    })
    .sort((a, b) => Number(b.path === openFile) - Number(a.path === openFile));
  const selection = editor && !editor.selection.isEmpty ? selectionIn(editor.document, editor.selection) : undefined;
  return { openFile, selection, problems };
}

export function selectionIn(
  document: vscode.TextDocument,
  selection: vscode.Range,
): NonNullable<EditorContext['selection']> {
  const { start, end } = selection;
  // Whole lines end at the start of the next.
  const lastLine = end.character === 0 ? end.line : end.line + 1;
  return { firstLine: start.line + 1, lastLine, text: document.getText(selection).replaceAll('\r\n', '\n').trimEnd() };
}
