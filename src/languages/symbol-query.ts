import { once } from 'node:events';
import type { Position } from 'vscode-languageserver-protocol';
import { Refusal } from '../base/errors.js';
import type { DraftFiles } from '../draft/files/draft-files.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { abridged } from '../text/abridge.js';
import { escapeRegExp } from '../text/patterns.js';
import { languageOf } from './catalog.js';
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
const MAX_CANDIDATES = 10;
/** Models count lines wrongly by a little. */
const LINE_OFFSETS = [0, 1, -1, 2, -2];

/** The questions of one call of the symbol tool. The files in its answers are paths from the workspace, where they lie in it. */
export class SymbolQuery {
  readonly files: DraftFiles;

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
          return file === undefined ? [] : { ...symbol, file };
        }),
      );
      found.push(...symbols.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase())));
    }
    const distinct = new Map(
      found.map((symbol) => [`${symbol.file} ${symbol.range.start.line} ${symbol.name}`, symbol]),
    );
    return [...distinct.values()].sort((a, b) => a.name.length - b.name.length);
  }

  /** Finds the occurrence that the model means. Without a line, that is the only declaration of the name. */
  async locate(given: { name: string; path?: string | undefined; line?: number | undefined }): Promise<Target> {
    const name = lastPartOf(given.name);
    if (given.path && given.line) return this.onLine(name, given.path, given.line - 1);
    const symbols = given.path ? await this.outline(given.path) : await this.search(name, { isWhole: true });
    const [only, ...others] = symbols.filter((symbol) => lastPartOf(symbol.name) === name);
    if (only && others.length > 0) {
      const places = [only, ...others].map(({ file, range }) => `${given.path ?? file}:${range.start.line + 1}`);
      throw new Refusal(`${name} is declared at ${abridged(places, MAX_CANDIDATES).join(', ')}. Give path and line.`);
    }
    if (only) return this.onLine(name, given.path ?? only.file, only.range.start.line, 'onward');
    if (given.path) return this.onLine(name, given.path, 0, 'onward');
    throw new Refusal(`No language server knows a declaration of ${name}. Give the path and line of a use, or search.`);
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
    const own = [...paths, ...pending].filter((file) => languageOf(server.kind, file));
    const texts = await draftTexts(own.slice(0, server.kind.maxFiles), this.files);
    const answer = servers.use(server, ready, async (client, running) => {
      await running.show(client, texts);
      return question(client, running);
    });
    const done = new AbortController();
    const stopped = once(signal, 'abort', done).then(() => Promise.reject(signal.reason as Error));
    return Promise.race([answer, stopped]).finally(() => done.abort());
  }

  private async serverFor(path: string): Promise<Server> {
    const [group] = await this.servers.serversFor([path]);
    if (!group) throw new Refusal(`No language server is installed for ${path}. Use search and edit.`);
    if (!(await this.servers.mayRun(group.server, { approvals: this.context.approvals, signal: this.signal })))
      throw new Refusal(`${group.server.kind.name} is not allowed to run. Use search and edit.`, { fault: 'denied' });
    return group.server;
  }

  private async open(given: string): Promise<{ path: string; text: string }> {
    const file = await this.files.open(given);
    if (!file.exists) throw new Refusal(`There is no file ${file.path}.`, { fault: 'path' });
    return file;
  }

  /** A declaration can begin some lines before its name, with a decorator or a comment. */
  private async onLine(name: string, given: string, first: number, reach?: 'onward'): Promise<Target> {
    const { path, text } = await this.open(given);
    const lines = text.split('\n');
    const word = new RegExp(String.raw`(?<![\p{L}\p{N}_$])${escapeRegExp(name)}(?![\p{L}\p{N}_$])`, 'u');
    const isComment = (line: number): boolean => /^\s*(\/\/|\/?\*|# )/.test(lines[line] ?? '');
    const candidates = reach ? [...lines.keys()].slice(first) : LINE_OFFSETS.map((offset) => first + offset);
    const line = candidates.find((at) => word.test(lines[at] ?? '') && !isComment(at));
    if (line === undefined) throw new Refusal(`${name} is not ${reach ? 'in' : `at line ${first + 1} of`} ${path}.`);
    return { name, path, position: { line, character: lines[line]?.search(word) ?? 0 } };
  }
}

/** "Cart.total", "(*Cart).total" and "Cart::total" all name `total`. */
function lastPartOf(name: string): string {
  return name.replace(/\(\)$/, '').split(/\.|::/).at(-1) ?? name;
}
