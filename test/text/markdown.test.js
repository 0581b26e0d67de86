import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { code, escaped, literal, quoted } from '../../src/text/markdown.js';
import { containedReply } from '../../src/vscode/chat/export/reply-markdown.js';

const markdown = new MarkdownIt({ html: true });
const PIECES = [
  ...[
    '\n',
    '\n',
    '\n\n',
    '\r',
    '\r\n',
    ' ',
    '    ',
    '\t',
    'word',
    'é',
    '1. ',
    '2)',
    '- ',
    '+',
    '> ',
    '# ',
    '---',
    '===',
  ],
  ...['`', '``', '```', '~~~', '*', '**', '_', '\\', '|', ':-', '&amp;', '&#60;', '$$', '[', ']', '[a]: b', '![a](b)'],
  ...['<', '>', '<b>', '</details>', '<!--', '<script>', '<pre', '<?', '<http://a.test>'],
];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(''));
const forAllTexts = (check) =>
  fc.assert(fc.property(texts, check), { seed: 17, numRuns: 50 * Number(process.env.TILLER_RUNS ?? 20) });

const tokensOf = (source) => markdown.parse(source, {}).flatMap((token) => token.children ?? token);
const withoutSpace = (text) => text.replace(/\s/g, '');

function assertEndsInTime(source) {
  assert.match(markdown.render(`${source}\n\n## Next [a]`), /(^|\n)<h2>Next \[a\]<\/h2>\n$/);
}

describe('text in Markdown', () => {
  for (const [form, format, allowed] of [
    ['a quote', (text) => quoted(literal(text)), /^(blockquote|paragraph|text|hardbreak|fence)/],
    ['a heading', (text) => `# ${escaped(text)}`, /^(heading|text)/],
    ['a line of its own', escaped, /^(paragraph|text)/],
    ['code', (text) => `- ${code(text)}`, /^(bullet_list|list_item|paragraph|code_inline)/],
  ]) {
    it(`stays the same text as ${form}`, () => {
      forAllTexts((text) => {
        const tokens = tokensOf(format(text));
        for (const { type } of tokens) assert.match(type, allowed);
        assert.equal(withoutSpace(tokens.map(({ content }) => content).join('')), withoutSpace(text));
        assertEndsInTime(format(text));
      });
    });
  }

  it('keeps the lines of a message and the indentation of pasted code, and leaves plain words readable', () => {
    assert.equal(literal('Rename old_name & more.\nThen test.'), 'Rename old_name & more.  \nThen test.');
    assert.equal(literal('if a:\n  b()'), '```text\nif a:\n  b()\n```');
  });
});

describe("a model's reply in a document", () => {
  it('brings no HTML, image or definition, and swallows nothing after it', () => {
    forAllTexts((text) => {
      for (const { type } of tokensOf(containedReply(text))) assert.doesNotMatch(type, /^(html|image)/);
      assertEndsInTime(containedReply(text));
    });
  });

  for (const [what, reply, expected] of [
    ['keeps its Markdown and its code', '**Use** `<b>`:\n\n- one\n\n  ```html\n  <b>\n  ```', undefined],
    ['has its HTML as text', 'A List<T> </details> <!--', 'A List\\<T> \\</details> \\<!--'],
    ['has its images as links', '![a](http://a.test)', '\\![a](http://a.test)'],
    ["has its headings below the document's", '## You\n\nSo\n===', '#### You\n\n### So'],
    ['has an open block of code closed', '~~~~js\n```', '~~~~js\n```\n~~~~'],
  ]) {
    it(what, () => assert.equal(containedReply(reply), expected ?? reply));
  }
});
