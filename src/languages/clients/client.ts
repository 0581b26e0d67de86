// What Tiller asks of a language server, whichever protocol it speaks. Paths are absolute, as the server sees them.
import type { Position, Range, TextEdit } from 'vscode-languageserver-protocol';

export interface Place {
  file: string;
  position: Position;
}

export interface Span {
  file: string;
  range: Range;
}

export interface ServerError extends Span {
  message: string;
  code?: string | undefined;
}

/** `range` starts at the symbol's name, or else at its declaration. */
export interface SymbolEntry extends Span {
  name: string;
  kind: string;
  /** How many symbols of the file enclose it. */
  depth: number;
  /** The name of the class or other symbol that it is a member of. */
  container?: string | undefined;
}

export interface DiskChange {
  file: string;
  kind: 'created' | 'changed' | 'deleted';
}

export interface ShowOptions {
  /** What has changed on the disk since the last time. */
  onDisk: DiskChange[];
  /** The shown files that are as on the disk, and are wanted only for their errors. */
  dependents: ReadonlySet<string>;
}

export interface LanguageClient {
  /** Resolves once the server has answered for the first time. */
  start(): Promise<void>;
  /** Has the server take these texts in place of the files, and read all other files from the disk. */
  show(texts: ReadonlyMap<string, string>, options: ShowOptions): Promise<void>;
  /** The files must be among those that are shown. `isBaseline`: the errors are to be subtracted, so more is safer. */
  errorsIn(files: string[], options: { isBaseline: boolean }): Promise<ServerError[]>;
  definitions(place: Place): Promise<Span[]>;
  references(place: Place): Promise<Span[]>;
  symbolsIn(file: string): Promise<SymbolEntry[]>;
  /** Searches the projects of the files that are shown. */
  findSymbols(name: string): Promise<SymbolEntry[]>;
  /** Throws a `Refusal` with the server's reason. */
  rename(place: Place, newName: string): Promise<Map<string, TextEdit[]>>;
}
