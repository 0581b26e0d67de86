import fs from 'node:fs';

/** The expression that a file of each kind is imported as. */
const EXPRESSIONS = {
  '.md': (bytes) => JSON.stringify(bytes.toString()),
  '.wasm': (bytes) => `Buffer.from('${bytes.toString('base64')}', 'base64')`,
};

export function load(url, context, next) {
  const expressionOf = EXPRESSIONS[url.slice(url.lastIndexOf('.'))];
  if (!expressionOf) return next(url, context);
  const source = `export default ${expressionOf(fs.readFileSync(new URL(url)))};`;
  return { format: 'module', source, shortCircuit: true };
}
