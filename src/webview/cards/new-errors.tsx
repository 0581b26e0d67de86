import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import { messageForUser, type CodeError } from '../../protocol/events/code-errors.js';
import { Chevron, Icon, Link } from '../controls.js';
import { post } from '../host.js';

export function countOfErrors(count: number): string {
  return count === 1 ? l10n.t('1 new error') : l10n.t('{0} new errors', count);
}

/** The errors of the draft as it is now. An error can be in a file that has no diff. */
export function NewErrors({ errors }: { errors: readonly CodeError[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <section class="verdict failed new-errors" aria-label={l10n.t('New errors')}>
      <header>
        <button
          type="button"
          class="line"
          aria-expanded={isOpen}
          title={errors[0]?.message}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name="error" />
          <span class="result" role="status">
            <span class="evidence">{countOfErrors(errors.length)}</span>
          </span>
          <Chevron isOpen={isOpen} />
        </button>
      </header>
      {isOpen && (
        <div class="details" role="group" aria-label={l10n.t('Details')} tabIndex={0}>
          <ul class="findings">
            {errors
              .map((error) => ({ ...error, message: messageForUser(error) }))
              .map(({ path, line, message }) => (
                <li>
                  <span class="finding-text" title={message}>
                    <Link title={path} onClick={() => post({ type: 'show-file', path, line })}>
                      {`${path.slice(path.lastIndexOf('/') + 1)}:${line}`}
                    </Link>{' '}
                    {message}
                  </span>
                </li>
              ))}
          </ul>
        </div>
      )}
    </section>
  );
}

export function FindingErrors(): JSX.Element {
  return (
    <div class="bar" role="status">
      <Icon name="loading" spin />
      <div class="text remark">{l10n.t('Looking for new errors…')}</div>
    </div>
  );
}
