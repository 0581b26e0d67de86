import { loadYaml } from '../../base/large-packages.js';

const MAX_DESCRIPTION_CHARACTERS = 400;

interface ParsedMarkdown {
  description: string;
  body: string;
  /** A field of the front matter, by its name. */
  field: (name: string) => unknown;
}

/** Parses a skill, role or prompt file. Front matter that is not valid YAML is read as one field a line. */
export function parseFrontMatter(text: string): ParsedMarkdown {
  const [, front = '', body = text] = /^---\s*\n([^]*?)\n---([^]*)/.exec(text) ?? [];
  const document = loadYaml().parseDocument(front);
  const field = (name: string): unknown => {
    if (document.errors.length > 0) return new RegExp(`^${name}:(.*)`, 'm').exec(front)?.[1];
    const value: unknown = document.get(name);
    return loadYaml().isSeq(value) ? value.toJSON() : value;
  };
  const given = field('description');
  const line = typeof given === 'string' ? given : (/[^#\s].*/.exec(body)?.[0] ?? '');
  const description = line.replace(/\s+/g, ' ').trim().slice(0, MAX_DESCRIPTION_CHARACTERS).toWellFormed();
  return { description, body: body.trim(), field };
}
