import fs from 'node:fs';
import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';
import type * as z from 'zod';
// Importing this through `z.core` would keep all of zod in the bundles.
import { toDotPath } from 'zod/v4/core';
import { decodeLines } from '../text/decode.js';
import { messageOf, Refusal, unlessMissing } from '../base/errors.js';

const MAX_BYTES = 2 ** 20;
const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

/** An error in a file or setting that says what Tiller may do. */
export class ConfigError extends Refusal {
  constructor(
    readonly file: string,
    problem: string,
  ) {
    super(`${file}: ${problem}`);
  }
}

/** Reads JSON with comments. A missing or empty file is an empty object. */
export function readConfig(file: string): unknown {
  const text = textOf(file);
  if (text === '') return {};
  const at = (offset: number): string => `line ${text.slice(0, offset).split('\n').length}`;
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, SYNTAX);
  const [first] = errors;
  if (first) {
    const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw new ConfigError(file, `${at(first.offset)}: ${problem.toLowerCase()}.`);
  }

  // The second of two "deny" lists would silently take the place of the first.
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(name, offset, _length, _line, _column, pathOf) {
      const field = toDotPath([...pathOf(), name]);
      if (seen.has(field)) throw new ConfigError(file, `${at(offset)}: ${field} is given twice.`);
      seen.add(field);
    },
  });
  return value === undefined ? {} : requireDecoded(file, value);
}

/** A rule or a path that was saved in another encoding would silently match nothing. A comment does no harm. */
export function requireDecoded<T>(file: string, value: T): T {
  if (JSON.stringify(value).includes('\ufffd'))
    throw new ConfigError(file, 'A value has a character that is not valid UTF-8. Save the file as UTF-8.');
  return value;
}

/** `within` leads from the top of the file to `value`. */
export function parseConfig<T>(file: string, schema: z.ZodType<T>, value: unknown, within: string[] = []): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) =>
    [toDotPath([...within, ...path]), message].filter(Boolean).join(': '),
  );
  throw new ConfigError(file, problems.join('; '));
}

function textOf(file: string): string {
  try {
    const stats = unlessMissing(() => fs.statSync(file, { throwIfNoEntry: false }));
    if (stats && (!stats.isFile() || stats.size > MAX_BYTES)) throw new Refusal('It is not a file of at most 1 MB.');
    return stats ? decodeLines(fs.readFileSync(file)) : '';
  } catch (error) {
    throw new ConfigError(file, messageOf(error));
  }
}
