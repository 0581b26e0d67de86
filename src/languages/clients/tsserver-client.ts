import path from 'node:path';
import type ts from 'typescript';
import type { Range, TextEdit } from 'vscode-languageserver-protocol';
import { orUndefined, Refusal } from '../../base/errors.js';
import type { ProcessStreams } from '../../exec/run-process.js';
import type { DiskChange, LanguageClient, Place, ServerError, ShowOptions, Span, SymbolEntry } from './client.js';

type Response = ts.server.protocol.Response;

/** tsserver needs a plugin to know these files, so it says that each import of one is missing. */
const IMPORTS_COMPONENT = /^Cannot find module '[^']*\.(vue|svelte|astro|mdx)'/;
const IS_READ = /\.([cm]?[jt]sx?|json)$/;
const IS_SETTINGS = /\b([jt]sconfig[\w.-]*|package)\.json$/;
const MISSING_MODULE = '2307';

/** Speaks the protocol of TypeScript's own server, up to version 6. */
export class TsserverClient implements LanguageClient {
  private readonly waiting = new Map<number, (response: Response) => void>();
  /** The texts that were last shown, and those of them that the server has open. */
  private texts: ReadonlyMap<string, string> = new Map();
  private open: ReadonlyMap<string, string> = new Map();
  /** The folders in which a file was found that no tsconfig.json includes. */
  private readonly looseFolders = new Set<string>();
  /** Whether a file has been made that the server may remember as missing. */
  private mayMissFiles = false;
  private requests = 0;

