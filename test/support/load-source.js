// Lets Node import the TypeScript source, with prompts as text and with `require`, as the build does.
import { createRequire, register } from 'node:module';
import { register as registerTypeScript } from 'tsx/esm/api';

registerTypeScript();
register('./asset-loader.js', import.meta.url);
globalThis.require = createRequire(import.meta.url);
