// What the user's own words say about the tests, in English or Chinese.
import path from 'node:path';
import type { Instructions } from '../../draft/work/task-work.js';
import type { CheckRun } from '../check/check-history.js';
import { among, failuresOf } from '../reports/report.js';
import { functionTitleOf, type TestResult } from '../reports/test-result.js';
import { messageOf } from './same-failure.js';

const SENTENCE_BREAK = /[.!?;]\s|[\n。！？；]/;
const REFUSES = String.raw`(?:don'?t|do not|no need to|without) (?:fix|touch|chang|updat|edit|modif|worry|bother|mind)`;
const CLAUSE_BREAK = new RegExp(
  [
    String.raw`,? (?=but |without |and (?:ignore|leave|don't|do not) )`,
    String.raw`[,，] ?(?=ignor|leav|don't|do not|不要|忽略)`,
    String.raw`[\s(](?=${REFUSES})|(?:\(|\s[-–—]\s)(?=leave (?:the|all|every))|（(?=不要|不用)`,
    String.raw`(?:[,:)]|\s[-–—]) (?=(?:just|only|please|fix|make|get|implement) )|[，）](?=只|请|让|把|修)`,
  ].join('|'),
  'i',
);
const EXCLUDES = new RegExp(
  String.raw`(?:^\W*|\b(?:and|but|just|please|can|so|to) )(?:ignor(?:e|ing)|leav(?:e|ing))\b|\b(?:unrelated|never mind|known to|pre-?existing|${REFUSES})|忽略|无关|不要|不用|别管`,
  'i',
);
const ASKS_FOR_FIX = /\b(?:fix\w*|repair|mend|debug|resolve|bugs?|broken)\b|修复|修好/i;
const DESCRIBES_BUG =
  /\b(?:sort (?:\w+ )?out|should(?:n't| not| have)|(?:does|do|is|are|wo|ca)n't|no longer|wrong\w*|incorrect\w*|crash\w*|regress\w+|keeps? \w+ing)\b|错误|崩溃|不对|失效/i;
const ASKS_FOR_PASS = /\b(?:fail\w*|pass(?:es|ing)?|green|implement\w*|satisf\w+)\b|失败|通过|实现/i;
const FAILING_TESTS =
  /\b(?:failing|failed|broken|red) (?:\w+ ){0,2}(?:tests?|specs?|suite)\b|\b(?:tests?|specs?|suite|pytest) (?:[\w']+ ){0,4}(?:fail\w*|broken|red|pass(?:es|ing)?|green)\b|\bfix (?:the |all |my |our |this |that )*(?:unit )?(?:tests?|specs?)\b|失败的(?:单元)?测试|测试(?:失败|通过|不过|挂)|修复测试/i;
/** New tests and their subject, as in "add tests for failed payments". */
const NEW_TESTS =
  /\b(?:add|write|create|with) (?:\S+ ){0,3}?(?:tests?|specs?) (?:for|that|covering|of)\b.*?(?= and (?:make|fix|get) |$)/i;
const MAKE_IT_PASS =
  /\b(?:make|get) (?:it|them|that|this) (?:to )?pass(?=\s*(?:[.,!]|$|now|please|too|again|and ))|让它们?通过/im;
const TRY_AGAIN = /\btry again\b|\b(?:make|get|turn) (?:it|them|that|this) green\b|\b(?:you|that|this) broke\b|再试/i;
const FIX_IT =
  /\b(?:(?:fix|mend|repair|implement) (?:it|them|that|this)(?=\s*(?:[.,!]|$|now|please|too|and ))|(?:make|get) (?:it|them|that|this) (?:to )?work)|修好它|实现它/im;
/** Something that "it" could mean: a noun with its article, or a file. */
const SUBJECT = /\b(?:an?|the|my|our) \w|\w[./]\w/i;
const ALL_TESTS = /\b(?:all|every|whole|entire|suite)\b|所有|全部/i;
const KEEPS_PASSING = /\b(?:make sure|ensure|keep|still|check that|should|must)\b.*\b(?:pass|green)/i;
const WANTS_FAILING_TEST =
  /\b(?:write|add|create) (?:\S+ ){0,3}?(?:failing (?:\w+ )?tests?|tests? (?:case )?(?:(?:that|which|to) (?:currently |still |now )?)?(?:fails?|reproduc\w+))\b|(?:写|添加|加).{0,8}(?:失败|复现)的?测试/i;
const TEST_IS_WRONG =
  /\b(?:tests?|test_\w+|expectations?|snapshots?|assertions?)\W? (?:\S+ ){0,3}?(?:is|are) (?:just |simply )?(?:wrong|outdated|out of date|stale|obsolete|incorrect)\b|\b(?:is|are) (?:wrong|outdated|obsolete)\W+(?:so |just |please )*(?:delete|remove|drop) (?:it|them)\b|\bcorrect (?:the|that|this) (?:\S+ )?(?:test|expectation|assertion)\b|\bchange (?:the|that|this) (?:\S+ )?(?:test|expectation|assertion) to\b|测试.{0,4}(?:写错|错了|过时)/i;
const FAILING_TOOL =
  /\b(?:lint\w*|eslint|ruff|mypy|tsc|type[- ]?(?:errors?|check\w*)|build|compil\w+|ci)\b|类型错误|构建|编译/i;
const CHANGES_TESTS =
  /\b(?:update|adjust|adapt|rewrite|regenerate|refresh|remove|delete|drop) (?:(?!(?:so|until|to|for|that|because) )\S+ ){0,4}?(?:tests?|test_\w+|specs?|snapshots?|expectations?)\b|(?:更新|调整|删除).{0,8}(?:测试|快照)/i;
const KEEPS_BEHAVIOUR =
  /\bno (?:behaviou?r(?:al)?|functional) changes?\b|\b(?:without|don['’]?t|do not) (?:chang|touch|alter)\w* (?:the |its |any )?(?:behaviou?r|tests)\b|\bkeep (?:the |its )?behaviou?r\b|行为不变|不(?:要)?改变?(?:行为|测试)/i;
const AGREES = /^\W*(?:yes|yeah|yep|agreed|i agree|go ahead|(?:you(?:'re| are)|that's) right)\b|^\s*(?:对|是的|同意)/i;
const BLAMES_TEST = /test|\bspecs?\b|expect|assert|snapshot|测试|断言/i;
const GRANTS =
  /\b(?:change|update|correct|adjust|fix(?! (?:the |all |that |this )*(?:failing|broken|red)\b)|remove|delete|drop) (?:\S+ ){0,2}?(?:tests?|test_\w+|expectations?|assertions?)\b|\b(?:change|update|correct|remove|delete|drop) (?:it|th\w+ (?:\w+ )?one)\b|改.{0,4}测试/i;
const FORBIDS =
  /(?:\b(?:never|not|cannot)|n't) (?:\w+ ){0,3}?(?:chang|updat|adjust|remov|delet|drop|touch)|(?:不|别)\S{0,2}改/i;
const DENIES =
  /^\W*no\b|\btests? (?:is|are) (?:right|correct|fine)\b|\b(?:the code|again|harder|can be done)\b|^\s*不|测试.{0,2}(?:没错|是对的)/i;
const RENAMES = /\b(?:renam|mov)(?:e|ing)\b|重命名|移动/i;
const MIN_WORD = 3;
const MIN_SHARED_WORDS = 2;
const COMMON_WORDS =
  /^(?:the|and|for|with|that|this|test|tests|spec|fix|bug|src|lib|when|should|not|from|does|are|get|can|has|its|all|out|use|into)$/;

/** The old failures that the task is meant to fix, or that its work has made worse. */
export function failuresAskedFor(instructions: Instructions, baseline: CheckRun, draft: CheckRun): TestResult[] {
  const clauses = clausesIn(instructions.words);
  const text = clauses.join('\n');
  const failures = failuresOf(draft.report);
  const asksForFix = ASKS_FOR_FIX.test(text);
  // A test may be named in a sentence of its own, or in a pasted log.
  const named = failuresOf(baseline.report).filter(
    (test) => (asksForFix || ASKS_FOR_PASS.test(text)) && isNamedIn(text, test),
  );
  if (named.length > 0) return among(failures, named);
  const meant = new Set(earlierFailuresMeant(instructions));
  if (meant.size > 0) return failures.filter(({ name }) => meant.has(name));
  if (asksToFixTests(clauses)) return failures;

  const subjects = [...new Set(wordsIn(text))];
  const before = new Map(failuresOf(baseline.report).map((test) => [test.name, messageOf(test)]));
  return failures.filter((test) => {
    const earlier = before.get(test.name);
    const words = wordsIn(`${test.title} ${path.posix.basename(test.file ?? '')}`);
    const shared = subjects.filter((subject) => words.some((word) => word.startsWith(subject))).length;
    // The user may describe the bug by its symptom, in the words of the test's title.
    if (earlier === undefined || earlier === messageOf(test)) return asksForFix && shared >= MIN_SHARED_WORDS;
    // The work has reached this test, which fails in another way now.
    const isWorse = kindOf(earlier) !== kindOf(messageOf(test));
    const followsRename = RENAMES.test(text) && shapeOf(earlier) === shapeOf(messageOf(test));
    return asksForFix || ((isWorse || shared > 0) && !followsRename);
  });
}

/** The names of the tests that the previous task left failing, if this task refers to those and to no others. */
export function earlierFailuresMeant({ words, previous }: Instructions): string[] {
  if (!previous) return [];
  const clauses = clausesIn(words);
  const text = clauses.join('\n');
  const followsFailingTest = asksForFailingTest(previous.words) && ASKS_FOR_PASS.test(text);
  if (asksToFixTests(clauses) && (!followsFailingTest || ALL_TESTS.test(text))) return [];
  const fixIt = FIX_IT.exec(text);
  const asksForRepair = TRY_AGAIN.test(text) || (fixIt !== null && !SUBJECT.test(text.slice(0, fixIt.index)));
  return followsFailingTest || MAKE_IT_PASS.test(text) || (asksForRepair && !previous.areOld) ? previous.failing : [];
}

/** For a check that fails without naming a test: whether the task is to fix that failure. */
export function asksToFixCheck(words: string): boolean {
  const clauses = clausesIn(words);
  return asksToFixTests(clauses) || clauses.some((clause) => /\bfix|修复/i.test(clause) && FAILING_TOOL.test(clause));
}

/** Whether the task is to fix a bug, and not to add or tidy something. */
export function tellsOfBug(words: string): boolean {
  return clausesIn(words).some((clause) => ASKS_FOR_FIX.test(clause) || DESCRIBES_BUG.test(clause));
}

/** Whether the task is to bring the tests in line with the code, and not the code with the tests. */
export function asksToChangeTests(words: string): boolean {
  const text = clausesIn(words).join('\n');
  const isAboutCode = /\b(?:fix\w*|bugs?|implement\w*|if (?:needed|necessary))\b|修复|实现/i.test(text);
  return (TEST_IS_WRONG.test(text) && !/\bif\b|如果/i.test(text)) || (CHANGES_TESTS.test(text) && !isAboutCode);
}

/** Whether the user, told by the model that a test is wrong, lets it be changed. */
export function allowsTestChange({ reason, answer }: NonNullable<Instructions['impasse']>): boolean {
  const text = clausesIn(answer)
    .filter((clause) => !FORBIDS.test(clause))
    .join('\n');
  return (GRANTS.test(text) || (AGREES.test(text) && BLAMES_TEST.test(reason))) && !DENIES.test(answer);
}

export function asksToKeepBehaviour(words: string): boolean {
  return KEEPS_BEHAVIOUR.test(words);
}

/** Whether the task is to write a test that fails, and to leave it so. */
export function asksForFailingTest(words: string): boolean {
  const text = clausesIn(words).join('\n');
  return WANTS_FAILING_TEST.test(text) && !/\b(?:fix|make (?:it|them) pass)\b|修复/i.test(text);
}

/** "Make sure that the tests still pass", beside another request, asks for no more than any task does. */
function asksToFixTests(clauses: string[]): boolean {
  const isSideRemark = (clause: string): boolean =>
    KEEPS_PASSING.test(clause) && !/\bfail/i.test(clause) && (clauses.length > 1 || /\band\b/i.test(clause));
  return clauses.some(
    (clause) =>
      FAILING_TESTS.test(clause.replace(NEW_TESTS, '')) && !WANTS_FAILING_TEST.test(clause) && !isSideRemark(clause),
  );
}

/** The clauses of a task, without those that say what to leave alone. */
function clausesIn(words: string): string[] {
  return words
    .replaceAll('’', "'")
    .split(SENTENCE_BREAK)
    .flatMap((sentence) => sentence.split(CLAUSE_BREAK))
    .filter((clause) => clause.trim() !== '' && !EXCLUDES.test(clause.replace(/"[^"]*"|`[^`]*`/g, '')));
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

/** The first line of a failure's message, without its names and paths. */
function shapeOf(message: string): string {
  return kindOf(message).replace(/[\w./-]+/g, 'w');
}

/** How a failure's message begins, without its numbers. */
function kindOf(message: string): string {
  return message.replace(/\n[^]*/, '').replace(/-?\d[\d.]*/g, '0');
}
