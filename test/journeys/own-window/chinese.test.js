import fs from 'node:fs';
import { edit } from '../../support/script.js';
import { journey } from '../journey.js';

describe('the chat', () => {
  it('speaks Simplified Chinese in an editor that does', async () => {
    const { editor, chat, shoot } = await journey({
      files: { a: 'old\n' },
      locale: 'zh-cn',
      script: [edit('a', 'old', 'new')],
    });
    const inChinese = (key, file = 'l10n/bundle.l10n') =>
      JSON.parse(fs.readFileSync(`${file}.zh-cn.json`, 'utf8'))[key];
    await chat.getByLabel(inChinese('Message to Tiller')).fill('改一下。');
    await editor.button(inChinese('Send')).click();
    await editor.status.filter({ hasText: inChinese('1 hunk to review') }).waitFor();
    await editor.run(`Tiller: ${inChinese('command.reviewChanges', 'package.nls')}`);
    await editor.lenses(inChinese('Accept')).waitFor();
    await chat.getByLabel(inChinese('Message to Tiller')).fill('/goal `grep -q new a`');
    await editor.button(inChinese('Send')).click();
    await chat.locator('.verdict', { hasText: inChinese('{0} passes').replace('{0}', 'grep -q new a') }).waitFor();
    await shoot('chinese');
  });
});
