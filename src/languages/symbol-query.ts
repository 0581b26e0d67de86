import type { Position } from 'vscode-languageserver-protocol';
import { unlessAborted } from '../base/abort.js';
import { Refusal } from '../base/errors.js';
import type { DraftFiles } from '../draft/files/draft-files.js';
import { isDependency } from '../draft/files/folder-kinds.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { escapeRegExp } from '../text/patterns.js';
import { isData, languageOf } from './catalog.js';
import type { LanguageClient, Span, SymbolEntry } from './clients/client.js';
import { anyWordOf } from './dependents.js';
import { draftTexts } from './draft-texts.js';
import type { RunningServer, Server } from './running-server.js';
import type { LanguageServers } from './servers.js';

/** One occurrence of a symbol's name in the draft. */
export interface Target {
  name: string;
  path: string;
  position: Position;
}

const MAX_MENTIONS = 1000;

/** The questions of one call of the symbol tool. The files in its answers are paths from the workspace, where they lie in it. */
export class SymbolQuery {
  readonly files: DraftFiles;
  /** Texts that the servers are shown in place of the draft's, for a rename in several steps. */
  readonly unstaged = new Map<string, string>();
  /** The texts that the latest answer is about. */
  shown: ReadonlyMap<string, string> = new Map();

  constructor(
    private readonly context: AgentContext,
    private readonly servers: LanguageServers,
    private readonly signal: AbortSignal,
  ) {
    this.files = context.draft.files;
  }

  async outline(given: string): Promise<SymbolEntry[]> {
    const { path } = await this.open(given);
    const symbols = await this.ask([path], (client, running) => client.symbolsIn(running.absolute(path)));
    return symbols.sort((a, b) => a.range.start.line - b.range.start.line);
  }

  /** The project's own symbols whose names hold this text, or with `isWhole` are this text. */
  async search(text: string, { isWhole = false } = {}): Promise<SymbolEntry[]> {
    const found: SymbolEntry[] = [];
    for (const { files } of await this.servers.serversFor(await this.mentions(text, { isWhole }))) {
      const symbols = await this.ask(files, async (client, running) =>
        (await client.findSymbols(text)).flatMap((symbol) => {
          const file = running.relative(symbol.file);
          return file === undefined || isDependency(file) ? [] : { ...symbol, file };
        }),
      );
      found.push(...symbols.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase())));
    }
    const distinct = new Map(
      found.map((symbol) => [`${symbol.file} ${symbol.range.start.line} ${symbol.name}`, symbol]),
    );
    return [...distinct.values()].sort((a, b) => a.name.length - b.name.length);
  }

  async spansAt(target: Target, what: 'definitions' | 'references'): Promise<Span[]> {
    const shown = [target.path, ...(what === 'references' ? await this.mentions(target.name) : [])];
    return this.ask(shown, async (client, running) => {
      const spans = await client[what]({ file: running.absolute(target.path), position: target.position });
      return spans.map(({ file, range }) => ({ file: running.relative(file) ?? running.forUser(file), range }));
    });
  }

  /**
   * The files of the draft that hold this name. A server is shown them all, since it searches only the projects of
   * the files that it is shown, and just after its start it may not have listed the others.
   */
  async mentions(name: string, { isWhole = true } = {}): Promise<string[]> {
    const list = await this.files.list('', this.signal);
    const query = { pattern: isWhole ? anyWordOf([name]) : escapeRegExp(name), ignoresCase: !isWhole };
    const matches = await list.search({ ...query, isOnePerFile: true }, { filter: () => true, limit: MAX_MENTIONS });
    return matches.map(({ path }) => path);
  }

  /** Puts a question to the server of the first file, which sees the draft as it is now and is shown all these files. */
  async ask<T>(paths: string[], question: (client: LanguageClient, running: RunningServer) => Promise<T>): Promise<T> {
    const { servers, signal } = this;
    const server = await this.serverFor(paths[0] ?? '');
    const ready = await servers.sync(signal);
    const pending = this.context.draft.changeSet.all().map(({ path }) => path);
    const own = [...paths, ...pending].filter((file) => languageOf(server.kind, file) && !isData(file));
    const texts = await draftTexts(own.slice(0, server.kind.maxFiles), this.files);
    this.shown = new Map([...texts, ...this.unstaged]);
    const answer = servers.use(server, ready, async (client, running) => {
      await running.show(client, this.shown);
      return question(client, running);
    });
    return unlessAborted(answer, signal);
  }

  private async serverFor(path: string): Promise<Server> {
    const [group] = await this.servers.serversFor([path]);
    if (!group) throw new Refusal(`No language server is installed for ${path}. Use search and edit.`);
    if (!(await this.servers.mayRun(group.server, { approvals: this.context.approvals, signal: this.signal })))
      throw new Refusal(`${group.server.kind.name} is not allowed to run. Use search and edit.`, { fault: 'denied' });
    return group.server;
  }

  async open(given: string): Promise<{ path: string; text: string }> {
    const file = await this.files.open(given);
    if (!file.exists) throw new Refusal(`There is no file ${file.path}.`, { fault: 'path' });
    return file;
  }
}
