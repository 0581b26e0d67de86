import fs from 'node:fs';
import path from 'node:path';
import { startEditor } from '../../scripts/editor-driver.js';
import { afterTest } from '../support/clean-up.js';
import { Project } from '../support/project.js';
import { scriptedModel } from '../support/script.js';

const FAILURES = 'out/failures';
/** Pictures of the way, for a person to look at. */
const SCENES = 'out/scenes';

// `npm run -s` hands this down, and it would silence the npm that the editor runs.
delete process.env.npm_config_loglevel;

let test;
beforeEach(function () {
  test = this.currentTest;
});

/** A new editor with the VSIX installed, which closes after the test. A failure leaves a screenshot. */
export async function newEditor(options) {
  const editor = await startEditor(options);
  afterTest(async () => {
    const { state, title } = test;
    if (state === 'failed') {
      fs.mkdirSync(FAILURES, { recursive: true });
      await editor.page.screenshot({ path: path.join(FAILURES, `${title.replace(/\W+/g, '-').slice(0, 60)}.png`) });
    }
    await editor.close();
  });
  return editor;
}

/** Settings with which every command asks. */
export const unsandboxed = { 'tiller.security.sandboxMode': 'danger-full-access' };

/** The editor, open on a project, with a scripted model set up. `settings` may be a function of that model. */
export async function journey({
  files,
  git,
  project = new Project(files, { git }),
  script,
  server,
  settings,
  ...options
}) {
  const model = await scriptedModel(script, server);
  const editor = await newEditor({
    settings: {
      'tiller.model.baseUrl': model.url,
      'tiller.model.name': 'scripted',
      'tiller.mode': 'quick',
      'tiller.security.writable': [project.shared],
      ...(typeof settings === 'function' ? settings(model) : settings),
    },
    ...options,
  });
  await editor.open(project.cwd);
  return { editor, model, project, chat: editor.chat, shoot: shooter(editor) };
}

export function shooter({ page }) {
  return (name) => page.screenshot({ path: path.join(SCENES, `${name}.png`) });
}

/** A promise that the test resolves when it is ready to go on. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
