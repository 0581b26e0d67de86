import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import { describeLack } from '../../protocol/sandbox-words.js';
import { Button, Link } from '../controls.js';
import { act } from '../host.js';

/** Explains why commands have no sandbox, and offers the way to one. */
export function NoSandbox({ lack }: { lack: SandboxUnavailable }): JSX.Element {
  const { remedy } = lack;
  if (!remedy) {
    return (
      <p>
        {describeLack(lack)} <Link onClick={() => act('security-settings')}>{l10n.t('Settings')}</Link>
      </p>
    );
  }
  return (
    <div class="remedy">
      <p>{describeLack(lack)}</p>
      {remedy.kind === 'command' && <pre>{remedy.command}</pre>}
      <Button onClick={() => act('set-up-sandbox')}>
        {remedy.kind === 'command' ? l10n.t('Run in Terminal') : l10n.t('Reopen in WSL')}
      </Button>
    </div>
  );
}
