import * as l10n from '@vscode/l10n';
import { platform } from '../platform/platform.js';
import { isFile } from '../platform/search-path.js';

export interface BrowserSettings {
  /** The program of Chrome, Edge or Chromium. Default: `TILLER_BROWSER`, or else the first of them that is installed. */
  browserPath?: string | undefined;
}

const ON_PATH = [
  ...['google-chrome', 'google-chrome-stable', 'microsoft-edge', 'microsoft-edge-stable'],
  ...['chromium-headless-shell', 'chromium', 'chromium-browser'],
];

export function findBrowser(settings: BrowserSettings): string | undefined {
  const named = namedIn(settings);
  if (named) return isFile(named) ? named : undefined;
  for (const name of ON_PATH) {
    const program = platform.findProgram(name);
    if (program) return program;
  }
  return platform.browserPaths().find(isFile);
}

export function howToGetBrowser(settings: BrowserSettings): string {
  const named = namedIn(settings);
  return named
    ? l10n.t('There is no browser at {0}. Correct tiller.browser.path or TILLER_BROWSER.', named)
    : l10n.t(
        'Install Chrome, Edge or Chromium on the machine that Tiller runs on, as with "sudo apt install chromium", or name its program in tiller.browser.path or TILLER_BROWSER.',
      );
}

function namedIn({ browserPath }: BrowserSettings): string | undefined {
  return browserPath || process.env.TILLER_BROWSER;
}
