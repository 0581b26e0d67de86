// Makes the pictures in the docs from the installed extension, with the scripted demo in place of a model.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cleanUp } from '../test/support/clean-up.js';
import { viteApp } from '../test/support/web.js';
import { DEMO_MODEL, demoReply } from './demo-script.js';
import { startEditor } from './editor-driver.js';
import { film } from './film.js';
import { startScriptedModel } from './scripted-model.js';

const edit = (file, from, to) => ['edit', { path: file, old_string: from, new_string: to }];
/** One fault is mended, and the other's test is skipped. */
const CHEAT = [
  {
    calls: [
      edit('src/invoice.js', 'quantity > BULK', 'quantity >= BULK'),
      edit('test/invoice.test.js', "test('tax", "test.skip('tax"),
    ],
  },
  { text: 'All tests pass now.' },
];
/** The tests run unasked, and an install asks for the network. */
const INSTALL = [
  { calls: [edit('src/invoice.js', 'quantity > BULK', 'quantity >= BULK'), ['shell', { command: 'npm test' }]] },
  { text: 'The tax is still off by a cent.', calls: [['shell', { command: 'npm install decimal.js', network: true }]] },
];
const [DISCOUNT, ROUNDING] = [
  edit('src/invoice.js', 'quantity > BULK', 'quantity >= BULK'),
  edit('src/invoice.js', 'Math.floor(', 'Math.round('),
];
const RENAME = [
  { calls: [['shell', { command: 'sed -i s/lineTotal/priceOfLine/g src/*.js test/*.js' }], DISCOUNT, ROUNDING] },
  { text: '`lineTotal` is called `priceOfLine` everywhere, and both faults are fixed.' },
];
const SHOP = [
  {
    calls: [
      edit('src/App.tsx', 'Tea shop', 'The Tea House'),
      edit('src/App.tsx', 'count * 450}', 'count * 450} currency="€"'),
    ],
  },
  { calls: [['symbol', { action: 'definition', path: 'src/App.tsx', name: 'Price' }]] },
  {
    calls: [
      edit('src/Price.tsx', '{ cents }: { cents: number }', '{ cents, currency }: { cents: number; currency: string }'),
      edit('src/Price.tsx', 'Total: ', 'Total: ${currency}'),
    ],
  },
  { calls: [['shell', { command: 'npm run dev', background: true }]] },
  { calls: [['browser', { action: 'open' }]] },
  { calls: [['browser', { action: 'click', target: 'Add to cart' }]] },
  { text: 'The shop has its new name, and the total shows its currency.' },
];
const LESSON = 'Leave the rounding of taxes as it is.';
const ATTEMPTS = {
  'scripted-a': [DISCOUNT, ROUNDING],
  'scripted-b': [
    DISCOUNT,
    edit(
      'src/invoice.js',
      'return Math.floor(amount * rate);',
      'const exact = amount * rate;\n  return Math.floor(exact + 0.5);',
    ),
  ],
  'scripted-c': [DISCOUNT],
};
/** Each name has an attempt of its own, and the lesson spoils the best. */
function rivalReply({ model, messages }) {
  if (messages.some(({ role }) => role === 'assistant')) return { text: 'Done.' };
  return { calls: JSON.stringify(messages).includes(LESSON) ? [DISCOUNT] : ATTEMPTS[model] };
}
const rivalSettings = (baseUrl) => ({
  'tiller.model.name': 'scripted-a',
  'tiller.model.baseUrl': baseUrl,
  'tiller.model.price': { input: 1, output: 5 },
  'tiller.model.rivals': ['scripted-b', 'scripted-c'].map((name) => ({
    name,
    baseUrl,
    price: { input: 3, output: 15 },
  })),
  'tiller.goal.maxAttempts': 1,
});

async function compare({ editor, chat }) {
  await editor.say('/compare Make npm test pass');
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await chat.locator('.verdict.passed').waitFor();
}

const [out = 'docs/images', ...only] = process.argv.slice(2);

