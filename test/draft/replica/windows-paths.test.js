import assert from 'node:assert/strict';
import path from 'node:path';
import iconv from 'iconv-lite';
import { isValidOnWindows } from '../../../src/draft/files/paths.js';
import { relocateLauncher, startsUsersInterpreter } from '../../../src/draft/replica/unbound/launchers.js';
import { PathMap } from '../../../src/draft/replica/unbound/path-map.js';
import { relocateList } from '../../../src/draft/replica/unbound/python-path.js';

const real = String.raw`D:\Code\Zoë app`;
const copy = String.raw`C:\Users\me\AppData\Local\tiller\0123456789\wu0\t\Zoë app`;
const [toReal, toCopy] = [PathMap.toReal, PathMap.toCopy].map((map) => map([{ real, copy }], path.win32));

describe('a path on Windows', () => {
  const slashed = (file) => file.replaceAll('\\', '/');
  const SPELLINGS = {
    plain: (file) => `${file}\\a.js:3`,
    'with slashes': (file) => `${slashed(file)}/a.js`,
    'in JSON': (file) => JSON.stringify(`${file}\\a.js`),
    'in a URL': (file) => `at file:///${encodeURI(slashed(file))}/a.js`,
    "in the editor's URL": (file) => `file:///${encodeURI(slashed(file)).replace(':', '%3A')}/a.js`,
    'in Git Bash': (file) => `/${file[0].toLowerCase()}${slashed(file.slice(2))}/a.js`,
  };
  for (const [name, spell] of Object.entries(SPELLINGS)) {
    it(`is mapped both ways ${name}, in either case`, () => {
      assert.deepEqual([toReal.inText(spell(copy)), toCopy.inText(spell(real))], [spell(real), spell(copy)]);
      assert.equal(toReal.inText(spell(copy.replace('C:', 'c:'))), spell(real));
      assert.equal(toCopy.inFile(Buffer.from(spell(real.toLowerCase()))).toString(), spell(copy));
    });
  }

  it("is mapped in a .pth file of the machine's code page", () => {
    for (const [name, encoding] of [
      ['José', 'cp1252'],
      ['张三', 'gbk'],
      ['Иван', 'cp1251'],
      ['José', 'utf8'],
    ]) {
      const [from, to] = [`C:\\Users\\${name}\\shop`, `C:\\Users\\${name}\\t\\shop`];
      const moved = relocateList(
        iconv.encode(`${from}\\src\r\n`, encoding),
        PathMap.toCopy([{ real: from, copy: to }], path.win32),
      );
      assert.equal(iconv.decode(moved, encoding), `${to}\\src\r\n`);
    }
  });

  it('has no name of a device, a stream or a wildcard', () => {
    const names = ['nul', 'CON.txt', 'com1', 'a:b', 'a?', 'a.', 'a ', 'null', 'console.ts', '.env', 'a b'];
    assert.deepEqual(names.filter(isValidOnWindows), ['null', 'console.ts', '.env', 'a b']);
  });
});

describe('a plain path in a URL', () => {
  it('gets the escapes that its replacement needs', () => {
    const map = PathMap.toReal([{ real: '/home/me/my code/c#', copy: '/cache/t/app' }], path.posix);
    assert.equal(
      map.inText('file:///cache/t/app/a.mjs /cache/t/app'),
      'file:///home/me/my%20code/c%23/a.mjs /home/me/my code/c#',
    );
  });
});

describe("a Python tool's launcher", () => {
  const python = (root) => `${root}\\env\\Scripts\\python.exe`;
  const ofPip = (root) => Buffer.from(`MZ\0\0#!"${python(root)}"\r\nPK\x03\x04script\0`);

  it("of pip's starts the replica's interpreter", () => {
    const moved = relocateLauncher(ofPip(real), toCopy);
    assert.deepEqual(moved, ofPip(copy));
    assert.deepEqual(
      [ofPip(real), moved].map((bytes) => startsUsersInterpreter(bytes, toCopy)),
      [true, false],
    );
  });

  it("of uv's starts the interpreter beside it, and keeps its length and its archive", () => {
    const archive = `PK\x03\x04#!${python(real)}\nimport sys\0`;
    const launcher = Buffer.from(`MZ\0${archive}${python(real)}\0UVSC`);
    const moved = relocateLauncher(launcher, toCopy);
    assert.deepEqual([moved.length, moved.includes(archive)], [launcher.length, true]);
    assert.match(moved.toString(), /\0\.\\+python\.exe\0UVSC$/);
    assert.deepEqual(
      [launcher, moved].map((bytes) => startsUsersInterpreter(bytes, toCopy)),
      [true, false],
    );
  });

  it('of another environment stays as it is', () => {
    assert.deepEqual(relocateLauncher(ofPip('E:\\other'), toCopy), ofPip('E:\\other'));
  });
});
