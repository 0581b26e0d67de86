// Playwright's test runner, with its list, line or dot reporter.
import { allMatches, countsIn, sections, type Reader } from './reader.js';
import { testInFile, unloadedFile, type TestResult, type TestStatus } from '../test-result.js';

/** A test's project, its file and line, its groups and its title. */
const ID = String.raw`(?:\[.+?\] › )?\S.*?:\d+:\d+ › .+?`;
const LISTED = new RegExp(
  String.raw`^ {2}(✓|ok|-) +\d+ (${ID})(?: \(retry #\d+\))?(?: \([\d.]+(?:ms|s|m|h)\))?$`,
  'gm',
);
const FAILURE_HEADING = new RegExp(String.raw`^ {2}\d+\) (${ID})(?: ─*)? *$`, 'gm');
const RECAPPED = new RegExp(String.raw`^ {4}(${ID})(?: ─*)? *$`, 'gm');
const SUMMARY = /^ {2}(\d+ (?:failed|interrupted|flaky|skipped|did not run|passed))(?: \([\d.]+\w+\))?$/gm;
/** A test file that does not load. Playwright then runs nothing, and prints no summary. */
const UNLOADED = /^(\w*Error: .*\n+ {3}at (\S+\.[cm]?[jt]sx?):\d+\n(?:.*\n){0,20}?.*\|.*\n(?:[ >].*\n)*)/gm;

export const readPlaywright: Reader = (text) => {
  const unloaded = allMatches(text, UNLOADED).map(([detail, file = '']) => unloadedFile(file, detail));
  if (!/^Running \d+ tests? using \d+ workers?/m.test(text))
    return unloaded.length > 0 ? { tests: unloaded } : undefined;

  const reported = sections(text, FAILURE_HEADING, /^ {2}\d+ [a-z]|^ {4}Retry #\d|^\[\d+\/\d+\]/m);
  // The heading of a failure goes on with the step in which it happened.
  const detailOf = (id: string): string | undefined =>
    (reported.find(([, known]) => known === id) ?? reported.find(([, known]) => known?.startsWith(`${id} › `)))?.[0];
  // The list also marks a retried test and an expected failure as failed, so only the summary's failures count.
  const failed = sections(text, /^ {2}\d+ failed$/gm, /^ {0,2}\S/m)
    .flatMap(([recap]) => allMatches(recap, RECAPPED))
    .map(([id = '']) => testOf(id, 'failed', detailOf(id)));
  const listed = allMatches(text, LISTED).map(([mark, id = '']) => testOf(id, mark === '-' ? 'skipped' : 'passed'));
  const words = { passed: 'passed|flaky', failed: 'failed', skipped: 'skipped|did not run|interrupted' };
  return { tests: [...listed, ...failed, ...unloaded], counts: countsIn(allMatches(text, SUMMARY), words) };
};

/** The name leaves out the test's line number, which any edit above the test changes. */
function testOf(id: string, status: TestStatus, detail?: string): TestResult {
  const [, project, file = '', path = ''] = /^(?:(\[.+?\]) › )?(.+?):\d+:\d+ › (.*)$/.exec(id) ?? [];
  return testInFile(file, [project ?? [], path.split(' › ')].flat(), status, detail);
}
