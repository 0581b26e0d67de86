import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Completion } from '../../protocol/page/messages.js';
import { Icon } from '../controls.js';
import type { CompletionState } from './use-completion.js';

export const COMPLETIONS_ID = 'completions';

interface CompletionsProps {
  completing: CompletionState;
  onTake: (option: Completion) => void;
}

/** The focus stays in the input box, which names the active option. */
export function Completions({ completing, onTake }: CompletionsProps): JSX.Element {
  return (
    <ul id={COMPLETIONS_ID} class="completions" role="listbox" aria-label={l10n.t('Completions')} tabIndex={-1}>
      {completing.options.map((option, at) => (
        <li
          id={`${COMPLETIONS_ID}-${at}`}
          role="option"
          title={option.insert}
          aria-selected={at === completing.active}
          ref={at === completing.active ? keepInSight : undefined}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onTake(option)}
        >
          <Icon name={option.icon} />
          <span class="name">{option.label}</span>{' '}
          <span class={option.icon === 'file' || option.icon === 'folder' ? 'detail path' : 'detail'}>
            <bdi>{option.detail}</bdi>
          </span>
        </li>
      ))}
    </ul>
  );
}

function keepInSight(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' });
}
