import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { applyChunks } from '../../src/tools/patch/apply-chunks.js';
import { parsePatch } from '../../src/tools/patch/parse-patch.js';
import { findPatchCommand } from '../../src/tools/patch/patch-command.js';
import { Project } from '../support/project.js';
import { call, shell } from '../support/script.js';
import { afterRun } from '../support/session.js';
import { needsPosix } from '../support/systems.js';

const wrapped = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const patch = (...lines) => call('apply_patch', { input: wrapped(...lines) });
const patched = (text, ...lines) => applyChunks(text, parsePatch(wrapped('*** Update File: a', ...lines))[0].chunks);
const RENEW = wrapped('*** Update File: a.txt', '@@', '-old', '+new');

describe("a patch's chunks", () => {
  const twins = 'class A:\n  def f():\n    x\nclass B:\n  def f():\n    x\n';
  for (const [what, text, lines, expected] of [
    [
      'are placed by the lines after @@',
      twins,
      ['@@ class B:', '@@ def f', '-    x', '+    y'],
      twins.replace(/x\n$/, 'y\n'),
    ],
    ['may repeat the line after @@', 'a\nb\n', ['@@ a', ' a', '-b', '+c'], 'a\nc\n'],
    ['may share a line after @@', 'f\n1\n2\n3\n', ['@@ f', '-1', '+a', '@@ f', '-3', '+c'], 'f\na\n2\nc\n'],
    ['may have the numbers of a diff', 'a\nb\n', ['@@ -2,1 +2,1 @@', '-b', '+c'], 'a\nc\n'],
    ['can be tied to the end', 'x\ny\nx\n', ['-x', '+z', '*** End of File'], 'x\ny\nz\n'],
    ['add to the end without context', 'a\n', ['@@', '+b'], 'a\nb\n'],
    ['add below the line after @@', 'a\nc\n', ['@@ a', '+b'], 'a\nb\nc\n'],
    ['keep the spaces at the end of context', 'a  \nb\n', [' a', '-b', '+c'], 'a  \nc\n'],
    ["take the file's tabs", 'if\n\ta\n\tb\n', [' if', '     a', '-    b', '+    c'], 'if\n\ta\n\tc\n'],
    ['leave a last line without its line end', 'a\nb', ['-a', '+c'], 'c\nb'],
    ['keep new lines that already fit', 'f\n  a\n', [' f', '-a', '+  b', '+    c'], 'f\n  b\n    c\n'],
    ['indent new lines that lack it as the old did', 'f\n  a\n', ['-a', '+b', '+  c'], 'f\n  b\n    c\n'],
    ['match typographic marks', 'it’s — so\na\n', [" it's - so", '-a', '+b'], 'it’s — so\nb\n'],
    ['may change equal lines in turn', 'f\nx\nx\n', ['@@ f', '-x', '+1', '@@ f', '-x', '+2'], 'f\n1\n2\n'],
    ['may be set apart by an empty line', 'a\nb\nc\n', ['-a', '+1', '', '@@', '-c', '+3'], '1\nb\n3\n'],
  ]) {
    it(what, () => assert.equal(patched(text, ...lines), expected));
  }

  it('turn any text into any other, when they come from a diff', () => {
    const texts = fc.uniqueArray(fc.stringMatching(/^[ +@*-]{0,3}[a-h]$/), {
      minLength: 1,
      maxLength: 25,
      selector: (line) => line.trim(),
    });
    const property = fc.property(texts, texts, fc.integer({ min: 1, max: 3 }), (from, to, context) => {
      const [before, after] = [from, to].map((lines) => `${lines.join('\n')}\n`);
      fc.pre(before !== after);
      const { hunks } = structuredPatch('a', 'a', before, after, '', '', { context });
      assert.equal(patched(before, ...hunks.flatMap(({ lines }) => ['@@', ...lines])), after);
    });
    fc.assert(property, { seed: 16, numRuns: 300 });
  });

  it('are refused if they are out of order, and never land in the next function', () => {
    for (const second of [['-x', '+y'], ['+y']])
      assert.throws(() => patched('f\nx\nb\ng\nx\n', '@@ f', '-b', '+B', '@@ f', ...second), /order of the file/);
  });

  it('are refused if the patch was cut off', () => {
    assert.throws(() => parsePatch('*** Begin Patch\n*** Add File: a\n+half'), /must start with .* and end with/);
  });
});

