import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { PreviewRequest, PreviewUpdate } from '../../protocol/preview.js';
import { IconButton } from '../controls.js';

interface PreviewPageProps {
  update: PreviewUpdate;
  post: (request: PreviewRequest) => void;
}

/** The draft's app in a frame, below a field for its path. */
export function PreviewPage({ update: { origin, path, version }, post }: PreviewPageProps): JSX.Element {
  const frame = useRef<HTMLIFrameElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const load = (wanted: string): void => frame.current?.setAttribute('src', `${origin}/${wanted.replace(/^\/+/, '')}`);
  useEffect(() => load(path), [origin, version]);
  useEffect(() => {
    if (field.current) field.current.value = path;
  }, [path]);
  return (
    <>
      <header>
        <IconButton icon="refresh" label={l10n.t('Reload')} onClick={() => load(field.current?.value ?? path)} />
        <input
          ref={field}
          type="text"
          spellcheck={false}
          aria-label={l10n.t('Path of the page')}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && load(currentTarget.value)}
        />
        <IconButton
          icon="link-external"
          label={l10n.t('Open in Your Browser')}
          onClick={() => post({ type: 'open-outside' })}
        />
      </header>
      <iframe
        ref={frame}
        title={l10n.t("The draft's app")}
        sandbox="allow-scripts allow-same-origin allow-forms allow-modals allow-downloads"
      />
    </>
  );
}
