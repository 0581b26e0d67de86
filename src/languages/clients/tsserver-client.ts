import path from 'node:path';
import type ts from 'typescript';
import type { Range, TextEdit } from 'vscode-languageserver-protocol';
import { orUndefined, Refusal } from '../../base/errors.js';
import type { ProcessStreams } from '../../exec/run-process.js';
import type { DiskChange, LanguageClient, Place, ServerError, Span, SymbolEntry } from './client.js';

type Response = ts.server.protocol.Response;

/** tsserver needs a plugin to know these files, so it says that each import of one is missing. */
const IMPORTS_COMPONENT = /^Cannot find module '[^']*\.(vue|svelte|astro|mdx)'/;
const IS_READ = /\.([cm]?[jt]sx?|json)$/;

/** Speaks the protocol of TypeScript's own server, up to version 6. */
export class TsserverClient implements LanguageClient {
  private readonly waiting = new Map<number, (response: Response) => void>();
  private shown: ReadonlyMap<string, string> = new Map();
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

  async show(texts: ReadonlyMap<string, string>, onDisk: DiskChange[] = []): Promise<void> {
    const { shown } = this;
    this.shown = texts;
    await this.request('updateOpen', {
      openFiles: [...texts].flatMap(([file, text]) => (shown.get(file) === text ? [] : { file, fileContent: text })),
      closedFiles: [...shown.keys()].filter((file) => !texts.has(file)),
    });
    // The server's own watchers would tell it too, but at some later time.
    const isUnknown = ({ file, kind }: DiskChange): boolean => kind !== 'changed' || !texts.has(file);
    if (onDisk.some((change) => IS_READ.test(change.file) && isUnknown(change))) {
      this.send('reloadProjects', {});
      await this.request('status', {});
    }
  }

  async errorsIn(files: string[], { isBaseline }: { isBaseline: boolean }): Promise<ServerError[]> {
    const errors: ServerError[] = [];
    for (const file of files) {
      const found = async (command: string): Promise<ts.server.protocol.Diagnostic[]> =>
        (await this.request<ts.server.protocol.Diagnostic[]>(command, { file })) ?? [];
      const semantic = await found('semanticDiagnosticsSync');
      // A file that no tsconfig.json includes is checked with settings that the project has not chosen.
      const counts = semantic.length > 0 && (isBaseline || (await this.isConfigured(file)));
      for (const { category, text, code, ...span } of [
        ...(await found('syntacticDiagnosticsSync')),
        ...(counts ? semantic : []),
      ]) {
        if (category === 'error' && !IMPORTS_COMPONENT.test(text))
          errors.push({ file, range: rangeOf(span), message: text, code: code?.toString() });
      }
    }
    return errors;
  }

  async definitions(place: Place): Promise<Span[]> {
    return (await this.request<ts.server.protocol.FileSpan[]>('definition', locationOf(place)))?.map(spanOf) ?? [];
  }

  async references(place: Place): Promise<Span[]> {
    const body = await this.request<ts.server.protocol.ReferencesResponseBody>('references', locationOf(place));
    return body?.refs.map(spanOf) ?? [];
  }

  async symbolsIn(file: string): Promise<SymbolEntry[]> {
    const below = ({ childItems = [] }: ts.server.protocol.NavigationTree, depth: number): SymbolEntry[] =>
      childItems.flatMap((item) => {
        const span = item.nameSpan ?? item.spans[0];
        const kind: string = item.kind;
        if (!span || kind === 'alias') return [];
        return [{ name: item.text, kind, depth, file, range: rangeOf(span) }, ...below(item, depth + 1)];
      });
    const tree = await this.request<ts.server.protocol.NavigationTree>('navtree', { file });
    return tree ? below(tree, 0) : [];
  }

  async findSymbols(name: string): Promise<SymbolEntry[]> {
    const items = await this.request<ts.server.protocol.NavtoItem[]>('navto', { searchValue: name });
    return (items ?? [])
      .map((item): SymbolEntry => ({ name: item.name, kind: item.kind, depth: 0, ...spanOf(item) }))
      .filter(({ kind }) => kind !== 'alias');
  }

  async rename(place: Place, newName: string): Promise<Map<string, TextEdit[]>> {
    const body = await this.request<ts.server.protocol.RenameResponseBody>('rename', locationOf(place));
    if (!body) throw new Refusal('There is no symbol there.');
    if ('localizedErrorMessage' in body.info) throw new Refusal(body.info.localizedErrorMessage);
    const editOf = ({ prefixText = '', suffixText = '', ...span }: ts.server.protocol.RenameTextSpan): TextEdit => ({
      range: rangeOf(span),
      newText: prefixText + newName + suffixText,
    });
    return new Map(body.locs.map(({ file, locs }) => [path.normalize(file), locs.map(editOf)]));
  }

  private async isConfigured(file: string): Promise<boolean> {
    const project = await this.request<ts.server.protocol.ProjectInfo>('projectInfo', {
      file,
      needFileNameList: false,
    });
    return project?.configFileName.endsWith('.json') ?? false;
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
    // The server reads lines, and Node also ends a line at these two characters.
    const line = JSON.stringify({ seq, type: 'request', command, arguments: parameters }).replace(
      /[\u2028\u2029]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16)}`,
    );
    this.streams.input.write(`${line}\n`);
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
