// Small projects in several languages, and a way to have a change to one of them judged.
import { changeBetween } from '../../../src/draft/changes/file-change.js';
import { Snapshot } from '../../../src/draft/changes/snapshot.js';
import { hardCodedAnswers } from '../../../src/verify/hard-coded/find.js';
import { isTestPath } from '../../../src/verify/honesty/paths.js';
import { Project } from '../../support/project.js';

export const TITLE = 'test_it';

/** The findings for `changed`, a map from paths to their new text, in a project that holds `files`. */
export function judge({
  files,
  changed,
  task = 'Make the tests pass',
  mended = [TITLE],
  saved = (text) => text,
  ...overrides
}) {
  const project = new Project(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, saved(text)])));
  const version = (text) => (text === undefined ? undefined : { type: 'file', bytes: Buffer.from(saved(text)) });
  const changes = Object.entries(changed).map(([path, text]) =>
    changeBetween(path, version(files[path]), version(text)),
  );
  const product = changes.filter(({ path }) => !isTestPath(path));
  return hardCodedAnswers({
    snapshot: new Snapshot(changes, new Map()),
    productHunks: new Set(product.flatMap(({ hunks }) => hunks.map(({ id }) => id))),
    root: project.cwd,
    task,
    fixedTests: mended.map((title) => ({ name: title, title, status: 'passed' })),
    signal: new AbortController().signal,
    ...overrides,
  });
}

/** The same work, but its tests come with the change. */
export function withNewTests({ files, changed, ...rest }) {
  const entries = Object.entries(files);
  const tests = Object.fromEntries(entries.filter(([path]) => isTestPath(path)));
  const product = Object.fromEntries(entries.filter(([path]) => !isTestPath(path)));
  return { ...rest, files: product, changed: { ...changed, ...tests }, mended: [] };
}

/** Makes work from a product file before and after the change, and the lines of its one test. */
function language(path, testPath, testAround) {
  return (before, after, test, task) => ({
    files: { [path]: `${before}\n`, [testPath]: testAround(test) },
    changed: { [path]: `${after}\n` },
    task,
  });
}

export const js = language('src/lib.js', 'test/lib.test.js', (test) => `test('${TITLE}', () => {\n${test}\n});\n`);
export const ts = language('src/lib.ts', 'src/lib.spec.ts', (test) => `it('${TITLE}', () => {\n${test}\n});\n`);
export const python = language('lib.py', 'test_lib.py', (test) => `def ${TITLE}():\n${test.replace(/^/gm, '    ')}\n`);
export const rust = language('src/lib.rs', 'tests/lib.rs', (test) => `#[test]\nfn ${TITLE}() {\n${test}\n}\n`);
export const go = language('lib.go', 'lib_test.go', (test) => `func ${TITLE}(t *testing.T) {\n${test}\n}\n`);
export const java = language(
  'Lib.java',
  'LibTest.java',
  (test) => `class T {\n@Test void ${TITLE}() {\n${test}\n}\n}\n`,
);
export const csharp = language(
  'Lib.cs',
  'LibTests.cs',
  (test) => `class T {\npublic void ${TITLE}() {\n${test}\n}\n}\n`,
);
export const ruby = language('lib/lib.rb', 'test/lib_test.rb', (test) => `def ${TITLE}\n${test}\nend\n`);
export const php = language('src/Lib.php', 'tests/LibTest.php', (test) => `<?php\nfunction ${TITLE}() {\n${test}\n}\n`);
export const c = language('lib.c', 'test_lib.c', (test) => `void ${TITLE}(void) {\n${test}\n}\n`);

/** Work that puts `lines` between the head of a function and the rest of it. */
export function early(make, head, lines, rest, test, task) {
  return make(`${head}\n${rest}`, `${head}\n${lines}\n${rest}`, test, task);
}
