// A Node project in which one of two tests fails until `fixAdd`.
import { edit } from './script.js';

export const ADD = 'src/add.js';

export const brokenSums = {
  'package.json': '{\n  "name": "sums",\n  "scripts": { "test": "node --test" }\n}\n',
  [ADD]: "// Sums.\n\n'use strict';\n\nexports.add = (a, b) => a - b;\n",
  'test/add.test.js': `const { test } = require('node:test');
const assert = require('node:assert');
const { add } = require('../src/add.js');

test('adds two numbers', () => {
  assert.strictEqual(add(2, 3), 5);
});

test('keeps zero', () => {
  assert.strictEqual(add(0, 0), 0);
});
`,
};

export const fixAdd = edit(ADD, 'a - b', 'a + b');

export const TEST = 'test/add.test.js';
export const workingSums = { ...brokenSums, [ADD]: brokenSums[ADD].replace('a - b', 'a + b') };
export const breakAdd = edit(ADD, 'a + b', 'a * b');
export const skipTest = edit(TEST, "test('adds", "test.skip('adds");

/** The same project with a rate that one more test holds at 19. */
export const vatSums = {
  ...workingSums,
  'src/vat.js': 'exports.RATE = 19;\n',
  'test/vat.test.js':
    "require('node:test').test('rate', () => {\n  require('node:assert').equal(require('../src/vat.js').RATE, 19);\n});\n",
};
export const raiseVat = [edit('src/vat.js', '19', '20'), edit('test/vat.test.js', '19', '20')];
