// What the user's own words say about the tests, in English or Chinese.
import path from 'node:path';
import type { CheckRun } from './check-history.js';
import { failuresOf, functionTitleOf, without, type TestResult } from './reports/report.js';

const SENTENCE_BREAK = /[.!?;]\s|[\n。！？；]/;
const SETS_ASIDE =
  /\b(?:ignore|unrelated|leave|never mind|known|pre-?existing|don'?t|do not|no need|without (?:touching|changing|fixing|updating))\b|忽略|无关|不要|不用|别管/i;
const ASKS_FOR_FIX = /\b(?:fix\w*|repair|mend|debug|resolve|bugs?|broken|pass(?:es)?|green)\b|修复|修好|通过/i;
const FAILING_TESTS =
  /\b(?:failing|failed|broken|red) (?:\w+ ){0,2}(?:tests?|specs?|suite)\b|\b(?:tests?|specs?|suite|pytest) (?:\w+ ){0,2}(?:fail\w*|broken|red|pass|green)\b|\bfix (?:the |all |my |our |this |that )*(?:unit )?(?:tests?|specs?)\b|失败的(?:单元)?测试|测试(?:失败|通过|不过|挂)|修复测试/i;
const FAILING_TOOL =
  /\b(?:lint\w*|eslint|ruff|mypy|tsc|type[- ]?(?:errors?|check\w*)|build|compil\w+|ci)\b|类型错误|构建|编译/i;
const CHANGES_TESTS =
  /\b(?:update|adjust|adapt|rewrite|regenerate|refresh|remove|delete|drop) (?:\S+ ){0,4}?(?:tests?|specs?|snapshots?|expectations?)\b|(?:更新|调整|删除).{0,8}(?:测试|快照)/i;
const MIN_WORD = 3;
const COMMON_WORDS = /^(?:the|and|for|with|that|this|test|tests|spec|fix|bug|src|lib|when|should|not|from)$/;

/** Those of the old failures that the task is meant to mend. */
export function failuresAskedFor(words: string, baseline: CheckRun, draft: CheckRun): TestResult[] {
  const wishes = wishesIn(words);
  const failures = failuresOf(draft.report);
  // A test may be named in a sentence of its own, or in a pasted log.
  const isAboutFailure = ASKS_FOR_FIX.test(wishes) || /\bfail|失败/i.test(wishes);
  const named = isAboutFailure ? failuresOf(baseline.report).filter((test) => isNamedIn(wishes, test)) : [];
  if (named.length > 0) return failures.filter((test) => without([test], named, 'name').length === 0);
  if (FAILING_TESTS.test(wishes) && !saysToKeepPassing(wishes)) return failures;
  if (!ASKS_FOR_FIX.test(wishes)) return [];

  // A fix that makes a test on the same subject fail in another way has missed.
  const subjects = wordsIn(wishes);
  const before = new Map(failuresOf(baseline.report).map((test) => [test.name, messageOf(test)]));
  return failures.filter(
    (test) =>
      before.has(test.name) &&
      before.get(test.name) !== messageOf(test) &&
      wordsIn(`${test.name} ${test.file ?? ''}`).some((word) => subjects.some((subject) => word.startsWith(subject))),
  );
}

/** For a check that fails without naming a test: whether the task is to mend that. */
export function asksToMendCheck(words: string): boolean {
  return wishesIn(words)
    .split('\n')
    .some(
      (wish) =>
        (FAILING_TESTS.test(wish) && !saysToKeepPassing(wish)) || (/\bfix|修复/i.test(wish) && FAILING_TOOL.test(wish)),
    );
}

/** Whether the task is to bring the tests in line with the code, and not the code with the tests. */
export function asksToChangeTests(words: string): boolean {
  const wishes = wishesIn(words);
  return CHANGES_TESTS.test(wishes) && !/\b(?:fix\w*|bugs?|implement\w*)\b|修复|实现/i.test(wishes);
}

function wishesIn(words: string): string {
  return words
    .replaceAll('’', "'")
    .split(SENTENCE_BREAK)
    .flatMap((sentence) =>
      sentence.split(
        /,? (?=but |without |and (?:ignore|leave|don't|do not) )|[,，] ?(?=ignor|leav|don't|do not|不要|忽略)/,
      ),
    )
    .filter((clause) => !SETS_ASIDE.test(clause.replace(/"[^"]*"|`[^`]*`/g, '')))
    .join('\n');
}

/** "Make sure that the tests still pass" asks for no more than any task does. */
function saysToKeepPassing(wishes: string): boolean {
  return (
    /\b(?:make sure|ensure|keep|still|check that)\b[^\n]*\b(?:pass|green)/i.test(wishes) && !/\bfail/i.test(wishes)
  );
}

function isNamedIn(text: string, test: TestResult): boolean {
  const { file, isFile } = test;
  const title = functionTitleOf(test);
  const lower = text.toLowerCase();
  const name = title.toLowerCase();
  const isDistinct = /[\s_]/.test(name) || /[a-z][A-Z]/.test(title);
  const isQuoted = ['"', "'", '`'].some((quote) => lower.includes(quote + name + quote));
  const fileName = path.posix.basename(file ?? (isFile ? title : '')).toLowerCase();
  return isQuoted || (isDistinct && lower.includes(name)) || (fileName.includes('.') && lower.includes(fileName));
}

function wordsIn(text: string): string[] {
  return text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter((word) => word.length >= MIN_WORD && !COMMON_WORDS.test(word));
}

/** Without the lines that name places, which any edit moves. */
function messageOf({ detail = '' }: TestResult): string {
  return detail.replace(/^.*(?:\.\w+:\d+|, line \d+|\d+ \||0x[\da-f]+).*\n?/gm, '');
}
