import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Refusal } from '../../base/errors.js';
import { hasSucceeded } from '../../exec/run-process.js';
import { shellQuote } from '../../exec/shell.js';
import { excerptOf } from '../changes/excerpt.js';
import { MAX_TEXT_BYTES } from '../changes/version.js';
import type { DraftCommands } from '../commands/draft-commands.js';
import { openCopy } from '../replica/tree-files.js';
import type { FileList, OpenFile, PreparedWrite } from './open-file.js';
import { pathWithin } from './paths.js';
import { searchVersions } from './search-files.js';
import { TextFile } from './text/text-file.js';
import { unlessUnreadable } from './walk.js';

export const MOVE_BY_COMMAND = 'Use a command to move a file to or from /tmp.';
const TEMPORARY = '/tmp';
const WRITE_TIMEOUT_MS = 30_000;
/** The text goes into a command line, and Linux allows an argument 128 KB. */
const MAX_LINE_BYTES = 100_000;

/** Files in the sandbox's private temporary folder, where models keep scripts and logs. They are no part of the draft. */
export class ScratchFiles {
  constructor(private readonly deps: { root: string; alias: string; commands: DraftCommands }) {}

  /** A path in one of the user's own folders in /tmp means that folder, which the model must not think it has changed. */
  async canHold(given: string): Promise<boolean> {
    const [top] = (this.isOutside(given) && pathWithin(TEMPORARY, given)?.split('/')) || [];
    if (!top || fs.statSync(path.join(TEMPORARY, top), { throwIfNoEntry: false })?.isDirectory()) return false;
    return this.deps.commands.hasPrivateTmp();
  }

  /** Undefined unless there is a plain file at the path. */
  stream(given: string, signal?: AbortSignal, lastByte = Infinity): fs.ReadStream | undefined {
    const file = this.isOutside(given) ? this.deps.commands.workReplica?.temporaryFileAt(given) : undefined;
    // A link there may lead to any of the user's files.
    const isPlain = file !== undefined && unlessUnreadable(() => fs.realpathSync.native(file)) === file;
    const fd = isPlain ? openCopy(file) : undefined;
    return fd === undefined ? undefined : fs.createReadStream('', { fd, signal, end: lastByte });
  }

  async open(given: string): Promise<OpenFile> {
    const bytes = await this.bytesAt(given);
    const text = new TextFile(bytes ?? Buffer.alloc(0), 'utf8');
    const prepare = (newText: string, destination = given): Promise<PreparedWrite> => {
      if (destination !== given) throw new Refusal(MOVE_BY_COMMAND);
      const edits = text.editsTo(newText);
      const quoted = shellQuote(text.withEdits(edits).toString());
      const line = `mkdir -p ${shellQuote(path.dirname(given))} && printf %s ${quoted} > ${shellQuote(given)}`;
      if (Buffer.byteLength(line) > MAX_LINE_BYTES) throw new Refusal(`${given} would be too large. Use a command.`);
      return Promise.resolve({ excerpt: excerptOf(text.lines, edits), stage: () => this.run(line) });
    };
    return { path: given, exists: bytes !== undefined, text: text.text, isScratch: true, prepare };
  }

  /** The list of just this file, if it is a scratch file. */
  async list(given: string, signal: AbortSignal): Promise<(FileList & { from: string }) | undefined> {
    const bytes = await this.bytesAt(given);
    if (!bytes) return undefined;
    const search: FileList['search'] = async (query, { limit }) => {
      const matches = await searchVersions(query, [['file', { type: 'file', bytes }]], { limit, signal });
      return matches.map((match) => ({ ...match, path: given }));
    };
    return { from: given, paths: [given], search };
  }

  private async bytesAt(given: string): Promise<Buffer | undefined> {
    const stream = this.stream(given, undefined, MAX_TEXT_BYTES);
    const bytes = stream && (await buffer(stream));
    if (bytes && bytes.length > MAX_TEXT_BYTES) throw new Refusal(`${given} is too large. Use a command.`);
    return bytes;
  }

  /** The write runs in the sandbox, so a link that a command has left there cannot lead it outside. */
  private async run(line: string): Promise<void> {
    const options = { timeoutMs: WRITE_TIMEOUT_MS, signal: new AbortController().signal };
    const { end, output } = await this.deps.commands.run(line, options);
    if (!hasSucceeded(end)) throw new Refusal(`The file was not written. ${output.trim()}`);
  }

  private isOutside(given: string): boolean {
    const { root, alias } = this.deps;
    return path.isAbsolute(given) && [root, alias].every((top) => pathWithin(top, given) === undefined);
  }
}
