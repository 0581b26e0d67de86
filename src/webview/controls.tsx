import * as l10n from '@vscode/l10n';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { onEnterOrEscape } from './keys.js';

export function Icon({ name, spin = false }: { name: string; spin?: boolean }): JSX.Element {
  return <span class={`codicon codicon-${name}${spin ? ' spin' : ''}`} aria-hidden="true" />;
}

export function Chevron({ isOpen }: { isOpen: boolean }): JSX.Element {
  return <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />;
}

interface ButtonProps {
  onClick: () => void;
  primary?: boolean;
  /** Without a frame, for a line of the dock. */
  quiet?: boolean;
  /** The full name, where the text is a short form of it. */
  label?: string;
  disabled?: boolean;
  title?: string;
  children: ComponentChildren;
}

export function Button({
  onClick,
  primary,
  quiet,
  label,
  disabled,
  title = label,
  children,
}: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={primary ? 'button primary' : quiet ? 'button quiet' : 'button'}
      aria-label={label}
      title={title}
      disabled={disabled}
      onClick={onClick}
    >
      {children}
    </button>
  );
}

interface LinkProps {
  onClick: () => void;
  /** For a screen reader, where the text alone is not clear. */
  label?: string;
  title?: string;
  children: ComponentChildren;
}

/** A button that looks like a link. */
export function Link({ onClick, label, title, children }: LinkProps): JSX.Element {
  return (
    <button type="button" class="link" aria-label={label} title={title} onClick={onClick}>
      {children}
    </button>
  );
}

interface IconButtonProps {
  icon: string;
  label: string;
  title?: string;
  onClick: () => void;
  disabled?: boolean;
}

export function IconButton({ icon, label, title = label, onClick, disabled }: IconButtonProps): JSX.Element {
  return (
    <button type="button" class="icon-button" title={title} aria-label={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

interface CardProps {
  icon: string;
  heading: string;
  isRisky?: boolean;
  children: ComponentChildren;
}

/** The frame of a question that a run waits on. */
export function Card({ icon, heading, isRisky, children }: CardProps): JSX.Element {
  return (
    <div class={isRisky ? 'approval risky' : 'approval'} role="alert">
      <div class="heading">
        <Icon name={icon} /> {heading}
      </div>
      {children}
    </div>
  );
}

interface ReplyBoxProps {
  label: string;
  button: string;
  onSend: (text: string) => void;
  onCancel: () => void;
}

/** A text box for a short reply, such as the comment on a denial. */
export function ReplyBox({ label, button, onSend, onCancel }: ReplyBoxProps): JSX.Element {
  const [text, setText] = useState('');
  const send = (): void => onSend(text.trim());
  return (
    <>
      <label>
        {label}
        <textarea
          ref={takeFocus}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={onEnterOrEscape(send, onCancel)}
        />
      </label>
      <div class="buttons">
        <Button primary onClick={send}>
          {button}
        </Button>
        <Button onClick={onCancel}>{l10n.t('Cancel')}</Button>
      </div>
    </>
  );
}

/** A `ref` that focuses a field when the field appears. */
export function takeFocus(box: HTMLElement | null): void {
  box?.focus();
}

export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <div class="prose" tabIndex={0}>
      {text.trim()}
    </div>
  );
}

/** Long text that is seldom wanted. */
export function Fold({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <details class="fold">
      <summary>{label}</summary>
      <Prose text={text} />
    </details>
  );
}

/** A binary or very large file has no counted lines, and zeros would say that nothing has changed. */
export function LineCounts({ added, removed }: { added: number; removed: number }): JSX.Element | null {
  if (added + removed === 0) return null;
  return (
    <span class="counts">
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </span>
  );
}
