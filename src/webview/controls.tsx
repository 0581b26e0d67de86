import type { ComponentChildren, JSX } from 'preact';

export function Icon({ name, spin = false }: { name: string; spin?: boolean }): JSX.Element {
  return <span class={`codicon codicon-${name}${spin ? ' spin' : ''}`} aria-hidden="true" />;
}

interface ButtonProps {
  onClick: () => void;
  primary?: boolean;
  title?: string;
  children: ComponentChildren;
}

export function Button({ onClick, primary = false, title, children }: ButtonProps): JSX.Element {
  return (
    <button type="button" class={primary ? 'button primary' : 'button'} title={title} onClick={onClick}>
      {children}
    </button>
  );
}

interface IconButtonProps {
  icon: string;
  label: string;
  onClick: () => void;
  disabled?: boolean;
}

export function IconButton({ icon, label, onClick, disabled }: IconButtonProps): JSX.Element {
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="counts">
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </span>
  );
}
