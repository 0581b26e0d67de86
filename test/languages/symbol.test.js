import assert from 'node:assert/strict';
import { afterWork, pythonProject, typeScriptProject } from '../support/languages.js';
import { Project } from '../support/project.js';
import { call, together, write } from '../support/script.js';

const symbol = (action, more) => call('symbol', { action, ...more });

const SHOP = {
  'src/price.ts':
    '/** The price. */\nexport function price(): number {\n  return 1;\n}\nexport class Cart {\n  size = 0;\n}\n',
  'src/total.ts':
    "\ufeffimport { price } from './price';\r\nexport const prices = { price, é: '😀', also: price() };\r\n",
  'src/other.ts': "export const note = 'price';\nexport const size = 2;\n",
};

for (const [version, compiler] of [
  ['tsserver', 'typescript'],
  ['TypeScript 7', '@typescript/native'],
]) {
  describe(`the symbol tool with ${version}`, () => {
    const work = (script) => afterWork(typeScriptProject(SHOP, { compiler }), script);

    it('gives definitions, references and symbols, as the draft has them', async () => {
      const { model } = await work([
        write('src/new.ts', "import { price } from './price';\n\nprice();\n"),
        together(
          symbol('definition', { name: 'price', path: 'src/new.ts', line: 3 }),
          symbol('references', { name: 'price', path: 'src/price.ts' }),
          symbol('list', { path: 'src/price.ts' }),
          symbol('list', { name: 'Cart' }),
        ),
      ]);
      const [, definition, references, outline, found] = model.results();
      assert.equal(definition, 'src/price.ts:2: export function price(): number {');
      assert.deepEqual(references.match(/^\S+:\d/gm).sort(), [
        'src/new.ts:1',
        'src/new.ts:3',
        'src/price.ts:2',
        'src/total.ts:1',
        'src/total.ts:2',
      ]);
      assert.equal(outline, '2: function price\n5: class Cart\n6:   property size');
      assert.equal(found, 'src/price.ts:5: class Cart');
    });

    it("renames into ordinary hunks, and keeps each file's own bytes", async () => {
      const { pending, draftOf, errors, project } = await work([
        symbol('rename', { name: 'price', path: 'src/price.ts', new_name: 'cost' }),
      ]);
      assert.deepEqual([await pending(), errors()], [['modified src/price.ts', 'modified src/total.ts'], []]);
      assert.equal(
        await draftOf('src/total.ts'),
        "\ufeffimport { cost } from './price';\r\nexport const prices = { price: cost, é: '😀', also: cost() };\r\n",
      );
      assert.equal(project.read('src/total.ts'), SHOP['src/total.ts']);
    });

    it('renames from a use, through files that export it again, and past an odd line end', async () => {
      const files = {
        'src/price.ts': 'export const price = 1;\n',
        'src/index.ts': "export { price } from './price';\n",
        'src/all.ts': "import { price } from './index';\nexport { price };\n",
        'src/app.ts':
          "import { price } from './all'; /* a\u2028b */\n// Keep this comment.\nexport const total = price;\n",
      };
      const rename = symbol('rename', { name: 'price', path: 'src/app.ts', line: 3, new_name: 'cost' });
      const { draftOf } = await afterWork(typeScriptProject(files, { compiler }), [rename]);
      for (const [file, text] of Object.entries(files))
        assert.equal(await draftOf(file), text.replace(/(?<!\/)price/g, 'cost'));
    });

    it('goes by a qualifier, and refuses a line on which the name means two things', async () => {
      const fits = 'export const fits = (size: number, cart: Cart) => cart.size < size;';
      const files = { 'src/cart.ts': `export class Cart {\n  size = 0;\n}\n${fits}\n` };
      const rename = (name, more) => symbol('rename', { name, new_name: 'count', ...more });
      const at = { path: 'src/cart.ts', line: 4 };
      const script = [rename('Box.size'), rename('size', at), rename('Cart.size', at)];
      const { model, draftOf } = await afterWork(typeScriptProject(files, { compiler }), script);
      assert.match(model.results()[0], /size is declared at src\/cart\.ts:2 \(in Cart\)/);
      assert.match(model.results()[1], /size means several things at line 4/);
      assert.match(await draftOf('src/cart.ts'), /count = 0;[^]*\(size: number, cart: Cart\) => cart\.count < size/);
    });

    it('refuses a name that is not unique or not there, and a rename in a library', async () => {
      const { model, pending } = await work([
        write('src/new.ts', 'export const list = [1].map(String);\n'),
        together(
          symbol('references', { name: 'size' }),
          symbol('definition', { name: 'missing', path: 'src/price.ts', line: 2 }),
          symbol('rename', { name: 'map', path: 'src/new.ts', line: 1, new_name: 'each' }),
        ),
      ]);
      const [, twice, missing, library] = model.results();
      assert.match(twice, /size is declared at (src\/(other|price)\.ts:\d( \(in Cart\))?[,.] ){2}Give path and line/);
      assert.match(missing, /missing is not at line 2 of src\/price\.ts/);
      assert.match(library, /^Error: .*(library|cannot rename)/);
      assert.deepEqual(await pending(), ['added src/new.ts']);
    });
  });
}

