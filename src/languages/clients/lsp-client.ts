import { fileURLToPath, pathToFileURL } from 'node:url';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import * as lsp from 'vscode-languageserver-protocol';
import { messageOf, Refusal } from '../../base/errors.js';
import type { ProcessStreams } from '../../exec/run-process.js';
import type { LanguageClient, Place, ServerError, ShowOptions, Span, SymbolEntry } from './client.js';
import { ServerActivity } from './server-activity.js';

export interface LspOptions {
  name: string;
  root: string;
  settings: Record<string, unknown>;
  languageOf: (file: string) => string;
  /** Whether a request waits for the work of which the server reports the progress. */
  followsProgress: boolean;
  /** Aborts when the server has ended. */
  over: AbortSignal;
}

const CAPABILITIES: lsp.ClientCapabilities = {
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: {
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
  experimental: { serverStatusNotification: true },
};
const CHANGE_TYPES = {
  created: lsp.FileChangeType.Created,
  changed: lsp.FileChangeType.Changed,
  deleted: lsp.FileChangeType.Deleted,
};
const KIND_NAMES = new Map(Object.entries(lsp.SymbolKind).map(([name, kind]) => [kind, name.toLowerCase()]));
/** The server was loading or changing, and wants the request again. */
const OUTDATED: number[] = [lsp.LSPErrorCodes.ContentModified, lsp.LSPErrorCodes.ServerCancelled];

/** Speaks the Language Server Protocol. */
export class LspClient implements LanguageClient {
  private readonly connection: lsp.MessageConnection;
  private readonly activity: ServerActivity;
  private readonly shown = new Map<string, { text: string; version: number }>();
  private versions = 0;
  /** Whether the server gives a file's errors on request. Otherwise it publishes them when it sees fit. */
  private canPull = false;

  constructor(
    { input, output }: ProcessStreams,
    private readonly options: LspOptions,
  ) {
    const reader = new StreamMessageReader(output);
    // Its timer would go on for ever after a server has ended in the middle of a message.
    reader.partialMessageTimeout = 0;
    const connection = createMessageConnection(reader, new StreamMessageWriter(input));
    this.connection = connection;
    this.activity = new ServerActivity(connection, options.over);
    connection.onRequest(lsp.ConfigurationRequest.method, ({ items }: lsp.ConfigurationParams) =>
      items.map(({ section = '' }) =>
        section === options.name ? options.settings : (options.settings[section] ?? {}),
      ),
    );
    connection.onRequest(lsp.RegistrationRequest.method, ({ registrations }: lsp.RegistrationParams) => {
      this.canPull ||= registrations.some(({ method }) => method === lsp.DocumentDiagnosticRequest.method);
    });
    connection.onRequest(() => null);
    connection.listen();
    options.over.addEventListener('abort', () => connection.dispose());
  }

  async start(): Promise<void> {
    const rootUri = uriOf(this.options.root);
    const { capabilities } = await this.connection.sendRequest<lsp.InitializeResult>(lsp.InitializeRequest.method, {
      // In a sandbox the server cannot see Tiller's process, and would take it for ended.
      processId: null,
      // oxlint-disable-next-line typescript/no-deprecated -- clangd reads nothing else
      rootUri,
      workspaceFolders: [{ uri: rootUri, name: 'workspace' }],
      capabilities: { ...CAPABILITIES, window: { workDoneProgress: this.options.followsProgress } },
      initializationOptions: this.options.settings,
    } satisfies lsp.InitializeParams);
    this.canPull ||= capabilities.diagnosticProvider !== undefined;
    await this.connection.sendNotification(lsp.InitializedNotification.method, {});
    await this.connection.sendNotification(lsp.DidChangeConfigurationNotification.method, { settings: null });
  }

  async show(texts: ReadonlyMap<string, string>, { onDisk }: ShowOptions): Promise<void> {
    for (const file of this.shown.keys()) if (!texts.has(file)) await this.close(file);
    const changes = onDisk.map(({ file, kind }) => ({ uri: uriOf(file), type: CHANGE_TYPES[kind] }));
    if (changes.length > 0)
      await this.connection.sendNotification(lsp.DidChangeWatchedFilesNotification.method, { changes });
    for (const [file, text] of texts) if (this.shown.get(file)?.text !== text) await this.put(file, text);
  }

  async errorsIn(files: string[]): Promise<ServerError[]> {
    // After any answer, the server has said what it can do and has begun to load the project.
    for (const file of files.slice(0, 1)) await this.symbolsIn(file).catch(() => undefined);
    const lists = this.canPull ? await this.pull(files) : await this.awaitPublished(files);
    return files.flatMap((file, index) =>
      (lists[index] ?? [])
        .filter(({ severity = lsp.DiagnosticSeverity.Error }) => severity === lsp.DiagnosticSeverity.Error)
        .map(({ range, message, code }) => ({
          file,
          range,
          message: typeof message === 'string' ? message : message.value,
          code: code?.toString(),
        })),
    );
  }

  async definitions(place: Place): Promise<Span[]> {
    const found = await this.request<lsp.Definition>(lsp.DefinitionRequest.method, positionOf(place));
    return [found ?? []].flat().flatMap(spanOf);
  }

  async references(place: Place): Promise<Span[]> {
    const parameters = { ...positionOf(place), context: { includeDeclaration: true } };
    return (await this.request<lsp.Location[]>(lsp.ReferencesRequest.method, parameters))?.flatMap(spanOf) ?? [];
  }

  async symbolsIn(file: string): Promise<SymbolEntry[]> {
    type Found = lsp.DocumentSymbol | lsp.SymbolInformation;
    const entriesOf = (symbol: Found, depth: number, container?: string): SymbolEntry[] => {
      if ('location' in symbol) return symbolAt(symbol);
      const { name, kind, selectionRange: range, children = [] } = symbol;
      const own = { name, kind: KIND_NAMES.get(kind) ?? '', depth, container, file, range };
      return [own, ...children.flatMap((child) => entriesOf(child, depth + 1, name))];
    };
    const symbols = await this.request<Found[]>(lsp.DocumentSymbolRequest.method, documentOf(file));
    return symbols?.flatMap((symbol) => entriesOf(symbol, 0)) ?? [];
  }

  async findSymbols(query: string): Promise<SymbolEntry[]> {
    // Pyright searches only the files that it has read.
    for (const file of this.shown.keys()) await this.symbolsIn(file);
    return (
      (await this.request<lsp.SymbolInformation[]>(lsp.WorkspaceSymbolRequest.method, { query }))?.flatMap(symbolAt) ??
      []
    );
  }

  async rename(place: Place, newName: string): Promise<Map<string, lsp.TextEdit[]>> {
    const edit = await this.request<lsp.WorkspaceEdit>(lsp.RenameRequest.method, { ...positionOf(place), newName });
    const { changes = {}, documentChanges = [] } = edit ?? {};
    const edits = new Map(Object.entries(changes).map(([uri, list]) => [fileURLToPath(uri), list]));
    for (const change of documentChanges) {
      if (!lsp.TextDocumentEdit.is(change)) throw new Refusal('That would move files too. Use a command.');
      const file = fileURLToPath(change.textDocument.uri);
      edits.set(file, [...(edits.get(file) ?? []), ...change.edits.filter((one) => 'newText' in one)]);
    }
    return edits;
  }

  private async pull(files: string[]): Promise<lsp.Diagnostic[][]> {
    const lists: lsp.Diagnostic[][] = [];
    for (const file of files) {
      const method = lsp.DocumentDiagnosticRequest.method;
      lists.push(
        (await this.request<Partial<lsp.FullDocumentDiagnosticReport>>(method, documentOf(file)))?.items ?? [],
      );
    }
    return lists;
  }

  /** A server need not publish again for a file whose errors may have changed with another file. It does for a file that opens. */
  private async awaitPublished(files: string[]): Promise<lsp.Diagnostic[][]> {
    const texts = files.map((file) => [file, this.shown.get(file)?.text ?? ''] as const);
    for (const file of files) await this.close(file);
    // Closing makes a server publish an empty list, which must be out of the way.
    await this.connection.sendRequest('tiller/ping').catch(() => undefined);
    const versions = new Map<string, number>();
    this.activity.forgetPublished();
    for (const [file, text] of texts) versions.set(file, await this.put(file, text));
    return this.activity.untilPublished(versions);
  }

  /** Returns the text's version. */
  private async put(file: string, text: string): Promise<number> {
    const isOpen = this.shown.has(file);
    const document = { uri: uriOf(file), version: ++this.versions };
    this.shown.set(file, { text, version: document.version });
    await (isOpen
      ? this.connection.sendNotification(lsp.DidChangeTextDocumentNotification.method, {
          textDocument: document,
          contentChanges: [{ text }],
        })
      : this.connection.sendNotification(lsp.DidOpenTextDocumentNotification.method, {
          textDocument: { ...document, languageId: this.options.languageOf(file), text },
        }));
    return document.version;
  }

  private async close(file: string): Promise<void> {
    this.shown.delete(file);
    await this.connection.sendNotification(lsp.DidCloseTextDocumentNotification.method, documentOf(file));
  }

  /** A server that is still loading the project gives answers that lack most of it, so they are asked for again. */
  private async request<Result>(method: string, parameters: object): Promise<Result | null> {
    for (;;) {
      await this.activity.untilIdle();
      try {
        const result = await this.connection.sendRequest<Result | null>(method, parameters);
        if (!this.activity.isLoading) return result;
      } catch (error) {
        if (!(error instanceof lsp.ResponseError) || this.options.over.aborted) throw error;
        if (!OUTDATED.includes(error.code) && !this.activity.isLoading) throw new Refusal(messageOf(error));
        await this.activity.pause();
      }
    }
  }
}

function uriOf(file: string): string {
  return pathToFileURL(file).href;
}

function documentOf(file: string): { textDocument: lsp.TextDocumentIdentifier } {
  return { textDocument: { uri: uriOf(file) } };
}

function positionOf({ file, position }: Place): lsp.TextDocumentPositionParams {
  return { ...documentOf(file), position };
}

/** None for a place that is in no file, such as a library that the server has built in. */
function spanOf({ uri, range }: lsp.Location): Span[] {
  return uri.startsWith('file:') ? [{ file: fileURLToPath(uri), range }] : [];
}

function symbolAt({ name, kind, location, containerName: container }: lsp.SymbolInformation): SymbolEntry[] {
  return spanOf(location).map((span) => ({ name, kind: KIND_NAMES.get(kind) ?? '', depth: 0, container, ...span }));
}
