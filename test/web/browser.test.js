import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { imageSize } from 'image-size';
import { requireChromium } from '../../scripts/programs.js';
import { afterTest } from '../support/clean-up.js';
import { imagesIn } from '../support/picture.js';
import { Project } from '../support/project.js';
import { edit, eventually, shell } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';
import { browser, plainApp, START, viteApp } from '../support/web.js';

const FORM = `<title>Shop</title><h1>Order</h1>
<form onsubmit="event.preventDefault(); done.textContent = 'Sent ' + who.value + ' ' + size.value + ' ' + gift.checked">
<label>Name <input id="who" value="old"></label>
<label>Size <select id="size"><option>Small<option>Large</select></label>
<label><input id="gift" type="checkbox"> Gift</label><button>Send</button></form><p id="done"></p>`;

let browserPath;
const work = (project, script, options) => afterRun({ project, script, browserPath, ...options });
const isOffered = ({ tools }) => tools.some((tool) => tool.function.name === 'browser');

/** A server of the user's own, which counts its requests. */
async function usersServer() {
  const server = http.createServer((_, response) => {
    server.requests++;
    response.setHeader('access-control-allow-origin', '*').end("The user's own");
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return Object.assign(server, { requests: 0, port: server.address().port });
}

describe('the browser', () => {
  before(async () => void (browserPath = await requireChromium()));

  it('gives only the changed lines of a long page, names what is clicked, and leaves its page to the preview', async () => {
    await needsSandbox('bubblewrap');
    const logs = `<script>console.error('%o has %s', 'Form', 'no key')</script>`;
    const pages = { 'index.html': 'Home', 'order.html': FORM + logs + '<p>Terms'.repeat(20) };
    const script = [START, browser('open', { url: '/order.html' }), browser('type', { target: 1, text: 'Zoë' })];
    const { model, session, eventsOf } = await work(plainApp(pages), script);
    const [, opened, typed] = model.results();
    assert.match(opened, /Console error: Form has no key/);
    assert.match(typed, /\[Only these lines have changed\.\]\n *\[1\] textbox "Name" = "Zoë" focused$/);
    assert.match(eventsOf('tool-start').at(-1).subject, /^type Name/);
    assert.match((await session.dispatch({ type: 'open-preview' })).url, /\/order\.html$/);
  });

  it('reads a page as a tree, types, picks, clicks and takes a screenshot', async () => {
    await needsSandbox('bubblewrap');
    const { model } = await work(plainApp({ 'index.html': FORM }), [
      START,
      browser('open', { width: 400 }),
      browser('type', { target: 1, text: 'Zoë' }),
      browser('type', { target: 'size', text: 'Large' }),
      browser('click', { target: 'Gift' }),
      browser('press', { target: 'Send', text: 'Enter' }),
      browser('click', { target: 'Session timeout' }),
      browser('screenshot'),
    ]);
    const [, opened, , , , sent, missing] = model.results();
    assert.match(opened, /^http:\/\/localhost:5173\/ "Shop"\n\nheading 1 "Order"\n/);
    assert.match(opened, /\[1\] textbox "Name" = "old"/);
    assert.match(sent, /checkbox "Gift" checked[^]*"Sent Zoë Large true"/);
    assert.match(missing, /The page has no "Session timeout"/);
    assert.equal(imageSize(imagesIn(model.requests.at(-1))[0]).width, 400);
  });

  it('reports console errors, uncaught errors, dialogs and failed requests, each once', async () => {
    await needsSandbox('bubblewrap');
    const page = `<script>console.error('Bad state'); console.log('Fine'); alert('Hello'); fetch('/api/cart'); boom()</script>`;
    const { model } = await work(plainApp({ 'index.html': page }), [START, browser('open'), browser('read')]);
    const [, opened, again] = model.results();
    assert.match(
      opened,
      /Console error: Bad state\nA dialog \(alert\) was accepted: Hello\nUncaught: .*boom is not defined/,
    );
    assert.match(opened, /Failed: GET http:\/\/localhost:5173\/api\/cart: status 404/);
    assert.doesNotMatch(opened, /Fine|favicon/);
    assert.doesNotMatch(again, /Bad state|Failed/);
  });

  it("opens the draft's server where the user's has the same port, and sees each edit", async () => {
    await needsSandbox('bubblewrap');
    const users = await usersServer();
    const open = browser('open', { url: `http://localhost:${users.port}/` });
    const script = [START, open, edit('index.html', 'One', 'Two'), open];
    const { model, project } = await work(plainApp({ 'index.html': '<p>One' }, users.port), script);
    assert.match(model.results()[1], /"One"/);
    assert.match(model.results()[3], /"Two"/);
    assert.deepEqual([users.requests, project.read('index.html')], [0, '<p>One']);
  });

  for (const isolation of ['auto', 'off']) {
    it(`keeps a page from all else until the user allows it, ${isolation === 'off' ? 'also without' : 'in'} a sandbox`, async () => {
      const users = await usersServer();
      const address = `127.0.0.1:${users.port}`;
      const page = `<script>new WebSocket('ws://${address}/'); fetch('http://${address}/').then((r) => r.text()).then((t) => (document.body.textContent = t))</script><p>Waiting`;
      const asked = [];
      const script = [
        START,
        browser('open'),
        browser('open', { url: 'file:///etc/hostname' }),
        () => (asked.push(users.requests), browser('open', { hosts: [address] })),
      ];
      const approve = ({ tool }) => (asked.push(tool), true);
      const security = { requireApproval: true, isolation };
      const app = plainApp({ 'index.html': page }, 0);
      const { model } = await work(app, script, { approve, security });
      const [, kept, file, allowed] = model.results();
      assert.match(kept, new RegExp(`The page was kept from \\["localhost:${users.port}"\\]`));
      assert.match(file, /opens only servers that run in the draft/);
      assert.deepEqual(asked.slice(-2), [0, 'browser']);
      assert.match(allowed, /The user's own/);
    });
  }

  it('follows the hot reload of a Vite app, which keeps its state', async () => {
    await needsSandbox('bubblewrap');
    const script = [
      START,
      browser('open'),
      browser('click', { target: 'Add to cart' }),
      edit('src/App.tsx', 'Tea shop', 'Tea house'),
      browser('read'),
    ];
    const { model, pending } = await work(viteApp(), script);
    assert.match(model.results().at(-1), /heading 1 "Tea house"[^]*"Total: 4\.50"/);
    assert.deepEqual(await pending(), ['modified src/App.tsx']);
  });

  it('ends at once on a stop, though the page hangs, and works again afterwards', async () => {
    await needsSandbox('bubblewrap');
    const project = plainApp({ 'index.html': '<p>Fine', 'hang.html': '<script>for (;;);</script>' });
    const script = [START, browser('open'), browser('open', { url: '/hang.html' }), browser('open')];
    const { session, model, eventsOf } = await openSession({ project, script, browserPath });
    const running = session.run('Look.', { mode: 'quick' });
    await eventually(() => eventsOf('tool-start').length === 3);
    setTimeout(() => session.abort(), 1000);
    assert.equal((await running).status, 'aborted');
    await session.run('Look again.', { mode: 'quick' });
    assert.match(model.results().at(-1), /"Fine"/);
  });

  it('says how to start the server if none runs', async () => {
    const { model } = await work(plainApp({}), [browser('open')]);
    assert.match(model.results()[0], /No server runs in the draft\. Start one with shell and background: npm run dev/);
  });

  it('costs tokens only in a project with an app, or once a server runs', async () => {
    const serve = shell(`node -e "require('http').createServer().listen(0)"`, { background: true });
    const { model } = await work(new Project({ 'a.js': '' }), [shell('true'), serve]);
    assert.deepEqual(model.requests.map(isOffered), [false, false, true]);
    assert.ok(isOffered((await work(plainApp({}), [])).model.requests[0]));
  });

  it('is not offered if none is installed, and the user hears how to get one', async () => {
    const options = { browserPath: '/nowhere/chrome' };
    const { model, eventsOf } = await work(plainApp({ 'index.html': '' }, 0), [START, browser('open')], options);
    assert.deepEqual(model.requests.map(isOffered), [false, false, false]);
    assert.match(model.results()[1], /There is no browser at \/nowhere\/chrome/);
    assert.deepEqual(
      eventsOf('warning').map(({ warning }) => warning.kind),
      ['no-browser'],
    );
  });
});