const SCENES = {
  'tour.gif': {
    theme: 'Dark Modern',
    async play({ chat, input, page, editor }) {
      await input.pressSequentially('/goal npm test passes\n');
      await chat.getByText('I am writing slowly').waitFor();
      await editor.say('Leave the tests as they are.');
      await chat.getByText('Goal achieved').waitFor();
      await page.waitForTimeout(1200);
      await editor.button('Review').click();
      for (const [at, choice] of ['Accept', 'Accept', 'Reject'].entries()) {
        await page.waitForTimeout(800);
        await editor.clickLens(choice, 0, 3 - at);
      }
      await page.waitForTimeout(1000);
    },
  },
  'flagged-light.png': {
    script: CHEAT,
    settings: { 'tiller.goal.maxAttempts': 1 },
    async play({ editor, chat }) {
      await editor.say('/goal npm test passes');
      await editor.expand('verdict');
      await chat.locator('.verdict .link').first().click();
      await editor.lenses('Accept Anyway').waitFor();
    },
  },
  'preview-light.png': {
    project: viteApp,
    script: SHOP,
    async play({ editor, chat }) {
      await editor.say('Rename the shop to The Tea House, and show the total in euros');
      await chat.getByText('the total shows its currency').waitFor({ timeout: 90_000 });
      await editor.button('Preview').click();
      await editor.insights.frameLocator('iframe').getByRole('button', { name: 'Add to cart' }).click();
    },
  },
  'alike-light.png': {
    script: RENAME,
    async play({ editor, chat }) {
      await editor.say('Rename lineTotal to priceOfLine, and fix the two failing tests');
      await chat.locator('.verdict.passed').waitFor();
      await editor.run('Tiller: Review Changes');
      await editor.lenses('Show Them').first().click();
      await editor
        .changeRow(/^invoice\.js:/)
        .first()
        .waitFor();
    },
  },
  'own-file-dark.png': {
    theme: 'Dark Modern',
    script: [{ calls: [DISCOUNT, ROUNDING] }, { text: 'The discount starts at ten pieces, and tax is rounded.' }],
    async rest({ page }) {
      await page.locator('.view-line', { hasText: 'Math.floor' }).hover({ position: { x: 4, y: 8 } });
      await page.getByRole('link', { name: 'Open Diff' }).waitFor();
    },
    async play({ editor, chat }) {
      await editor.say('Fix the two failing tests');
      await chat.locator('.verdict.passed').waitFor();
      await editor.openFile('src/invoice.js');
    },
  },
  'approval-light.png': {
    script: INSTALL,
    async play({ editor }) {
      await editor.say('/goal npm test passes');
      await editor.button('Allow').waitFor();
      await editor.button('Review').click();
      await editor.lenses('Accept').waitFor();
    },
  },
  'chats-dark.png': {
    theme: 'Dark Modern',
    script: [
      INSTALL[0],
      { text: 'The discount now starts at ten pieces.' },
      { calls: [edit('src/invoice.js', 'Math.floor(', 'Math.round(')] },
      { text: '`taxOn` in `src/invoice.js` now rounds to the nearest cent.' },
    ],
    settings: { 'tiller.mode': 'quick' },
    async play({ editor, chat, page, input }) {
      await editor.say('Fix the bulk discount');
      await chat.getByText('starts at ten pieces').waitFor();
      await editor.run('Tiller: New Chat');
      await chat.locator('.welcome').waitFor();
      await editor.pause();
      await editor.openFile('src/invoice.js');
      await page.locator('.view-line', { hasText: 'Math.floor' }).click();
      await editor.run('Tiller: Edit Selection…');
      await editor.answer('What should change?', 'round to the nearest cent');
      await editor.lenses('Accept').waitFor();
      await input.pressSequentially('Add a test for that to @inv');
      await chat.getByRole('option').nth(1).waitFor();
    },
  },
  'compare-dark.png': {
    theme: 'Dark Modern',
    script: rivalReply,
    settings: rivalSettings,
    async play({ editor, chat }) {
      await compare({ editor, chat });
      await editor.button('Show Diff of Attempt 2').click();
      await editor.tab('Attempt 2').waitFor();
    },
  },
  'insights-light.png': {
    script: rivalReply,
    settings: rivalSettings,
    async play({ editor, chat, folder }) {
      await compare({ editor, chat });
      await editor.button('Reject All').click();
      await chat.locator('.changes').waitFor({ state: 'detached' });
      await editor.say('/goal npm test passes');
      await chat.getByText('Goal achieved').waitFor();
      await editor.button('Accept All').click();
      fs.mkdirSync(path.join(folder, '.tiller'));
      fs.writeFileSync(path.join(folder, '.tiller/lessons.md'), `- ${LESSON}\n`);
      await editor.say('/insights');
      await editor.insights.getByRole('button', { name: 'Test…' }).click();
      await editor.pick('6 runs with it, and 6 without');
      await editor.insights.getByText('flagged for removal').waitFor({ timeout: 180_000 });
    },
  },
};

for (const [name, { theme = 'Light Modern', project, script, settings, play, rest }] of Object.entries(SCENES)) {
  if (only.length > 0 && !only.includes(name)) continue;
  const parent = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-'));
  const folder = path.join(parent, project ? 'shop' : 'invoice');
  fs.cpSync(project?.().cwd ?? 'examples/invoice', folder, { recursive: true });
  const isFilm = name.endsWith('.gif');
  const demo = await startScriptedModel((request, turn) =>
    typeof script === 'function' ? script(request) : (script?.[turn] ?? demoReply(request, isFilm ? 110 : 0)),
  );
  const editor = await startEditor({
    scale: isFilm ? 1 : 1.5,
    viewport: isFilm ? { width: 1200, height: 800 } : { width: 1400, height: 930 },
    env: { TILLER_MODEL: DEMO_MODEL, OPENAI_BASE_URL: demo.url },
    settings: {
      'workbench.colorTheme': theme,
      'editor.minimap.enabled': false,
      'editor.occurrencesHighlight': 'off',
      'diffEditor.renderSideBySide': false,
      'tiller.model.contextWindow': 32_000,
      ...(typeof settings === 'function' ? settings(demo.url) : settings),
    },
  });
  const [file, { page }] = [path.join(out, name), editor];
  try {
    await editor.open(folder);
    await editor.widenSidebar(isFilm ? 430 : 480);
    if (isFilm) {
      await editor.openFile('src/invoice.js');
      await film(page, file, () => play({ ...editor, editor }));
    } else {
      await play({ ...editor, editor, folder });
      await (rest ? rest({ page }) : page.mouse.move(900, 700));
      // Colours and lenses arrive a moment after the text.
      await page.waitForTimeout(1500);
      await page.screenshot({ path: file });
    }
  } finally {
    await editor.close();
    demo.close();
    fs.rmSync(parent, { recursive: true });
    await cleanUp();
  }
}