describe('apply_patch', () => {
  it('changes, adds, moves and deletes files, and keeps their other bytes', async () => {
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
    const project = new Project({
      'a.txt': 'é\r\nold\nend\r\n',
      'b.txt': utf16('one\r\ntwo\r\n'),
      'c.bin': Buffer.from([0, 1]),
    });
    needsPosix();
    fs.chmodSync(path.join(project.cwd, 'b.txt'), 0o755);
    const { changes } = await afterRun({
      project,
      script: [
        patch(
          ...['*** Update File: a.txt', ' é', '-old', '+new', '*** Update File: a.txt', '-end', '+fin'],
          ...['*** Update File: b.txt', '*** Move to: sub/b.txt', '-two', '+2'],
          ...['*** Delete File: c.bin', '*** Add File: d.txt', '+d'],
        ),
      ],
    });
    await changes.accept();
    const moved = path.join(project.cwd, 'sub/b.txt');
    assert.deepEqual([project.read('a.txt'), project.read('d.txt')], ['é\r\nnew\nfin\r\n', 'd\n']);
    assert.deepEqual([fs.readFileSync(moved), fs.statSync(moved).mode & 0o100], [utf16('one\r\n2\r\n'), 0o100]);
    assert.deepEqual(
      ['b.txt', 'c.bin'].filter((file) => fs.existsSync(path.join(project.cwd, file))),
      [],
    );
  });

  const MOVE = ['*** Update File: a', '*** Move to: b'];
  for (const [what, lines, expected] of [
    ['leave a new file in its place', [...MOVE, '*** Add File: a', '+shim'], { a: 'shim\r\n', b: 'A\r\n', c: 'C\n' }],
    ['delete it as well', [...MOVE, '*** Delete File: a'], { b: 'A\r\n', c: 'C\n' }],
    ['change it at its new path', [...MOVE, '*** Update File: b', '-A', '+B'], { b: 'B\r\n', c: 'C\n' }],
    ['move it on', [...MOVE, '*** Update File: b', '*** Move to: d'], { c: 'C\n', d: 'A\r\n' }],
    ['put another in its place', [...MOVE, '*** Update File: c', '*** Move to: a'], { a: 'C\n', b: 'A\r\n' }],
    ['not change it at its old path', [...MOVE, '*** Update File: a', '-A', '+B'], { a: 'A\r\n', c: 'C\n' }],
  ]) {
    it(`can move a file and ${what}`, async () => {
      const project = new Project({ a: 'A\r\n', c: 'C\n' });
      await (await afterRun({ project, script: [patch(...lines)] })).changes.accept();
      const left = [...'abcd'].filter((file) => fs.existsSync(path.join(project.cwd, file)));
      assert.deepEqual(Object.fromEntries(left.map((file) => [file, project.read(file)])), expected);
    });
  }

  it('changes no file if any part cannot be done', async () => {
    const project = new Project({ 'a.txt': 'old\n', 'b.txt': 'b\n', '.env': 'KEY=1\n' });
    project.write('link', { link: 'b.txt' });
    const cases = [
      [['*** Update File: b.txt', '-nine', '+9'], /not found:\nnine/],
      [['*** Update File: none.txt', '+x'], /no such file/],
      [['*** Update File: b.txt', '*** Move to: a.txt'], /already a file a\.txt/],
      [['*** Delete File: link'], /is a link/],
      [['*** Delete File: .env'], /may hold secrets/],
      [['*** Add File: ../out.txt', '+x'], /outside the workspace/],
      [['*** Add File: x', '+x', '*** Add File: x/y', '+y'], /also changes x/],
    ];
    const script = [
      { calls: cases.flatMap(([lines]) => patch('*** Update File: a.txt', '-old', '+new', ...lines).calls) },
    ];
    const { model, pending } = await afterRun({ project, script });
    for (const [index, [, reason]] of cases.entries()) assert.match(model.results()[index], reason);
    assert.deepEqual(await pending(), []);
  });

  it('reaches hooks as edits and writes, so that it cannot get past them', async () => {
    const seen = [];
    const before = ({ tool, input }) => void seen.push([tool.name, input]);
    const script = [
      shell(`apply_patch <<'EOF'\n${wrapped('*** Update File: a.txt', '-old', '+new', '*** Delete File: b.txt')}\nEOF`),
    ];
    await afterRun({ files: { 'a.txt': 'old\n', 'b.txt': '' }, hooks: [{ before }], script });
    assert.deepEqual(seen, [
      ['edit', { path: 'a.txt', old_string: 'old', new_string: 'new' }],
      ['write', { path: 'b.txt', content: '' }],
    ]);
  });
});

describe('apply_patch in a command line', () => {
  for (const [line, expected] of [
    [`apply_patch "${RENEW}"`, ['', '', '']],
    [`cat <<'EOF' | apply_patch\n${RENEW}\nEOF`, ['', '', '']],
    [`cd web && apply_patch <<'EOF' && npm test\n${RENEW}\nEOF\nls`, ['', 'web', 'npm test\n\nls']],
    [`set -euo pipefail\napply_patch <<'EOF'\n${RENEW}\nEOF\nls`, ['', '', 'set -euo pipefail\nls']],
    [`mkdir -p x; cd x\napply_patch <<EOF\n${RENEW}\nEOF`, ['mkdir -p x; cd x', 'x', '']],
  ]) {
    it(`is found in: ${line.split('***')[0].trim()}`, () => {
      const { before, workdir, after, patch: text } = findPatchCommand(line);
      assert.deepEqual([before, workdir, after, text.trim()], [...expected, RENEW]);
    });
  }

  it('is refused where the parts of the line would mean something else apart', () => {
    for (const start of ['D=x; ', 'export D=x; ', 'cd "$D" && ', 'false || '])
      assert.throws(() => findPatchCommand(`${start}apply_patch <<'EOF'\n${RENEW}\nEOF`), /a call of its own/);
    assert.equal(findPatchCommand('grep -r apply_patch .'), undefined);
  });

  it('runs between the commands around it, which stop at a failure', async () => {
    const line = `echo first && cd web && apply_patch <<'EOF'\n${RENEW}\nEOF\ncat a.txt`;
    const { model, session } = await afterRun({ files: { 'web/a.txt': 'old\n' }, script: [shell(line), shell(line)] });
    assert.match(model.results()[0], /^first\n[^]*Changed web\/a\.txt[^]*\nnew\n/);
    assert.match(model.results()[1], /not found[^]*The rest of the command line was not run/);
    const rows = session.state.transcript.pages.flat().filter(({ kind }) => kind === 'tool');
    assert.deepEqual(
      rows.map(({ name, state }) => `${name} ${state}`),
      ['shell ok', 'apply_patch ok', 'shell ok', 'shell ok', 'apply_patch error'],
    );
  });
});
