import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { afterWork, pythonProject, TSCONFIG, typeScriptProject } from '../support/languages.js';
import { edit, eventually, say, shell, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';

const SHOP = {
  'src/price.ts': 'export const price = (): number => 1;\n',
  'src/total.ts': "import { price } from './price';\nexport const total: number = price();\n",
  'src/old.ts': "import { price } from './price';\nexport const old = neverDeclared + price.name;\n",
};
const BREAK = edit('src/price.ts', 'number => 1', "string => '1'");

for (const [version, compiler] of [
  ['tsserver', 'typescript'],
  ['TypeScript 7', '@typescript/native'],
]) {
  describe(`the errors from ${version}`, () => {
    const work = (files, script, options) => afterWork(typeScriptProject(files, { compiler }), script, options);

    it('are those that an edit causes, in other files too, and no old ones', async () => {
      const { told, errors, eventsOf } = await work(SHOP, [BREAK]);
      assert.match(told(), /src\/total\.ts:2:14: Type 'string' is not assignable to type 'number'/);
      assert.doesNotMatch(told(), /neverDeclared/);
      assert.deepEqual([errors(), eventsOf('warning')], [['src/total.ts:2'], []]);
    });

    it('include those of a file that a command deletes, and end when it is back', async () => {
      const { errors, session, changes } = await work(SHOP, [shell('rm src/price.ts')]);
      assert.deepEqual(errors().sort(), ['src/old.ts:1', 'src/total.ts:1']);
      await session.run('Go on.', { mode: 'quick' });
      await changes.reject();
      await eventually(() => assert.deepEqual(errors(), []));
    });

    it('leave out an old error whose file is moved', async () => {
      const { errors, told } = await work(SHOP, [shell('mv src/old.ts src/older.ts')]);
      assert.deepEqual(errors(), []);
      assert.doesNotMatch(told(), /neverDeclared/);
    });

    it('include those that a changed JSON file causes', async () => {
      const files = {
        'tsconfig.json': TSCONFIG.replace('"strict"', '"module": "preserve", "strict"'),
        'src/en.json': '{ "title": "Shop" }\n',
        'src/page.ts': "import en from './en.json';\nexport const title = en.title;\n",
      };
      assert.deepEqual((await work(files, [edit('src/en.json', 'title', 'heading')])).errors(), ['src/page.ts:2']);
    });

    it('end once a missing file is written', async () => {
      const script = [
        edit('src/total.ts', 'price();', "price() + tax;\nimport { tax } from './rates/tax';"),
        say('Done.'),
        write('src/rates/tax.ts', 'export const tax = 1;\n'),
      ];
      const { errors, told, session } = await work(SHOP, script);
      await session.run('Go on.', { mode: 'quick' });
      assert.match(told(), /Cannot find module '.\/rates\/tax'/);
      assert.deepEqual(errors(), []);
    });
  });
}

describe("the draft's errors", () => {
  const work = (files, script, options) => afterWork(typeScriptProject(files), script, options);

  it('reach a file through a re-export, and leave out an old error that has moved down', async () => {
    const files = {
      'src/money/price.ts': 'export const old = neverDeclared;\nexport const price = (): number => 1;\n',
      'src/money/index.ts': "export * from './price';\n",
      'src/app/total.ts': "import {\n  price,\n} from '../money';\nexport const total: number = price();\n",
    };
    const script = [
      write('src/money/price.ts', "// Prices.\n\nexport const old = neverDeclared;\nexport const price = () => '1';\n"),
    ];
    assert.deepEqual((await work(files, script)).errors(), ['src/app/total.ts:4']);
  });

  it('are the same in files with a byte order mark and CRLF, and where the replica has a path of its own', async () => {
    const saved = Object.entries(SHOP).map(([file, text]) => [file, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
    const { errors } = await work(Object.fromEntries(saved), [BREAK], { security: { isolation: 'off' } });
    assert.deepEqual(errors(), ['src/total.ts:2']);
  });

  it('are not told between the edits of one reply', async () => {
    const mend = edit('src/total.ts', ': number', ': string');
    const { told, eventsOf } = await work(SHOP, [together(BREAK, mend)]);
    assert.doesNotMatch(told(), /language server/);
    assert.deepEqual(eventsOf('code-errors'), []);
  });

  it('end when a server in the background has generated what was missing', async () => {
    const project = typeScriptProject({ '.gitignore': 'node_modules/\nroutes.ts\n' });
    const [start, done] = ['start', 'done'].map((name) => path.join(project.shared, name));
    const generate = `until [ -e ${start} ]; do sleep 0.1; done; echo 'export {};' > src/routes.ts; touch ${done}; sleep 600`;
    const { session, errors } = await afterWork(project, [
      write('src/page.ts', "export * from './routes';\n"),
      shell(generate, { background: true }),
    ]);
    assert.deepEqual(errors(), ['src/page.ts:1']);
    fs.writeFileSync(start, '');
    await eventually(() => fs.existsSync(done));
    await session.verify({ command: 'true' });
    assert.deepEqual(errors(), []);
  });

  it('are told once, and their end is told too', async () => {
    const mend = edit('src/total.ts', ': number', ': string');
    const { session, told, errors } = await work(SHOP, [BREAK, say('Done.'), say('Done.'), shell('true'), mend]);
    while (errors().length > 0) await session.run('Go on.', { mode: 'quick' });
    assert.equal(told().match(/not assignable/g).length, 1);
    assert.match(told(), /no new errors any more/);
  });

  it('stand in the verdict of a check that passes, and keep the work from being written unattended', async () => {
    const { session } = await work(SHOP, [BREAK]);
    const { outcome, findings } = await session.verify({ command: 'true' });
    assert.deepEqual(
      [outcome, findings.map(({ kind, path, line }) => [kind, path, line])],
      ['passed', [['new-error', 'src/total.ts', 2]]],
    );
    assert.match((await session.reasonsToHold()).join(), /src\/total\.ts:2: .*not assignable/);
  });

  it('follow the user, who rejects a hunk that another needs and then takes that back', async () => {
    const script = [together(BREAK, edit('src/total.ts', ': number', ': string'))];
    const { changes, hunksOf, errors } = await work(SHOP, script);
    assert.deepEqual(errors(), []);
    await changes.reject(await hunksOf('src/price.ts'));
    await eventually(() => assert.deepEqual(errors(), ['src/total.ts:2']));
    await changes.undo();
    await eventually(() => assert.deepEqual(errors(), []));
  });

  it('end when the user mends one in their own file, and are not charged with an error of theirs', async () => {
    const { project, session, errors } = await work(SHOP, [BREAK]);
    project.write('src/total.ts', "import { price } from './price';\nexport const total = price() + usersTypo;\n");
    session.dispatch({ type: 'file-changed', path: 'src/total.ts' });
    await eventually(() => assert.deepEqual(errors(), []));
  });

  it('are there again when the session is opened again, and the model is not told twice', async () => {
    const { project, session } = await work(SHOP, [BREAK]);
    await session.dispose();
    const again = await afterWork(project, [shell('true')], { runId: session.runId });
    assert.deepEqual(again.errors(), ['src/total.ts:2']);
    assert.equal(again.told().match(/not assignable/g).length, 1);
  });

  it("come from the package's own TypeScript in a monorepo", async () => {
    const files = Object.entries({ ...SHOP, 'tsconfig.json': TSCONFIG }).map(([file, text]) => [`web/${file}`, text]);
    const project = pythonProject(Object.fromEntries(files));
    project.linkPackage('../web/node_modules/typescript', 'typescript');
    const { errors } = await afterWork(project, [edit('web/src/price.ts', 'number => 1', "string => '1'")]);
    assert.deepEqual(errors(), ['web/src/total.ts:2']);
  });

  it('leave out an old error about a namesake of a deleted file', async () => {
    const files = {
      'src/config.ts': 'export const port = 1;\n',
      'src/legacy/config.ts': 'export const port = 2;\n',
      'src/app.ts': "import { host } from './config';\nexport default host;\n",
    };
    assert.deepEqual((await work(files, [shell('rm src/legacy/config.ts')])).errors(), []);
  });

  it('leave out an import of a file that .tillerignore hides', async () => {
    const files = { '.tillerignore': 'src/private.ts\n', 'src/private.ts': 'export const key = 1;\n' };
    const script = [write('src/app.ts', "export { key } from './private';\nexport { other } from './missing';\n")];
    assert.deepEqual((await work(files, script)).errors(), ['src/app.ts:2']);
  });

  it('are not said to be gone once the user has accepted them', async () => {
    const script = (request) =>
      /Go on\.$/.test(request.messages.at(-1).content) ? write('src/more.ts', '') : say('Done.');
    const first = await work(SHOP, [BREAK]);
    await first.session.verify({ command: 'true' });
    await first.changes.accept();
    await first.session.dispose();
    const again = await openSession({ project: first.project, script, runId: first.session.runId });
    await again.session.run('Go on.', { mode: 'quick' });
    assert.deepEqual(again.session.state.pendingWork.errors, []);
    assert.deepEqual(again.model.results().at(-1), 'Created src/more.ts with 0 lines.');
  });

  it("include a clash with the user's own new file", async () => {
    const { project, session, errors } = await work(SHOP, [together(BREAK, edit('src/total.ts', ': number', ''))]);
    project.write('src/mine.ts', SHOP['src/total.ts']);
    session.dispatch({ type: 'file-changed', path: 'src/mine.ts' });
    await eventually(() => assert.deepEqual(errors(), ['src/mine.ts:2']));
  });

  it('reach another package of a monorepo, which has a tsconfig.json of its own', async () => {
    const files = {
      'src/price.ts': SHOP['src/price.ts'],
      'admin/tsconfig.json': TSCONFIG,
      'admin/src/total.ts': SHOP['src/total.ts'].replace('./price', '../../src/price'),
      'scripts/loose.ts': SHOP['src/total.ts'].replace('./price', '../src/price'),
    };
    assert.deepEqual((await work(files, [BREAK])).errors(), ['admin/src/total.ts:2']);
  });

  it('are only those of syntax in a file that no tsconfig.json includes, and none for importing a component', async () => {
    const script = [
      together(
        write('scripts/a.ts', 'console.log(process.argv);\n'),
        write('scripts/b.js', 'const = 1;\n'),
        write('src/main.ts', "export { default } from './App.vue';\n"),
      ),
    ];
    assert.deepEqual([...new Set((await work(SHOP, script)).errors())], ['scripts/b.js:1']);
  });

  it("come from a sub-agent's own draft too", async () => {
    const script = ({ messages }) => (messages.some(({ role }) => role === 'tool') ? say('Done.') : BREAK);
    const { session } = await openSession({ project: typeScriptProject(SHOP), script });
    await session.compare('Change the price.', { attempts: 2, command: 'true' });
    const steps = session.events().flatMap((event) => (event.type === 'agent-step' ? event.event : []));
    assert.equal(steps.filter(({ type }) => type === 'errors-told').length, 2);
  });
});

describe('the errors from Pyright', () => {
  const files = {
    'shop/__init__.py': '',
    'shop/price.py': 'def price() -> int:\n    return 1\n',
    'shop/total.py': 'from .price import price\n\ntotal: int = price()\nold = never_declared\n',
  };

  it('are those that an edit causes, in other files too, and no old ones', async () => {
    const { told, errors } = await afterWork(pythonProject(files), [
      edit('shop/price.py', 'price()', 'price(tax: int)'),
    ]);
    assert.match(told(), /shop\/total\.py:3:14: Argument missing for parameter "tax"/);
    assert.doesNotMatch(told(), /never_declared/);
    assert.deepEqual(errors(), ['shop/total.py:3']);
  });

  it('leave out an old error whose line and message name a renamed function, and not a second wrong name', async () => {
    const project = pythonProject({ 'a.py': 'def price(n: int):\n    return n\n\nprice("one")\nmissing()\n' });
    const { errors } = await afterWork(project, [shell("sed -i 's/price/cost/; s/missing/absent/' a.py")]);
    assert.deepEqual(errors(), ['a.py:5']);
  });

  it('show what a module has lost in becoming a package', async () => {
    const script = [shell('rm shop/price.py && mkdir shop/price && echo "tax = 1" > shop/price/__init__.py')];
    assert.deepEqual((await afterWork(pythonProject(files), script)).errors(), ['shop/total.py:1']);
  });

  it('follow a module that is moved, until its importer follows it', async () => {
    const script = [shell('mv shop/price.py shop/cost.py'), say('Done.'), say('Done.')];
    const follow = edit('shop/total.py', '.price', '.cost');
    const { errors, session, told } = await afterWork(pythonProject(files), [...script, follow]);
    assert.deepEqual(errors(), ['shop/total.py:1']);
    while (!told().includes('Changed shop/total.py')) await session.run('Go on.', { mode: 'quick' });
    assert.deepEqual(errors(), []);
  });
});