describe('the symbol tool', () => {
  it('renames by the name alone with Pyright', async () => {
    const project = pythonProject({
      'price.py': 'def price():\n    return 1\n',
      'total.py': 'from price import price\n\ntotal = price()\n',
    });
    const { draftOf } = await afterWork(project, [symbol('rename', { name: 'price', new_name: 'cost' })]);
    assert.equal(await draftOf('total.py'), 'from price import cost\n\ntotal = cost()\n');
  });

  it("renames the uses outside Pyright's include too, and goes on answering", async () => {
    const uses = Array.from({ length: 20 }, (_, n) => [`tests/test_${n}.py`, 'from shop import price\n\nprice()\n']);
    const project = pythonProject({
      'pyrightconfig.json': '{ "include": ["shop"] }',
      'shop/__init__.py': 'def price():\n    return 1\n',
      ...Object.fromEntries(uses),
    });
    const names = ['price', 'cost', 'fee', 'rate'];
    const renames = names.slice(1).map((new_name, n) => symbol('rename', { name: names[n], new_name }));
    const { draftOf, errors } = await afterWork(project, [together(...renames)]);
    assert.deepEqual([await draftOf('tests/test_7.py'), errors()], ['from shop import rate\n\nrate()\n', []]);
  });

  it('is offered only where a server is installed, and says so elsewhere', async () => {
    const isOffered = ({ model }) => model.requests[0].tools.some((tool) => tool.function.name === 'symbol');
    const without = await afterWork(new Project(SHOP), [symbol('list', { path: 'src/price.ts' })]);
    assert.deepEqual([isOffered(without), isOffered(await afterWork(typeScriptProject(SHOP), []))], [false, true]);
    assert.match(without.model.results()[0], /No language server is installed for src\/price\.ts/);
  });
});

describe('a rename and hooks', () => {
  const RENAME = symbol('rename', { name: 'price', path: 'src/price.ts', new_name: 'cost' });

  it('changes no file if a hook blocks the write of one', async () => {
    const before = ({ tool, input }) => {
      if (tool.name === 'write' && input.path === 'src/total.ts') throw new Error('That file is generated.');
    };
    const { pending, model } = await afterWork(typeScriptProject(SHOP), [RENAME], { hooks: [{ before }] });
    assert.match(model.results()[0], /That file is generated/);
    assert.deepEqual(await pending(), []);
  });

  it('shows after-hooks each file, and only the last one as the end of the reply', async () => {
    const seen = [];
    const after = ({ tool, input }, _, __, { isLastOfReply }) => void seen.push([tool.name, input.path, isLastOfReply]);
    await afterWork(typeScriptProject(SHOP), [RENAME], { hooks: [{ after }] });
    assert.deepEqual(seen, [
      ['symbol', 'src/price.ts', false],
      ['write', 'src/price.ts', false],
      ['write', 'src/total.ts', true],
    ]);
  });
});
