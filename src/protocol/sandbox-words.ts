import * as l10n from '@vscode/l10n';
import type { SandboxUnavailable } from './events/permissions.js';

/** Why commands have no sandbox, and how to get one. The command of a remedy is shown after this text. */
export function describeLack({ kind, detail = '', remedy }: SandboxUnavailable): string {
  if (remedy?.kind === 'wsl')
    return l10n.t(
      'Windows has no sandbox. In WSL, commands run in one without asking. Pending changes stay in this window.',
    );
  if (remedy) {
    const profile = l10n.t(
      'AppArmor keeps bubblewrap from starting a sandbox. This lets it, for every program that uses it:',
    );
    const install = remedy.addsProfile
      ? l10n.t(
          'With a sandbox, commands run without asking. This installs bubblewrap, and has AppArmor let it start one:',
        )
      : l10n.t('With a sandbox, commands run without asking. This installs bubblewrap:');
    return kind === 'missing' ? install : profile;
  }
  const texts = {
    off: l10n.t('The sandbox is turned off. In it, commands that need no network run unasked.'),
    missing: l10n.t('Install the package bubblewrap, and commands that need no network run unasked in a sandbox.'),
    blocked: l10n.t(
      'The sandbox does not start here: {0} On Linux it needs user namespaces, which a container has only if its seccomp profile allows them. Or use the sandbox mode "container".',
      detail.replace(/[^.]$/, '$&.'),
    ),
    system: l10n.t(
      'Windows has no sandbox. To get one, run "wsl --install" and open the folder in WSL, or use a dev container.',
    ),
  };
  return texts[kind];
}

/** What Tiller cannot promise of an external agent that has no sandbox. */
export function describeUnsandboxedAgent(): string {
  return l10n.t(
    'It starts in a copy of your folder, but nothing keeps it there. It can change your real files, read your secrets, use the whole network, and run commands without asking.',
  );
}
