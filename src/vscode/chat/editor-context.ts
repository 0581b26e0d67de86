import * as vscode from 'vscode';
import openFilePrompt from '../../../prompts/open-file.md';
import { sha256 } from '../../base/hash.js';
import { describeEditor, MAX_PROBLEMS, type EditorContext } from '../../loop/prompt/context.js';
import { ProjectFiles } from '../../loop/prompt/project-files.js';
import { truncateAttachment, type Attachment } from '../../protocol/events/attachments.js';
import type { EditorWorkspace } from '../editor/editor-workspace.js';
import { editorsInUse } from '../editor/front-editor.js';
import { linesLabel, type Chip } from '../input/chip.js';

/** The selection or else the open file's name, and the errors. A chip's id changes with its content. */
export async function editorChips(workspace: EditorWorkspace): Promise<Chip[]> {
  const context = vscode.workspace.isTrusted ? editorContext(workspace) : undefined;
  const { openFile, selection, problems = [] } = context ?? {};
  if (openFile === undefined && problems.length === 0) return [];
  const project = await ProjectFiles.open(workspace.root, workspace);
  const chips: Chip[] = [];
  const add = (content: Attachment, uri?: vscode.Uri): void => {
    const { kind, label } = content;
    chips.push({ id: sha256(JSON.stringify(content)), kind, label, origin: 'editor', uri: uri?.toString(), content });
  };
  if (openFile !== undefined) {
    // Of an ignored or secret file, only the name is sent.
    const { firstLine = 0, lastLine = 0, text } = (project.isVisible(openFile) && selection) || {};
    const label = linesLabel(openFile, firstLine, lastLine);
    const content = text
      ? ({ kind: 'lines', label, text: truncateAttachment(text) } as const)
      : openFileAttachment(openFile);
    add(content, vscode.Uri.joinPath(workspace.folder, openFile));
  }
  const errors = errorsIn(problems, project);
  if (errors.text !== '') add(errors);
  return chips;
}

export function openFileAttachment(label: string): Attachment {
  return { kind: 'open-file', label, text: openFilePrompt.trim() };
}

export async function errorsAttachment(workspace: EditorWorkspace): Promise<Attachment> {
  return errorsIn(editorState(workspace).problems ?? [], await ProjectFiles.open(workspace.root, workspace));
}

function errorsIn(all: NonNullable<EditorContext['problems']>, project: ProjectFiles): Attachment & { text: string } {
  const problems = all.filter(({ path }) => project.isVisible(path));
  const { length } = problems;
  const some =
    length > MAX_PROBLEMS
      ? vscode.l10n.t('{0} of {1} errors', MAX_PROBLEMS, length)
      : vscode.l10n.t('{0} errors', length);
  const label = length === 1 ? vscode.l10n.t('1 error') : some;
  return { kind: 'problems', label, text: describeEditor({ problems }, project)?.text ?? '' };
}

/** The editor's state, unless the user has chosen not to offer it with messages. */
export function editorContext(workspace: EditorWorkspace): EditorContext | undefined {
  const isSent = vscode.workspace.getConfiguration('tiller.context', workspace.folder).get<boolean>('editor');
  return isSent ? editorState(workspace) : undefined;
}

/** The file in front, its selection, and the errors in the workspace, that file's first. */
export function editorState(workspace: EditorWorkspace): EditorContext {
  const editor = editorsInUse().find(({ document }) => workspace.pathOf(document.uri));
  const uri = editor?.document.uri ?? vscode.window.visibleNotebookEditors[0]?.notebook.uri;
  const openFile = uri && workspace.pathOf(uri);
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
