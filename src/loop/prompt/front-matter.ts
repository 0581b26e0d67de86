import { orUndefined } from '../../base/errors.js';
import { loadYaml } from '../../base/large-packages.js';

const MAX_DESCRIPTION_CHARACTERS = 400;

interface ParsedMarkdown {
  description: string;
  body: string;
  /** A field of the front matter, by its name. */
  field: (name: string) => unknown;
}

/** Parses a rule, skill, role or prompt file. A field that is not valid YAML is read as text, and spoils no other. */
export function parseFrontMatter(text: string): ParsedMarkdown {
  const [, front = '', body = text] = /^---[ \t]*\n([^]*?)(?<=\n)---+[ \t]*(?:\n|$)([^]*)/.exec(text) ?? [];
  const field = (name: string): unknown =>
    (fieldsIn(front) ?? fieldsIn(sourceOf(name, front)) ?? looseField(name, front))[name] ?? undefined;
  const given = field('description');
  const line = typeof given === 'string' ? given : (/[^#\s].*/.exec(body)?.[0] ?? '');
  const description = line.replace(/\s+/g, ' ').trim().slice(0, MAX_DESCRIPTION_CHARACTERS).toWellFormed();
  return { description, body: body.trim(), field };
}

/** The items of a field that is a list, or text with commas. A comma in braces or parentheses is part of its item. */
export function itemsOf(field: unknown): string[] {
  return [field ?? []]
    .flat()
    .flatMap(
      (item) =>
        (typeof item === 'string' ? item : JSON.stringify(item)).match(/(?:\{[^{}]*\}|\([^()]*\)|[^,\n])+/g) ?? [],
    )
    .map((item) => item.replace(/^[\s'"]+|[\s'"]+$/g, ''))
    .filter(Boolean);
}

function fieldsIn(yaml: string): Record<string, unknown> | undefined {
  if (yaml.trim() === '') return {};
  const value = orUndefined((): unknown => loadYaml().parse(yaml, { logLevel: 'error' }));
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined;
}

/** A field's lines, up to the next field. */
function sourceOf(name: string, front: string): string {
  return front.split(/^(?=[\w-]+:)/m).find((part) => part.startsWith(`${name}:`)) ?? '';
}

/** Such as `description: Use when: asked`, or a list of globs without quotes. */
function looseField(name: string, front: string): Record<string, unknown> {
  const value = sourceOf(name, front)
    .slice(name.length + 1)
    .trim();
  if (value.startsWith('- ')) return { [name]: [...value.matchAll(/^\s*- +(.*)/gm)].map(([, item]) => item) };
  if (/^\[[^]*\]$/.test(value)) return { [name]: itemsOf(value.slice(1, -1)) };
  return { [name]: value.replace(/^[>|][+-]?\s/, '').replace(/^(['"])([^]*)\1$/, '$2') };
}
