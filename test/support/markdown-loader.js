import fs from 'node:fs';

export function load(url, context, next) {
  if (!url.endsWith('.md')) return next(url, context);
  const source = `export default ${JSON.stringify(fs.readFileSync(new URL(url), 'utf8'))};`;
  return { format: 'module', source, shortCircuit: true };
}
