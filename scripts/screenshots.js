// Makes the pictures in the docs from the installed extension, with the scripted demo in place of a model.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { DEMO_MODEL, demoReply } from './demo-script.js';
import { startEditor } from './editor-driver.js';
import { startScriptedModel } from './scripted-model.js';

const SCENES = { 'review-dark': 'Dark Modern', 'approval-light': 'Light Modern' };
const out = process.argv[2] ?? 'docs/images';

for (const [name, theme] of Object.entries(SCENES)) {
  const parent = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-'));
  const folder = path.join(parent, 'invoice');
  fs.cpSync('examples/invoice', folder, { recursive: true });
  const demo = await startScriptedModel((request) => demoReply(request, 60));
  const editor = await startEditor({
    scale: 1.5,
    viewport: { width: 1400, height: 930 },
    env: { TILLER_MODEL: DEMO_MODEL, OPENAI_BASE_URL: demo.url },
    settings: {
      'workbench.colorTheme': theme,
      'editor.minimap.enabled': false,
      'editor.occurrencesHighlight': 'off',
      'diffEditor.renderSideBySide': false,
    },
  });
  const shoot = async (scene) => {
    if (!name.startsWith(scene)) return;
    await editor.page.mouse.move(900, 700);
    // Colours and lenses arrive a moment after the text.
    await editor.page.waitForTimeout(1500);
    await editor.page.screenshot({ path: path.join(out, `${name}.png`) });
  };
  try {
    await editor.open(folder);
    await editor.widenSidebar(480);
    await editor.say('/goal npm test passes');
    await editor.chat.getByText('try a steer').waitFor();
    await editor.say('Leave the tests as they are.');
    await editor.button('Allow').waitFor();
    await editor.button('Review').click();
    await editor.lenses('Accept').nth(2).waitFor();
    await shoot('approval');
    await editor.button('Allow').click();
    await editor.chat.getByText('Goal achieved').waitFor();
    await shoot('review');
  } finally {
    await editor.close();
    demo.close();
    fs.rmSync(parent, { recursive: true });
  }
}
