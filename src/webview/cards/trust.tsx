// The user's trust in a workspace's hooks, allow rules and MCP servers.
import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { TrustQuestion } from '../../protocol/page/status.js';
import type { TrustChange } from '../../protocol/questions.js';
import type { RemarkItem } from '../../protocol/transcript/items.js';
import { Button, Card, Link } from '../controls.js';
import { answer, post } from '../host.js';
import { Remark } from '../transcript/remarks.js';
import { withVisibleControls } from './approval.js';

const MAX_CHANGES_NAMED = 20;

/** Shows the workspace's configuration in full, since trust is given to exactly this content. */
export function TrustCard({ id, question }: { id: string; question: TrustQuestion }): JSX.Element {
  const { file, server, content, scripts, earlier } = question;
  const heading =
    server === undefined
      ? l10n.t("Trust this workspace's hooks and allow rules?")
      : l10n.t('Trust the MCP server "{0}"?', withVisibleControls(server));
  return (
    <Card icon="workspace-untrusted" heading={heading} isRisky>
      <pre>{withVisibleControls(content)}</pre>
      {earlier && <Changes {...earlier} />}
      <p>
        {l10n.t('This is from {0}. It runs as you, outside the draft and the sandbox.', file)}{' '}
        {scripts.length > 0
          ? l10n.t('You are asked again if it changes, or if {0} does.', withVisibleControls(scripts.join(', ')))
          : l10n.t('You are asked again if it changes.')}
      </p>
      <div class="buttons">
        <Button onClick={() => answer(id, 'once')}>{l10n.t('Trust')}</Button>
        <Button onClick={() => answer(id, 'no')}>{l10n.t('Go On Without It')}</Button>
      </div>
    </Card>
  );
}

/** The row of something that the user declined, with the way back to its card. */
export function Distrusted({ item }: { item: RemarkItem }): JSX.Element {
  const name = item.subject;
  return (
    <div class="distrusted">
      <Remark item={item} />
      <div class="buttons">
        <Link label={l10n.t('Trust {0}…', name)} onClick={() => post({ type: 'review-trust', name })}>
          {l10n.t('Trust…')}
        </Link>
      </div>
    </div>
  );
}

/** They stand next to the buttons, so that they are in sight however long the content is. */
function Changes({ wasTrusted, changes }: NonNullable<TrustQuestion['earlier']>): JSX.Element {
  if (changes?.length === 0) return <p>{l10n.t('You declined this earlier, and nothing has changed since.')}</p>;
  const more = (changes?.length ?? 0) - MAX_CHANGES_NAMED;
  return (
    <div class="trust-changes">
      <b>
        {wasTrusted
          ? l10n.t('This has changed since you trusted it.')
          : l10n.t('This has changed since you declined it.')}
      </b>
      {changes && (
        <ul>
          {changes.slice(0, MAX_CHANGES_NAMED).map((change) => (
            <li>
              {describe(change)} {change.values && <code>{withVisibleControls(change.values.join(', '))}</code>}
            </li>
          ))}
          {more > 0 && <li>{l10n.t('and {0} more', more)}</li>}
        </ul>
      )}
    </div>
  );
}

function describe({ how, name: given, values, count }: TrustChange): string {
  const name = withVisibleControls(given);
  if (how === 'added') return values ? l10n.t('New in {0}:', name) : l10n.t('{0} is new', name);
  if (how === 'changed') return values ? l10n.t('Changed in {0}:', name) : l10n.t('{0} was changed', name);
  if (count === undefined) return l10n.t('{0} was removed', name);
  return count === 1
    ? l10n.t('1 entry was removed from {0}', name)
    : l10n.t('{0} entries were removed from {1}', count, name);
}