  constructor(private readonly streams: ProcessStreams) {
    // Each message is one line. Its header has a wrong length on Windows, so a JSON-RPC reader could not read it.
    let unfinished = '';
    streams.output.setEncoding('utf8').on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = unfinished + (lines[0] ?? '');
      unfinished = lines.pop() ?? '';
      for (const line of lines.filter((one) => one.startsWith('{'))) {
        const message = orUndefined(() => JSON.parse(line) as Response);
        if (message?.type === 'response') this.waiting.get(message.request_seq)?.(message);
      }
    });
  }

  async start(): Promise<void> {
    // With this preference, renaming `a` turns `{ a }` into `{ a: b }`, and so keeps the object's shape.
    const preferences = { providePrefixAndSuffixTextForRename: true, includePackageJsonAutoImports: 'off' };
    await this.request('configure', { preferences });
  }

  async show(texts: ReadonlyMap<string, string>, { onDisk, dependents }: ShowOptions): Promise<void> {
    const wasOpen = this.open;
    // A dependent that is open keeps its project loaded. No other is opened yet, since that can take a second.
    await this.setOpen(new Map([...texts].filter(([file]) => !dependents.has(file) || wasOpen.has(file))));
    this.texts = texts;

    // The server's own watchers would tell it of these too, but at some later time.
    const changes = onDisk.filter(({ file }) => IS_READ.test(file));
    this.mayMissFiles ||= changes.some(({ kind }) => kind === 'created');
    const isGone = ({ file, kind }: DiskChange): boolean => kind === 'deleted' && !wasOpen.has(file);
    if (changes.some((change) => isGone(change) || IS_SETTINGS.test(change.file))) return this.reloadProjects();
    for (const { file } of changes.filter((change) => !wasOpen.has(change.file) && !this.open.has(change.file)))
      if (await this.isConfigured(file)) await this.request('reload', { file, tmpfile: file });
  }

  async errorsIn(files: string[], options: { isBaseline: boolean }): Promise<ServerError[]> {
    const errors: ServerError[] = [];
    for (const file of files) {
      const found = async (command: string): Promise<ts.server.protocol.Diagnostic[]> =>
        (await this.request<ts.server.protocol.Diagnostic[]>(command, { file })) ?? [];
      const isConfigured = (await this.isConfigured(file)) || (await this.loadProjectOf(file));
      if (!isConfigured && !this.open.has(file)) continue;
      // A file that no tsconfig.json includes is checked with settings that the project has not chosen.
      const semantic = isConfigured || options.isBaseline ? await found('semanticDiagnosticsSync') : [];
      for (const { category, text, code, ...span } of [...(await found('syntacticDiagnosticsSync')), ...semantic]) {
        if (category === 'error' && !IMPORTS_COMPONENT.test(text))
          errors.push({ file, range: rangeOf(span), message: text, code: code?.toString() });
      }
    }
    if (options.isBaseline || !this.mayMissFiles || !errors.some(({ code }) => code === MISSING_MODULE)) return errors;
    await this.reloadProjects();
    return this.errorsIn(files, options);
  }

  async definitions(place: Place): Promise<Span[]> {
    return (await this.request<ts.server.protocol.FileSpan[]>('definition', locationOf(place)))?.map(spanOf) ?? [];
  }

  async references(place: Place): Promise<Span[]> {
    const body = await this.request<ts.server.protocol.ReferencesResponseBody>('references', locationOf(place));
    return body?.refs.map(spanOf) ?? [];
  }

  async symbolsIn(file: string): Promise<SymbolEntry[]> {
    const below = ({ childItems = [], text }: ts.server.protocol.NavigationTree, depth: number): SymbolEntry[] =>
      childItems.flatMap((item) => {
        const span = item.nameSpan ?? item.spans[0];
        const kind: string = item.kind;
        if (!span || kind === 'alias') return [];
        return [
          { name: item.text, kind, depth, container: depth > 0 ? text : undefined, file, range: rangeOf(span) },
          ...below(item, depth + 1),
        ];
      });
    const tree = await this.request<ts.server.protocol.NavigationTree>('navtree', { file });
    return tree ? below(tree, 0) : [];
  }

  async findSymbols(name: string): Promise<SymbolEntry[]> {
    const items = await this.request<ts.server.protocol.NavtoItem[]>('navto', { searchValue: name });
    return (items ?? [])
      .map((item): SymbolEntry => ({
        name: item.name,
        kind: item.kind,
        depth: 0,
        container: item.containerName,
        ...spanOf(item),
      }))
      .filter(({ kind }) => kind !== 'alias');
  }

  async rename(place: Place, newName: string): Promise<Map<string, TextEdit[]>> {
    if (this.mayMissFiles) await this.reloadProjects();
    const body = await this.request<ts.server.protocol.RenameResponseBody>('rename', locationOf(place));
    if (!body) throw new Refusal('There is no symbol there.');
    if ('localizedErrorMessage' in body.info) throw new Refusal(body.info.localizedErrorMessage);
    const editOf = ({ prefixText = '', suffixText = '', ...span }: ts.server.protocol.RenameTextSpan): TextEdit => ({
      range: rangeOf(span),
      newText: prefixText + newName + suffixText,
    });
    return new Map(body.locs.map(({ file, locs }) => [path.normalize(file), locs.map(editOf)]));
  }

  private async setOpen(texts: ReadonlyMap<string, string>): Promise<void> {
    const { open } = this;
    this.open = texts;
    await this.request('updateOpen', {
      openFiles: [...texts].flatMap(([file, text]) => (open.get(file) === text ? [] : { file, fileContent: text })),
      closedFiles: [...open.keys()].filter((file) => !texts.has(file)),
    });
  }

  /** Whether the file is in a project that the server has loaded from a tsconfig.json. */
  private async isConfigured(file: string): Promise<boolean> {
    const parameters = { file, needFileNameList: false };
    // The request fails for a file that the server does not know.
    const project = await this.request<ts.server.protocol.ProjectInfo>('projectInfo', parameters).catch(
      () => undefined,
    );
    return project?.configFileName.endsWith('.json') ?? false;
  }

  /** Opens a dependent in another package of a monorepo, and says whether it has a tsconfig.json. */
  private async loadProjectOf(file: string): Promise<boolean> {
    const { open } = this;
    const folder = path.dirname(file);
    if (open.has(file) || !/\.[cm]?tsx?$/.test(file) || this.looseFolders.has(folder)) return false;
    await this.setOpen(new Map(open).set(file, this.texts.get(file) ?? ''));
    if (await this.isConfigured(file)) return true;
    this.looseFolders.add(folder);
    await this.setOpen(open);
    return false;
  }

  /** This takes seconds in a large project. */
  private async reloadProjects(): Promise<void> {
    this.mayMissFiles = false;
    this.looseFolders.clear();
    // Older versions give no answer to it.
    this.send('reloadProjects', {});
    await this.request('status', {});
  }

  /** Undefined if the server has nothing to say. */
  private async request<Body>(command: string, parameters: object): Promise<Body | undefined> {
    const seq = this.send(command, parameters);
    const response = await new Promise<Response>((resolve) => this.waiting.set(seq, resolve));
    this.waiting.delete(seq);
    if (response.success || response.message === 'No content available.') return response.body as Body | undefined;
    throw new Error(response.message);
  }

  private send(command: string, parameters: object): number {
    const seq = ++this.requests;
    this.streams.input.write(`${JSON.stringify({ seq, type: 'request', command, arguments: parameters })}\n`);
    return seq;
  }
}

function locationOf({ file, position }: Place): ts.server.protocol.FileLocationRequestArgs {
  return { file, line: position.line + 1, offset: position.character + 1 };
}

function spanOf(span: ts.server.protocol.FileSpan): Span {
  return { file: path.normalize(span.file), range: rangeOf(span) };
}

function rangeOf({ start, end }: ts.server.protocol.TextSpan): Range {
  return {
    start: { line: start.line - 1, character: start.offset - 1 },
    end: { line: end.line - 1, character: end.offset - 1 },
  };
}
