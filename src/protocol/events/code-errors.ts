// The errors that language servers find in the draft.
import * as l10n from '@vscode/l10n';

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
  /** The draft has changed since, and no server could check it again. */
  isUnconfirmed?: true;
}

export type CodeErrorEvent =
  /** The draft has these errors now, and the user's files without the work have none of them. */
  | { type: 'code-errors'; errors: CodeError[] }
  /** The model has been told of the `added` errors. `known` identifies all the open errors that it knows of. */
  | { type: 'errors-told'; added: CodeError[]; known: string[] };

export function messageForUser({ message, isUnconfirmed }: CodeError): string {
  return isUnconfirmed ? l10n.t('Not checked again since the last change: {0}', message) : message;
}

export function describeError({ path, line, column, message }: CodeError): string {
  return `${path}:${line}:${column}: ${message}`;
}
