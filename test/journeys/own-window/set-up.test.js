import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../../scripts/programs.js';
import { folderOutside } from '../../support/machine.js';
import { call, say, shell } from '../../support/script.js';
import { fixAdd, brokenSums } from '../../support/sums.js';
import { journey } from '../journey.js';

/** A PATH with all the programs of this one but bubblewrap, which its own apt-get puts there. */
function pathWithoutBubblewrap() {
  const programs = folderOutside({ sudo: '#!/bin/sh\nexec "$@"\n' });
  const install = `#!/bin/sh\n[ "$1" = update ] || ln -s '${findProgram('bwrap')}' '${programs}/bwrap'\n`;
  fs.writeFileSync(path.join(programs, 'apt-get'), install, { mode: 0o755 });
  for (const folder of process.env.PATH.split(':').filter(fs.existsSync)) {
    for (const name of fs.readdirSync(folder).filter((other) => other !== 'bwrap'))
      if (!fs.lstatSync(path.join(programs, name), { throwIfNoEntry: false }))
        fs.symlinkSync(path.join(folder, name), path.join(programs, name));
  }
  return programs;
}

describe('a machine without bubblewrap', () => {
  it("asks once for the project's commands, says what is missing, and gets its sandbox with one click", async () => {
    const scripts = { test: 'node --test', lint: 'node --check src/add.js' };
    const { editor, chat, model, shoot } = await journey({
      files: { ...brokenSums, 'package.json': JSON.stringify({ scripts }) },
      // As if started from a terminal, the editor keeps this PATH and asks no login shell for one.
      env: { PATH: pathWithoutBubblewrap(), VSCODE_CLI: '1' },
      settings: { 'tiller.mode': 'auto' },
      script: [
        ({ tools }) => (tools.length === 1 ? call('ping', { word: 'x' }) : shell('npm test')),
        ...[fixAdd, shell('npm run lint'), say('Fixed.')],
        ...[shell(`touch ${folderOutside()}/made`), say('Refused.')],
      ],
    });
    await chat.getByText('apt-get install -y bubblewrap').waitFor();
    await shoot('no-sandbox-welcome');

    await editor.run('Tiller: Check Setup');
    await editor.notification("The report has a remedy for: Sandbox, Project's check").waitFor();
    await editor.page.getByText('scripted answers with a tool call').waitFor();
    await shoot('check-setup');

    await editor.say('Fix add.');
    await chat.getByText('npm test npm run lint').waitFor();
    await shoot('project-commands');
    await editor.button('Allow These in This Chat').click();
    await chat.getByText('npm test passes').first().waitFor();

    await editor.say('/quick Touch a file.');
    await editor.button('Run in Terminal').click();
    await editor.notification('The sandbox works').waitFor();
    await chat.getByText('Refused.').waitFor();
    await shoot('sandbox-installed');
    assert.match(model.results().at(-1), /Read-only file system/);
  });
});
