// Packs what is in dist/ as tiller.vsix. It holds this machine's ripgrep, so it is for this platform alone.
import { createVSIX } from '@vscode/vsce';

await createVSIX({
  packagePath: 'tiller.vsix',
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
