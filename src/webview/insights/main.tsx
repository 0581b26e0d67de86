import { render } from 'preact';
import '@vscode/codicons/dist/codicon.css';
import * as l10n from '@vscode/l10n';
import '../styles/base.css';
import '../styles/experiment.css';
import '../styles/insights.css';
import type { InsightsReport } from '../../protocol/insights.js';
import { post } from './host.js';
import { Insights } from './insights.js';

l10n.config({ contents: decodeURIComponent(document.body.dataset.translations ?? '{}') });
const main = document.body.appendChild(document.createElement('main'));
window.addEventListener('message', ({ data, origin }: MessageEvent<InsightsReport>) => {
  if (origin === window.origin) render(<Insights report={data} />, main);
});
post({ type: 'ready' });
