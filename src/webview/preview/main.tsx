import { render } from 'preact';
import '@vscode/codicons/dist/codicon.css';
import * as l10n from '@vscode/l10n';
import '../styles/base.css';
import '../styles/preview.css';
import type { PreviewRequest, PreviewUpdate } from '../../protocol/preview.js';
import { PreviewPage } from './preview-page.js';

const editor = acquireVsCodeApi();
const post = (request: PreviewRequest): void => editor.postMessage(request);

l10n.config({ contents: decodeURIComponent(document.body.dataset.translations ?? '{}') });
const main = document.body.appendChild(document.createElement('main'));
window.addEventListener('message', ({ data, origin }: MessageEvent<PreviewUpdate>) => {
  // The app in the frame can post messages too.
  if (origin === window.origin) render(<PreviewPage update={data} post={post} />, main);
});
post({ type: 'ready' });
