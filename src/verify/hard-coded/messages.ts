// What a rule has found, in words.
import * as l10n from '@vscode/l10n';
import type { Case } from './evidence.js';
import type { Value } from './code/values.js';

const MAX_SHOWN = 60;

function shown(values: Value[]): string {
  const text = values.map(({ kind, text }) => (kind === 'string' ? JSON.stringify(text) : text)).join(', ');
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text || '[]';
}

function testName({ title, path }: Case): string {
  return title ? `"${title}"` : path;
}

export function returnsExpected(result: Value[], test: Case): string {
  return l10n.t('Returns {0}, the value that {1} expects.', shown(result), testName(test));
}

export function answersInput(keys: Value[], result: Value[] | undefined, test: Case): string {
  if (!result) return l10n.t('Has a special case for {0}, the input of {1}.', shown(keys), testName(test));
  return l10n.t('Answers {0} with {1}, as written in {2}.', shown(keys), shown(result), testName(test));
}

export function replaysExpected(test: Case): string {
  return l10n.t('Chooses its answer by the order of calls, from the values that {0} expects.', testName(test));
}
