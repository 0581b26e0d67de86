import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { ProposalsItem } from '../../protocol/transcript/agents.js';
import { withVisibleControls } from '../cards/approval.js';
import { Icon } from '../controls.js';
import { post } from '../host.js';

/** What an exploration found worth doing. A click runs the command, so all of it is in sight. */
export function Proposals({ item: { seq, goals } }: { item: ProposalsItem }): JSX.Element {
  return (
    <section class="panel proposals" aria-label={l10n.t('Proposed goals')}>
      <div class="tag">{goals.length > 0 ? l10n.t('Proposed goals') : l10n.t('No goal was proposed.')}</div>
      {goals.map(({ text, command }, index) => (
        <button
          type="button"
          class="line"
          title={l10n.t('Start')}
          onClick={() => post({ type: 'start-proposal', seq, index })}
        >
          <Icon name="play" />
          <span>
            {text}
            {command && <code>{withVisibleControls(command)}</code>}
          </span>
        </button>
      ))}
    </section>
  );
}
