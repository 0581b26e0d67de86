import fs from 'node:fs';
import path from 'node:path';
import { startEditor } from '../../scripts/editor-driver.js';
import { afterTest } from '../support/clean-up.js';
import { Project } from '../support/project.js';
import { scriptedModel } from '../support/script.js';

const FAILURES = 'out/failures';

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

/** The editor, open on a project, with a scripted model set up. */
export async function journey({ files, git, project = new Project(files, { git }), script, settings, ...options }) {
  const model = await scriptedModel(script);
  const editor = await newEditor({
    settings: { 'tiller.model.baseUrl': model.url, 'tiller.model.name': 'scripted', ...settings },
    ...options,
  });
  await editor.open(project.cwd);
  return { editor, model, project, chat: editor.chat };
}

/** A promise that the test resolves when it is ready to go on. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
