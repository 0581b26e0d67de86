import assert from 'node:assert/strict';
import { imagesIn, pdf, picture } from '../support/picture.js';
import { edit, eventually, read, say, shell, together } from '../support/script.js';
import { browser, plainApp, START, viteApp } from '../support/web.js';
import { journey } from './journey.js';

describe('sight', () => {
  it('the model mends its type error and checks the page, and the preview follows a rejected hunk', async () => {
    const project = viteApp();
    const { editor, chat, model, shoot } = await journey({
      project,
      settings: { 'tiller.mode': 'auto' },
      script: [
        together(
          edit('src/App.tsx', 'Tea shop', 'The Tea House'),
          edit('src/App.tsx', '<Price cents={count * 450} />', '<Price cents={count * 450} currency="€" />'),
        ),
        // On a busy machine, the error comes only with the answer.
        (request) => (JSON.stringify(request).includes('IntrinsicAttributes') ? shell('true') : say('Done.')),
        together(
          edit(
            'src/Price.tsx',
            '{ cents }: { cents: number }',
            '{ cents, currency }: { cents: number; currency: string }',
          ),
          edit('src/Price.tsx', 'Total: ', 'Total: ${currency}'),
        ),
        START,
        browser('open'),
        browser('click', { target: 'Add to cart' }),
        browser('screenshot'),
        say('The shop has its new name, and the total shows its currency.'),
      ],
    });
    const before = project.snapshot();
    await editor.say('Rename the shop to The Tea House, and show the total in euros');
    await chat.getByText('the total shows its currency').waitFor({ timeout: 90_000 });
    await chat.locator('.step', { hasText: 'New errors' }).getByText('IntrinsicAttributes').waitFor();
    assert.match(model.results().join('\n'), /heading 1 "The Tea House"[^]*"Total: €4\.50"/);
    assert.equal(imagesIn(model.requests.at(-1)).length, 1);
    await eventually(() => chat.locator('.result-images img').evaluate((image) => image.naturalWidth === 1280));

    await editor.button('Preview').click();
    const app = editor.insights.frameLocator('iframe');
    await app.getByRole('heading', { name: 'The Tea House' }).waitFor();
    await app.getByRole('button', { name: 'Add to cart' }).click();
    await shoot('sight-preview');
    await editor.clickLens('Reject', 0, 2);
    await app.getByRole('heading', { name: 'Tea shop' }).waitFor();
    // The cart is still full, so the page was not loaded again.
    await app.getByText('Total: €4.50').waitFor();

    // App.tsx still passes the currency, and needs the hunk that takes it.
    await editor.expand('changes');
    await chat.locator('.file', { hasText: 'Price.tsx' }).hover();
    await editor.button('Reject src/Price.tsx').click();
    await editor.page.locator('.monaco-editor[data-uri^="tiller-draft"] .squiggly-error').first().waitFor();
    await editor.expand('new-errors');
    await chat.locator('.new-errors').getByText('App.tsx:15').waitFor();
    await app.getByText('Total: 4.50').waitFor();
    await shoot('sight-rejected');
    assert.deepEqual(project.snapshot(), before);

    await editor.button('Reject All').click();
    await editor.page.locator('.editor-group-container').nth(1).waitFor({ state: 'detached' });
    await editor.run('Tiller: Delete Chat…');
    await editor.page.getByRole('button', { name: 'Delete', exact: true }).click();
    await editor.tab('Preview (Draft)').waitFor({ state: 'detached' });
    await editor.page.locator('.editor-group-container.locked').waitFor({ state: 'detached' });
  });

  it('reads many PDFs at once, and closes a preview with its group on a reload', async () => {
    const names = Array.from({ length: 16 }, (_, n) => `${n}.pdf`);
    const project = plainApp(
      { 'index.html': '<h1>Old</h1>', ...Object.fromEntries(names.map((n) => [n, pdf([n])])) },
      0,
    );
    const script = [together(...names.map((name) => read(name))), edit('index.html', 'Old', 'New'), say('Read.')];
    const { editor, chat, model } = await journey({ project, script });
    await editor.say('Read the documents, and change the heading');
    await chat.getByText('Read.', { exact: true }).waitFor({ timeout: 90_000 });
    assert.deepEqual(
      model.results().slice(0, 16),
      names.map((name) => `[Page 1 of 1]\n${name}`),
    );

    await editor.button('Preview').click();
    await editor.insights.frameLocator('iframe').getByRole('heading', { name: 'New' }).waitFor();
    const groups = editor.page.locator('.editor-group-container');
    assert.equal(await groups.count(), 2);
    await Promise.all([editor.page.waitForEvent('load'), editor.run('Developer: Reload Window')]);
    await editor.showChat();
    await chat.getByText('Read.', { exact: true }).waitFor();
    await eventually(async () => assert.equal(await groups.count(), 1));
  });

  it('offers another command when the dev server fails to start', async () => {
    const project = plainApp({ 'index.html': '<h1>Old</h1>' }, 0);
    project.write('package.json', JSON.stringify({ type: 'module', scripts: { dev: 'exit 3 && vite' } }));
    const { editor, chat } = await journey({ project, script: [edit('index.html', 'Old', 'New'), say('Changed.')] });
    await editor.say('Change the heading');
    await chat.getByText('Changed.', { exact: true }).waitFor();
    await editor.button('Preview').click();
    await editor.page.getByText('ended before it served a page').first().waitFor();
    await editor.page.getByRole('button', { name: 'Use Another Command…' }).click();
    await editor.answer('Such as: flask run', 'node server.js');
    await editor.insights.frameLocator('iframe').getByRole('heading', { name: 'New' }).waitFor();
  });

  it('shows the image that the model reads, and a changed one as before and after', async () => {
    const files = { 'logo.png': picture(60, 40, [200, 30, 30, 255]), 'new.png': picture(90, 50, [30, 30, 200, 255]) };
    const script = [
      read('logo.png'),
      shell('cp new.png logo.png && cp logo.png more.png && echo >> more.png'),
      say('Replaced.'),
    ];
    const { editor, chat, project, shoot } = await journey({ files, script });
    await editor.say('Replace the logo');
    await chat.getByText('Replaced.').waitFor();
    await eventually(() => chat.locator('.result-images img').evaluate((image) => image.naturalWidth === 60));

    const widths = async () => {
      const frames = editor.page
        .frames()
        .filter((frame) => frame.name() === 'pending-frame' || frame.url().includes('fake.html'));
      const found = frames.map((frame) =>
        frame.locator('body.image > img').evaluateAll((all) => all.map((image) => image.naturalWidth)),
      );
      return (await Promise.all(found)).flat().sort();
    };
    await editor.run('Tiller: Review Changes');
    await eventually(async () => assert.deepEqual(await widths(), [60, 90]));
    await shoot('sight-image');
    await editor.titleButton('Accept').click();
    await eventually(() => assert.deepEqual(project.read('logo.png', null), files['new.png']));
    await eventually(async () => assert.deepEqual(await widths(), [1, 90]));
    await shoot('sight-image-added');
    await editor.pause();
    await editor.titleButton('Reject').click();
    await editor.tab('(Draft)').waitFor({ state: 'detached' });
  });
});
