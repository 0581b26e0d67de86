import path from 'node:path';

/** In the extension's bundle this stands in for `@vscode/ripgrep`, whose binary the build puts beside it. */
export const rgPath = path.join(__dirname, 'bin', process.platform === 'win32' ? 'rg.exe' : 'rg');
