import '@vscode/codicons/dist/codicon.css';
import * as l10n from '@vscode/l10n';
import { render } from 'preact';
import { App } from './app.js';
import { ignoreDoubleClicks } from './double-clicks.js';
import './styles/base.css';
import './styles/dock.css';
import './styles/markdown.css';
import './styles/transcript.css';

l10n.config({ contents: decodeURIComponent(document.body.dataset.translations ?? '{}') });
ignoreDoubleClicks();
render(<App />, document.body.appendChild(document.createElement('main')));
