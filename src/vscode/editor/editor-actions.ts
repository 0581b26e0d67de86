// What the editor's and the explorer's menus offer on code.
import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { fileAttachment, linesAttachment } from '../input/attachments.js';
import { namedForModel } from '../input/folder-paths.js';
import type { InputBox } from '../input/input-box.js';
import { ensureNotBlocked } from '../page/blockers.js';
import type { ChatView } from '../page/chat-view.js';
import { plainText } from '../plain-text.js';
import { reportError } from '../report-error.js';
import type { Review } from '../review/review.js';
import { isProblem, requestToFix } from './code-actions.js';
import { frontEditor } from './front-editor.js';

export interface ActionDependencies {
  chats: Chats;
  input: InputBox;
  view: ChatView;
  review: Review;
}

/** Some lines of one file, or whole files and folders. */
interface Target {
  uris: vscode.Uri[];
  lines?: { attachment: Attachment; range: vscode.Range };
}

const MAX_PROBLEMS = 20;

/** A command's target. The explorer passes its selection, an editor's menu its file, and a key nothing. */
export function targetOf(
  { chats }: ActionDependencies,
  uri: unknown,
  selected: unknown,
  { needsLines = false } = {},
): Target {
  if (Array.isArray(selected) && uri instanceof vscode.Uri)
    return { uris: selected.length > 0 ? (selected as vscode.Uri[]) : [uri] };
  const editor = frontEditor();
  if (uri instanceof vscode.Uri && uri.toString() !== editor?.document.uri.toString()) return { uris: [uri] };
  if (!editor) throw new Refusal(vscode.l10n.t('Open a file first.'));
  const { document, selection } = editor;
  if (selection.isEmpty && !needsLines && document.uri.scheme === 'file') return { uris: [document.uri] };
  const whole = needsLines
    ? document.lineAt(selection.active).rangeIncludingLineBreak
    : new vscode.Range(0, 0, document.lineCount, 0);
  const range = selection.isEmpty ? document.validateRange(whole) : selection;
  const { attachment, uri: file } = linesAttachment(document, range, chats.current);
  return { uris: [file], lines: { attachment, range } };
}

export async function addToChat({ input, view, chats }: ActionDependencies, { uris, lines }: Target): Promise<void> {
  await chats.find();
  if (lines) input.chips.addLines(lines.attachment, uris[0]);
  else await input.chips.addAll(uris);
  await view.reveal();
}

export async function attachFile(deps: ActionDependencies): Promise<void> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const uris = await vscode.window.showOpenDialog({
    title: vscode.l10n.t('Attach a File or Image'),
    canSelectMany: true,
    defaultUri,
  });
  if (uris) await addToChat(deps, { uris });
}

export async function explain(deps: ActionDependencies, target: Target): Promise<void> {
  const prepared = await prepareTask(deps, target);
  if (!prepared) return;
  const { chat, attachments, names } = prepared;
  const task = vscode.l10n.t('Explain {0}.', names);
  await Promise.all([chat.runTask(task, { mode: 'quick', attachments }), deps.view.reveal()]);
}

/** The message is only proposed. Where the editor knows of no problem, the user says what is wrong. */
export async function fix(deps: ActionDependencies, target: Target): Promise<void> {
  const { uris, lines } = target;
  const requests = vscode.languages.getDiagnostics().flatMap(([uri, all]) => {
    const isMeant = uris.some((other) => other.scheme === uri.scheme && `${uri.path}/`.startsWith(`${other.path}/`));
    const problems = all.filter((problem) => isProblem(problem) && (!lines || lines.range.intersection(problem.range)));
    return isMeant && problems.length > 0 ? requestToFix(uri, problems.slice(0, MAX_PROBLEMS)) : [];
  });
  await deps.chats.matchFolderOf(uris[0]);
  await addToChat(deps, target);
  deps.input.giveBack(
    requests.slice(0, MAX_PROBLEMS).join('\n\n') || vscode.l10n.t('Find and fix what is wrong here.'),
  );
}

/** Edits the selection without opening the chat, unless the model changes nothing there. */
export async function editSelection(deps: ActionDependencies, target: Target): Promise<void> {
  const { uris, lines } = target;
  const [uri] = uris;
  if (!uri || !lines || !vscode.workspace.getWorkspaceFolder(uri))
    throw new Refusal(vscode.l10n.t('Tiller edits only the files of your workspace.'));
  const title = vscode.l10n.t('Edit {0}', plainText(lines.attachment.label));
  const placeHolder = vscode.l10n.t('What should change?');
  const request =
    ensureNotBlocked() && (await vscode.window.showInputBox({ title, placeHolder, ignoreFocusOut: true }))?.trim();
  if (!request) return;
  const prepared = await prepareTask(deps, target).catch(reportError);
  if (!prepared) return deps.input.giveBack(request);
  const { chat, attachments, names } = prepared;

  const path = chat.workspace.pathOf(uri);
  const hunksOf = (): string => JSON.stringify(chat.files.list.find((entry) => entry.path === path)?.hunks);
  const before = hunksOf();
  const startedIn = cursorState();
  const task = vscode.l10n.t('Edit {0}: {1}', names, request);
  const run = chat.runTask(task, { mode: 'quick', attachments });
  const isLogged = deps.input.outbox.send(chat, task, () => chat.session.whenLogged(['task'], { attachments }));
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => run);
  if (!(await isLogged)) return addToChat(deps, target);
  // Someone who has gone on to other work is not pulled away from it.
  if (chat !== deps.chats.current || cursorState() !== startedIn) return;
  await chat.files.refresh();
  const entry = chat.files.list.find((candidate) => candidate.path === path);
  await (entry && hunksOf() !== before
    ? deps.review.openInline(chat, entry, lines.range.start.line)
    : deps.view.reveal());
}

/** Picks a chat and reads the attachments. A new chat is used if the current chat is busy or in another folder. */
async function prepareTask(
  { chats }: ActionDependencies,
  { uris, lines }: Target,
): Promise<{ chat: Chat; attachments: Attachment[]; names: string } | undefined> {
  if (!ensureNotBlocked()) return undefined;
  await chats.matchFolderOf(uris[0]);
  if (chats.current?.isRunning) await chats.switchTo();
  const chat = await chats.ensure(uris[0] && vscode.workspace.getWorkspaceFolder(uris[0])?.uri);
  if (!chat) return undefined;
  const attachments =
    lines && uris[0]
      ? [namedForModel(lines.attachment, uris[0], chat.workspace)]
      : await Promise.all(uris.map((uri) => fileAttachment(uri, chat)));
  return { chat, attachments, names: attachments.map(({ label }) => label).join(', ') };
}

/** Changes when the user types, moves the cursor or goes to another file. */
function cursorState(): string {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  return JSON.stringify([document?.uri.toString(), document?.version, selection?.active]);
}
