import * as vscode from 'vscode';
import type { Attachment } from '../../protocol/events/attachments.js';
import { Disposables } from '../disposables.js';
import { refuse } from '../review/documents/review-file-system.js';
import { LINE_NUMBERS } from './chip.js';
import type { InputBox } from './input-box.js';

const SCHEME = 'tiller-attachment';
const KEPT = 10;
/** An editor, above all an image's, can take the focus late, and would swallow what is being typed. */
const KEEP_FOCUS = { preserveFocus: true };

/** Shows an attachment just as the model gets it, and leaves the focus in the chat. */
export class AttachmentView extends Disposables implements vscode.FileSystemProvider {
  readonly onDidChangeFile = this.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>()).event;
  private readonly shown = new Map<number, Buffer>();
  private count = 0;

  constructor() {
    super();
    this.own(vscode.workspace.registerFileSystemProvider(SCHEME, this, { isReadonly: true }));
  }

  async show(attachment: Attachment | undefined): Promise<void> {
    if (!attachment) return;
    const isImage = attachment.kind === 'image';
    const number = ++this.count;
    this.shown.set(number, isImage ? Buffer.from(attachment.base64, 'base64') : Buffer.from(attachment.text));
    this.shown.delete(number - KEPT);
    // With their folders, the tabs of two files of one name differ.
    const file = attachment.label.replace(LINE_NUMBERS, '').replace(/^(\.*\/)+|\/$/g, '') || 'files';
    const name = attachment.kind === 'diff' ? `${file}.diff` : file;
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${number}/${name}` });
    await vscode.commands.executeCommand('vscode.open', uri, KEEP_FOCUS);
  }

  /** A chip whose content is not stored is shown in the editor's own view of it. */
  async showChip(input: InputBox, id: string): Promise<void> {
    const chip = input.findChip(id);
    const content = chip && chip.kind !== 'open-file' && !chip.mayBeOutdated ? input.chips.contentOf(chip) : undefined;
    if (!chip || content) return this.show(content);
    const { kind, uri, origin } = chip;
    if (origin === 'draft') await vscode.commands.executeCommand('tiller.reviewAllFiles');
    else if (kind === 'diff') await vscode.commands.executeCommand('workbench.scm.focus', KEEP_FOCUS);
    else if (uri === undefined) await vscode.commands.executeCommand('workbench.panel.markers.view.focus', KEEP_FOCUS);
    else if (kind === 'folder') await vscode.commands.executeCommand('revealInExplorer', vscode.Uri.parse(uri));
    else await vscode.commands.executeCommand('vscode.open', vscode.Uri.parse(uri), KEEP_FOCUS);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: this.readFile(uri).length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const bytes = this.shown.get(Number(uri.path.split('/')[1]));
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory = refuse;
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
}
