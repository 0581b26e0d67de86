import assert from 'node:assert/strict';
import fs from 'node:fs';
import axe from 'axe-core';
import { changeSettings } from './shared-window.js';

const THEMES = {
  'Default Light Modern': 'vscode-light',
  'Default Dark Modern': 'vscode-dark',
  'Default High Contrast': 'vscode-high-contrast',
  'Default High Contrast Light': 'vscode-high-contrast-light',
};

/** In each theme: no serious violation, and nothing that reaches past the side of the page. */
export async function inspect({ editor, chat, shoot }, scene, prepare) {
  await chat.locator('body').evaluate((_, source) => void (0, eval)(source), axe.source);
  const settings = JSON.parse(fs.readFileSync(editor.server.settingsFile, 'utf8'));
  for (const [theme, kind] of Object.entries(THEMES)) {
    await changeSettings(editor, { ...settings, 'workbench.colorTheme': theme });
    const body = chat.locator(`body[data-vscode-theme-kind="${kind}"]`);
    await body.waitFor();
    await prepare?.();
    await shoot(`${scene}-${kind}`);
    const faults = await body.evaluate(async (element) => {
      // The editor paints the page's ground from outside it, where axe cannot see.
      element.style.background = 'var(--vscode-sideBar-background, var(--vscode-editor-background))';
      const { violations } = await globalThis.axe.run(element.ownerDocument, { iframes: false });
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      const controls = [...element.querySelectorAll('button, select, textarea')];
      return [
        ...serious.flatMap(({ id, nodes }) =>
          nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`),
        ),
        ...controls
          .filter((one) => one.getBoundingClientRect().right > element.clientWidth)
          .map((one) => `cut off: ${one.outerHTML}`),
      ];
    });
    assert.deepEqual(faults, [], `${scene} in ${theme}`);
  }
}
