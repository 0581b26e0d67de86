import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import { decodeLines } from '../../text/decode.js';
import { destinationsIn, parseDestination } from './destinations.js';

const VARIABLE = /^(?:export )?(\w+) *= *["']?([^\s"']*)/gm;

/** The destinations that the variables and the `.env` files of a project name: as URLs, or as a host beside its port. */
export function configuredServices(root: string): string[] {
  const files = fs
    .readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.startsWith('.env'));
  const texts = files.map(({ name }) => orUndefined(() => decodeLines(fs.readFileSync(path.join(root, name)))) ?? '');
  const sources = [
    Object.entries(process.env).map(([name, value = '']) => [name, value] as const),
    ...texts.map((text) => [...text.matchAll(VARIABLE)].map(([, name = '', value = '']) => [name, value] as const)),
  ];
  const found = sources.flatMap((source) => {
    const variables = new Map(source);
    return source.flatMap(([name, value]) => {
      const port = /HOST(NAME)?$/.test(name) ? variables.get(name.replace(/HOST(NAME)?$/, 'PORT')) : undefined;
      return port ? (parseDestination(`${value}:${port}`) ?? []) : destinationsIn(value);
    });
  });
  return [...new Set(found)];
}
