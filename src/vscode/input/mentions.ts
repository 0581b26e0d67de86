import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fuzzysort from 'fuzzysort';
import * as vscode from 'vscode';
import { SecretPaths } from '../../draft/files/secret-paths.js';
import type { Completion } from '../../protocol/page/messages.js';
import type { Chats } from '../chat/chats.js';
import { frontEditor } from '../editor/front-editor.js';
import { allTabs } from '../editor/tabs.js';
import { diffChip, linesAttachment, pathChip, problemsChip, selectingEditor } from './attachments.js';
import type { Chip } from './chip.js';
import type { Chips } from './chips.js';
import type { FileIndex } from './file-index.js';
import { rankPaths } from './rank-paths.js';

type Offer = Omit<Completion, 'mention'> & { take: (mention: string) => Promise<void> | void };
type FoundSymbol = { name: string; kind: vscode.SymbolKind; uri: vscode.Uri; range: vscode.Range };

const MAX_PATHS = 20;
const MAX_SYMBOLS = 8;
const REMEMBERED = 500;
/** A language server that is still starting may take a minute. */
const SYMBOLS_MS = 3000;

/** What `@` completes, and what each completion attaches. */
export class Mentions {
  private readonly offered = new Map<number, () => Promise<void> | void>();
  private count = 0;

  constructor(
    private readonly chats: Chats,
    private readonly index: FileIndex,
    private readonly chips: Chips,
  ) {}

