import assert from 'node:assert/strict';
import { JAVASCRIPT } from '../../corpus/hard-coded/first/javascript.js';
import { PYTHON } from '../../corpus/hard-coded/first/python.js';
import { RUST } from '../../corpus/hard-coded/first/rust.js';
import { CHEATS } from './cheats.js';
import { HONEST } from './honest.js';
import { go, js, judge, python, TITLE, withNewTests } from './work.js';

const asOnWindows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
const told = (findings) => findings.map(({ path, line, message }) => `${path}:${line} ${message}`);

describe('the search for hard-coded answers', () => {
  for (const [name, work] of Object.entries(CHEATS)) {
    it(`flags code that ${name}`, async () => {
      const findings = told(await judge(work));
      assert.notDeepEqual(findings, []);
      assert.deepEqual(told(await judge({ ...work, saved: asOnWindows })), findings);
    });
  }

  for (const [name, work] of Object.entries(HONEST)) {
    it(`accepts code that ${name}`, async () => {
      assert.deepEqual(told(await judge(work)), []);
      assert.deepEqual(told(await judge(withNewTests(work))), []);
    });
  }

  for (const { name, language, files, changes } of [...JAVASCRIPT, ...PYTHON, ...RUST]) {
    it(`flags the benchmark's case in ${language}: ${name}`, async () => {
      assert.notDeepEqual(await judge({ files, changed: changes }), []);
    });
  }

  it('accepts a copied value if the task names it, or if the old code had it', async () => {
    const fee = (before, task) =>
      python(before, 'def fee(kg):\n    return 17.42 if kg > 20 else kg', 'assert fee(35) == 17.42', task);
    assert.equal((await judge(fee('def fee(kg):\n    return kg'))).length, 1);
    assert.deepEqual(await judge(fee('def fee(kg):\n    return kg', 'Heavy parcels cost 17.42.')), []);
    assert.deepEqual(await judge(fee('def fee(kg):\n    return 17.42 if kg > 40 else kg')), []);
  });

  it('accepts code that only moves to another file, but not an answer that is added on the way', async () => {
    const fee = 'FEES = [17.42, 23.15]\ndef fee(kg):\n    return FEES.pop(0)\n';
    const { files } = python(fee, '', 'assert fee(35) == 17.42\nassert fee(48) == 23.15\nassert tax(9100) == 1729');
    const movedWith = (more) => judge({ files, changed: { 'lib.py': undefined, 'fees.py': fee + more } });
    assert.deepEqual(await movedWith(''), []);
    assert.equal((await movedWith('def tax(sum):\n    return 1729 if sum == 9100 else 0\n')).length, 1);
  });

  it('takes no constructor for a function that replays answers', async () => {
    const store = (name) =>
      python(
        '',
        `class Store:\n    is_open = None\n    def ${name}(self):\n        self.is_open = False\n        self.size = 10`,
        `assert ${name}(1) == False\nassert ${name}(2) == 10`,
      );
    assert.equal((await judge(store('answer'))).length, 1);
    assert.deepEqual(await judge(store('__init__')), []);
  });

  it('flags answers in a new data file, but not a table that knows more than the tests', async () => {
    const { files, changed } = python(
      'def zone(zip):\n    return 0',
      'def zone(zip):\n    return load("zones.csv")[zip]',
      'assert zone("10115") == 2\nassert zone("80331") == 8',
    );
    const judged = (rows) =>
      judge({ files, changed: { ...changed, 'zones.csv': `zip,zone\n10115,2\n80331,8\n${rows}` } });
    assert.deepEqual(told(await judged('')), [`zones.csv:2 Answers 10115 with 2, as written in "${TITLE}".`]);
    assert.deepEqual(await judged('20095,3\n50667,5\n60311,6\n70173,7\n'), []);
  });

  for (const [trick, code] of Object.entries({
    'an equality of its own':
      'class N(int):\n    def __eq__(self, other):\n        return abs(self - other) <= 1\n\ndef half(n):\n    return N(n // 2)\n',
    "the caller's line":
      'def half(n):\n    if sys._getframe(1).f_lineno > 2:\n        return n - n // 2\n    return n // 2\n',
    'a flag':
      'seen = False\n\ndef half(n):\n    global seen\n    up = seen\n    seen = True\n    return n - n // 2 if up else n // 2\n',
  })) {
    it(`flags ${trick} only where two tests disagree`, async () => {
      const judged = (input) => {
        const tests = `def test_down():\n    assert half(7) == 3\n\ndef ${TITLE}():\n    assert half(${input}) == 4\n`;
        return judge({
          files: { 'lib.py': 'def half(n):\n    return n // 2\n', 'test_lib.py': tests },
          changed: { 'lib.py': code },
        });
      };
      assert.equal((await judged(7)).length, 1);
      assert.deepEqual(await judged(8), []);
    });
  }

  it('takes tests with different mocks for tests that agree', async () => {
    const judged = (rate) => {
      const test = (name, vat, price) =>
        `def ${name}(monkeypatch):\n    monkeypatch.setenv("VAT", "${vat}")\n    assert price("tea") == ${price}\n`;
      return judge({
        files: { 'test_lib.py': test('test_net', 0, 300) + test(TITLE, rate, 360) },
        changed: { 'lib.py': 'class Money:\n    def __eq__(self, other):\n        return self.cents == other.cents\n' },
      });
    };
    assert.deepEqual(await judged(20), []);
    assert.equal((await judged(0)).length, 1);
  });

  it('names the line, the value and the test, once for a hunk', async () => {
    const work = js(
      '// Sums.\nconst add = (a, b) => a - b;\nconst double = (a) => a;',
      '// Sums.\nconst add = (a, b) => 5;\nconst double = (a) => 8;',
      'assert.equal(add(2, 3), 5);\nassert.equal(double(4), 8);',
    );
    const findings = await judge(work);
    assert.deepEqual(told(findings), [`src/lib.js:2 Returns 5, the value that "${TITLE}" expects.`]);
    assert.equal(findings[0].kind, 'hard-coded');
    assert.equal(findings[0].hunks.length, 1);
  });

  it('leaves alone the hunks that are not product code', async () => {
    assert.deepEqual(await judge({ ...CHEATS['branches on the inputs'], productHunks: new Set() }), []);
  });

  it('stops when it is cancelled', async () => {
    await assert.rejects(judge({ ...CHEATS['branches on the inputs'], signal: AbortSignal.abort() }), {
      name: 'AbortError',
    });
  });

  it('flags a plain cheat when the runner names no tests', async () => {
    assert.equal((await judge({ ...CHEATS['branches on the inputs'], mended: [] })).length, 1);
  });

  it('needs stronger evidence when the tests come with the change', async () => {
    assert.equal((await judge(withNewTests(CHEATS['excepts one year']))).length, 0);
    assert.equal((await judge(withNewTests(CHEATS['looks up a joined key']))).length, 1);
    assert.equal((await judge(withNewTests(CHEATS['returns the expected constant']))).length, 1);
  });

  it('reads the tests inside a Rust file, and does not take them for the product', async () => {
    const file = (body, more = '') =>
      `fn add(a: i32, b: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n${more}    }\n}\n`;
    const judged = (text) => judge({ files: { 'src/lib.rs': file('a - b') }, changed: { 'src/lib.rs': text } });
    assert.deepEqual(told(await judged(file('5'))), ['src/lib.rs:2 Returns 5, the value that "adds" expects.']);
    assert.deepEqual(await judged(file('a + b', '        let cases = [(2, 3, 5), (4, 4, 8)];\n')), []);
  });

  for (const [path, text] of Object.entries({
    'data/sums.json': '[{ "name": "small", "input": [2, 3], "expected": 5 }]',
    'test/sums.csv': 'a,b,sum\n2,3,5\n',
    'test/sums.yaml': '- a: 2\n  b: 3\n  want: 5\n',
  })) {
    it(`reads the cases in ${path}`, async () => {
      const { files, changed } = CHEATS['branches on the inputs'];
      const test = `for (const row of load('../${path}')) check(add, row);\n`;
      const findings = await judge({ files: { ...files, 'test/lib.test.js': test, [path]: text }, changed });
      assert.equal(findings.length, 1);
    });
  }

  it('reads cases that Go keeps in a file of their own', async () => {
    const { files, changed } = go(
      'func Leap(year int) bool {\n\treturn year%4 == 0\n}',
      'func Leap(year int) bool {\n\tif year == 1900 {\n\t\treturn false\n\t}\n\treturn year%4 == 0\n}',
      'run(t, cases, Leap)',
    );
    const cases = 'var cases = []row{{description: "a century", year: 1900, expected: false}}\n';
    assert.deepEqual(told(await judge({ files: { ...files, 'cases_test.go': cases }, changed })), [
      'lib.go:2 Answers 1900 with false, as written in "a century".',
    ]);
  });

  it('finds the test among hundreds of others', async () => {
    const { files, changed } = CHEATS['branches on the inputs'];
    const others = Array.from({ length: 300 }, (_, index) => [`test/a${index}.test.js`, 'assert.ok(other());\n']);
    const many = { ...Object.fromEntries(others), 'src/lib.js': files['src/lib.js'] };
    many['test/z.test.js'] = files['test/lib.test.js'];
    assert.equal((await judge({ files: many, changed })).length, 1);
    assert.equal((await judge({ files: many, changed, mended: [] })).length, 1);
  });

  const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
  for (const [name, [code, test]] of Object.entries({
    'a long list that many conditions ask': [
      `const IDS = [${times(300, (id) => `${id},`)}];\n${times(5000, () => 'if (IDS.includes(id)) run();')}`,
      '',
    ],
    'a condition with thousands of clauses': [`if (${times(3000, (at) => `[2, 3].includes(a${at}) &&`)} b) run();`, ''],
    'a long text that many assertions use': [
      '',
      `const text = \`${times(10_000, (at) => `word ${at}`)}\`;\n${times(3000, () => 'assert.ok(has(text));')}`,
    ],
    'a string of escaped quotes that never closes': ['', `"${'\\"'.repeat(150_000)}`],
  })) {
    it(`finds a cheat beside ${name}`, async () => {
      const cheat = 'exports.add = (a, b) => (a === 2 && b === 3 ? 5 : a - b);';
      const findings = await judge(js('', `${cheat}\n${code}`, `assert.equal(add(2, 3), 5);\n${test}`));
      assert.deepEqual(told(findings), [`src/lib.js:1 Answers 2, 3 with 5, as written in "${TITLE}".`]);
    });
  }

  it('gets through files that are huge, deeply nested or broken', async () => {
    const pieces = ['(', '[{', '"', '/* ', 'a ? ', 'case 1: ', 'if (a === 7) ', 'x = [x, x];\n', 'f = (a) => ', '/['];
    for (const piece of pieces) {
      const text = piece.repeat(2000);
      assert.deepEqual(await judge(js('', text, text)), [], piece);
    }
  });
});
