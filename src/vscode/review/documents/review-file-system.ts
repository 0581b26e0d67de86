import * as vscode from 'vscode';
import { Disposables } from '../../disposables.js';
import { SCHEMES } from './review-uris.js';

export type ReviewSource = Pick<vscode.FileSystemProvider, 'stat' | 'readFile'> & {
  writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void>;
};

/** The file systems of the diffs. The editor needs them to restore tabs, before the rest of Tiller has loaded. */
export class ReviewFileSystem extends Disposables implements vscode.FileSystemProvider {
  readonly changed = this.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>());
  readonly onDidChangeFile = this.changed.event;

  constructor(private readonly source: () => Promise<ReviewSource>) {
    super();
    for (const scheme of Object.values(SCHEMES)) {
      const options = { isCaseSensitive: true, isReadonly: scheme !== SCHEMES.draft };
      this.own(vscode.workspace.registerFileSystemProvider(scheme, this, options));
    }
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return (await this.source()).stat(uri);
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.source()).readFile(uri);
  }

  async writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    await (await this.source()).writeFile(uri, bytes);
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory = refuse;
  delete = refuse;
  rename = refuse;
}

export function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