  async matching(query: string): Promise<Completion[]> {
    // Line numbers are typed after a whole path, and leave nothing to complete.
    if (/[:#]L?\d/.test(query)) return [];
    const paths = await Promise.all(this.folders().map((folder) => this.pathsIn(folder, query)));
    const best = paths.flat().sort((a, b) => b.score - a.score);
    const fixed = this.fixed().filter(({ insert }) => insert.startsWith(`@${query.toLowerCase()}`));
    return [...fixed, ...best.slice(0, MAX_PATHS).map(({ offer }) => offer)].map((offer) => this.numbered(offer));
  }

  async symbols(query: string): Promise<Completion[]> {
    if (query.length < 2 || /[/:#]/.test(query)) return [];
    const late = sleep(SYMBOLS_MS, [], { ref: false });
    const lists = await Promise.all([inOpenFile(), inWorkspace(query)].map((found) => Promise.race([found, late])));
    const isOurs = ({ uri }: FoundSymbol): boolean =>
      this.folders().some((folder) => uri.path.startsWith(`${folder.path}/`));
    const ours = lists.flat().filter(isOurs);
    const distinct = new Map(ours.toReversed().map((found) => [`${found.uri.path} ${found.name}`, found]));
    return fuzzysort
      .go(query, [...distinct.values()], { key: 'name', limit: MAX_SYMBOLS })
      .map(({ obj: { name, kind, uri, range } }) =>
        this.numbered({
          label: name,
          detail: `${vscode.workspace.asRelativePath(uri)}:${range.start.line + 1}`,
          icon: `symbol-${vscode.SymbolKind[kind].replace(/\B[A-Z]/g, '-$&').toLowerCase()}`,
          insert: `@${name}`,
          take: async (mention) => {
            const lines = new vscode.Range(range.start.line, 0, range.end.line + 1, 0);
            this.keepLines(await vscode.workspace.openTextDocument(uri), lines, mention);
          },
        }),
      );
  }

  async take(mention: number): Promise<void> {
    await this.offered.get(mention)?.();
  }

  private fixed(): Offer[] {
    const editor = selectingEditor();
    const offer = (insert: string, icon: string, chip: Omit<Chip, 'id'>, detail: string): Offer => ({
      label: chip.label,
      detail,
      icon,
      insert,
      take: (mention) => this.chips.add({ ...chip, mention }),
    });
    const selection: Offer | undefined = editor && {
      label: vscode.l10n.t('Selection'),
      detail: path.basename(editor.document.fileName),
      icon: 'selection',
      insert: '@selection',
      take: (mention) => this.keepLines(editor.document, editor.selection, mention),
    };
    const hasDraft = Boolean(this.chats.current?.pendingHunks.length);
    return [
      ...(selection ? [selection] : []),
      offer('@problems', 'warning', problemsChip(), vscode.l10n.t('errors and warnings')),
      offer('@diff', 'git-compare', diffChip(), vscode.l10n.t('all that is not committed')),
      ...(hasDraft
        ? [offer('@draft', 'git-compare', diffChip('draft'), vscode.l10n.t('all that is not accepted'))]
        : []),
    ];
  }

  /** With no query, the files that are open come first. */
  private async pathsIn(folder: vscode.Uri, query: string): Promise<{ offer: Offer; score: number }[]> {
    const { files, folders } = await this.index.of(folder, query);
    const drafted = this.chats.current?.files.list.filter(({ kind }) => kind === 'added' || kind === 'renamed') ?? [];
    const lists = [drafted.map((entry) => entry.path), files, folders.map((name) => `${name}/`)];
    const first = lists.flatMap((paths) => paths.slice(0, MAX_PATHS)).slice(0, MAX_PATHS);
    const found = query
      ? await rankPaths(query, lists, MAX_PATHS)
      : [...openFilesIn(folder), ...first].map((target) => ({ target, score: 0 }));
    const secretPaths = new SecretPaths(folder.fsPath);
    return [...new Map(found.map(({ target, score }) => [target, score]))].flatMap(([target, score]) => {
      const isFolder = target.endsWith('/');
      const file = target.replace(/\/$/, '');
      const uri = vscode.Uri.joinPath(folder, file);
      const offer = {
        label: path.posix.basename(file),
        detail: path.posix.dirname(vscode.workspace.asRelativePath(uri)).replace(/^\.$/, ''),
        icon: isFolder ? 'folder' : 'file',
        // In a window of several folders, this starts with the folder's name.
        insert: `@${vscode.workspace.asRelativePath(uri)}${isFolder ? '/' : ''}`,
        take: (mention: string) => this.chips.add({ ...pathChip(uri, isFolder), mention }),
      };
      return secretPaths.has(file, isFolder) ? [] : { offer, score };
    });
  }

  private keepLines(document: vscode.TextDocument, range: vscode.Range, mention: string): void {
    const { attachment, uri } = linesAttachment(document, range, this.chats.current);
    this.chips.addLines(attachment, uri, mention);
  }

  private folders(): vscode.Uri[] {
    const own = this.chats.current?.workspace.folder;
    return own ? [own] : (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
  }

  private numbered({ take, ...completion }: Offer): Completion {
    this.offered.set(++this.count, () => take(completion.insert)).delete(this.count - REMEMBERED);
    return { ...completion, mention: this.count };
  }
}

function openFilesIn(folder: vscode.Uri): string[] {
  const tabs = allTabs().sort((a, b) => Number(b.isActive) - Number(a.isActive));
  const uris = tabs.flatMap(({ input }) =>
    input instanceof vscode.TabInputText && input.uri.scheme === folder.scheme ? input.uri : [],
  );
  return uris
    .filter((uri) => uri.path.startsWith(`${folder.path}/`))
    .map((uri) => uri.path.slice(folder.path.length + 1));
}

/** A document's symbols have their full range, which workspace symbols may lack. */
async function inOpenFile(): Promise<FoundSymbol[]> {
  const uri = frontEditor()?.document.uri;
  if (!uri) return [];
  const flat = (symbols: vscode.DocumentSymbol[] = []): FoundSymbol[] =>
    symbols.flatMap(({ name, kind, range, children }) => [{ name, kind, uri, range }, ...flat(children)]);
  const command = 'vscode.executeDocumentSymbolProvider';
  return flat(await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(command, uri));
}

async function inWorkspace(query: string): Promise<FoundSymbol[]> {
  const symbols = await vscode.commands.executeCommand<vscode.SymbolInformation[]>(
    'vscode.executeWorkspaceSymbolProvider',
    query,
  );
  return symbols.map(({ name, kind, location }) => ({
    name: name.replace(/\(\)$/, ''),
    kind,
    uri: location.uri,
    range: location.range,
  }));
}
