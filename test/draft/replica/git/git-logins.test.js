import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { folderOutside, setEnv, startServer } from '../../../support/machine.js';
import { Project } from '../../../support/project.js';
import { shell } from '../../../support/script.js';
import { afterRun } from '../../../support/session.js';

const LOGIN = `Basic ${btoa('ann:hush-7c41e9b2a6')}`;
const HELPER = '[credential]\nhelper = "!f() { echo username=ann; echo password=hush-7c41e9b2a6; }; f"\n';

/** Serves a repository's files to those who log in. */
function privateServer() {
  const library = new Project({ lib: 'private library\n' }, { git: true });
  library.git('update-server-info');
  return startServer((request, response) => {
    const file = library.at(`.git${request.url.replace(/^\/lib|\?.*/g, '')}`);
    if (request.headers.authorization !== LOGIN) response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
    else if (fs.existsSync(file)) response.end(fs.readFileSync(file));
    else response.writeHead(404).end();
  });
}

const WAYS = {
  'a credential helper': () => HELPER,
  'a token in a rewritten address': (url) =>
    `[url "${url.replace('//', '//ann:hush-7c41e9b2a6@')}/"]\ninsteadOf = ${url}/\n`,
  'a header': (url) => `[http "${url}/"]\nextraHeader = Authorization: ${LOGIN}\n`,
};

describe("the user's git logins, for a command without a sandbox", () => {
  const security = { isolation: 'off' };

  for (const [way, configFor] of Object.entries(WAYS)) {
    it(`fetch a private repository by ${way}`, async () => {
      const { url } = await privateServer();
      const project = new Project({ f: 'a\n' }, { git: true });
      setEnv({ HOME: folderOutside({ '.gitconfig': configFor(url) }) });
      const script = [shell(`cd "$(mktemp -d)" && git clone -q ${url}/lib . && cat lib`)];
      const { model } = await afterRun({ security, project, script });
      assert.equal(model.results()[0], 'private library\n[exit code 0]');
    });
  }

  it('serve no push, from any clone and by any route of the global settings', async () => {
    const remote = path.join(folderOutside(), 'far.git');
    const project = new Project({ f: 'a\n' }, { git: true });
    project.git('init', '--bare', remote);
    const { asked, port, url } = await startServer();
    const routes = `[url "${remote}"]\npushInsteadOf = ${url}/routed\n[url "${url}/"]\ninsteadOf = work:\n`;
    setEnv({ HOME: folderOutside({ '.gitconfig': routes }) });
    const fromClone = (to) => `at=$(mktemp -d) && git clone -q . "$at" && git -C "$at" push ${to} HEAD`;
    const pushes = [`git push ${url}/routed HEAD`, fromClone(`https://127.0.0.1:${port}/a`), fromClone('work:a')];
    const { model } = await afterRun({ security, project, script: pushes.map((push) => shell(push)) });
    for (const result of model.results()) assert.match(result, /no-push-from-draft/);
    assert.deepEqual([asked, project.git('-C', remote, 'for-each-ref')], [[], '']);
  });
});

if (process.platform === 'linux') {
  describe("the user's git logins, in a sandbox", () => {
    it('serve only the command that was given the real secrets', async () => {
      const { url } = await privateServer();
      const project = new Project({ f: 'a\n' }, { git: true });
      setEnv({ HOME: folderOutside({ '.gitconfig': HELPER }) });
      const clone = `cd "$(mktemp -d)" && git clone -q ${url}/lib . && cat lib`;
      const script = [true, false].map((secrets) => shell(clone, { network: true, secrets }));
      const { model } = await afterRun({ project, script, approve: () => true });
      assert.match(model.results()[0], /^private library\n/);
      assert.match(model.results()[1], /could not read Username/);
    });
  });
}
