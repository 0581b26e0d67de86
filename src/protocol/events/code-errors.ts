// The errors that language servers find in the draft.

/** Lines and columns are counted from 1, in the draft's text. The end is just after the error. */
export interface CodeError {
  path: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  message: string;
  /** The name of the language server. */
  source: string;
  code?: string | undefined;
}

export type CodeErrorEvent =
  /** The draft has these errors now, and the user's files without the work have none of them. */
  | { type: 'code-errors'; errors: CodeError[] }
  /** The model has been told of the `added` errors. `known` identifies all the open errors that it knows of. */
  | { type: 'errors-told'; added: CodeError[]; known: string[] };

export function describeError({ path, line, column, message }: CodeError): string {
  return `${path}:${line}:${column}: ${message}`;
}
