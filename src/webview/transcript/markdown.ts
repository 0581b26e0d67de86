import DOMPurify from 'dompurify';
import MarkdownIt, { type Token } from 'markdown-it';
import * as l10n from '@vscode/l10n';
import { highlight } from './highlight.js';
import { piecesOf, referenceIn, type Reference } from './references.js';

/** A paragraph, a list or a block of code. While a reply streams, only its last one has to be drawn again. */
export interface Block {
  source: string;
  /** The line at which the block starts. */
  line: number;
  /** HTML that is safe to insert. The sanitiser stands behind the parser, and the page's policy behind both. */
  render(): string;
}

const WEB_LINK = /^(https?:\/\/|mailto:)/i;

const markdown = new MarkdownIt({ html: false, linkify: true, highlight });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;
// Anything else, such as `command:`, stays text. Bare names are not links either: `main.py` is no web site.
markdown.validateLink = (url): boolean =>
  WEB_LINK.test(url) || (!url.startsWith('//') && referenceIn(url) !== undefined);
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// An image would be a request to an address that the model chose. Without this rule it is a link.
markdown.disable('image');

rules.text = (tokens, at): string =>
  piecesOf(tokens[at]?.content ?? '')
    .map(({ text, reference }) =>
      reference ? `<span${attributesOf(reference)}>${escapeHtml(text)}</span>` : escapeHtml(text),
    )
    .join('');
rules.code_inline = (tokens, at): string => {
  const code = tokens[at]?.content ?? '';
  return `<code${attributesOf(/[./]/.test(code) ? referenceIn(code) : undefined)}>${escapeHtml(code)}</code>`;
};
rules.link_open = (tokens, at): string => {
  const href = String(tokens[at]?.attrGet('href') ?? '');
  return WEB_LINK.test(href)
    ? `<a href="${escapeHtml(href)}">`
    : `<a${attributesOf(referenceIn(markdown.normalizeLinkText(href)))}>`;
};
for (const name of ['fence', 'code_block']) {
  const plain = rules[name];
  rules[name] = (...given): string => {
    const label = escapeHtml(l10n.t('Copy Code'));
    const button = `<button type="button" class="icon-button copy" aria-label="${label}"><span class="codicon codicon-copy"></span></button>`;
    return `<div class="code">${plain?.(...given).replace('<pre', '<pre tabindex="0"') ?? ''}${button}</div>`;
  };
}
rules.table_open = (): string => '<table tabindex="0">';

DOMPurify.setConfig({
  USE_PROFILES: { html: true },
  FORBID_TAGS: ['img', 'form', 'style'],
  FORBID_ATTR: ['style', 'title'],
  ALLOWED_URI_REGEXP: WEB_LINK,
  ADD_URI_SAFE_ATTR: ['start', 'tabindex', 'type'],
  IN_PLACE: true,
});
/** A document in which nothing loads or runs. The sanitiser would otherwise create one for each piece. */
const inert = document.implementation.createHTMLDocument();

/** `earlier` are the blocks of a prefix of the text. All but the last two are complete, and are reused. */
export function blocksOf(text: string, earlier: Block[] = []): Block[] {
  const complete = earlier.slice(0, -2);
  const skipped = earlier[complete.length]?.line ?? 0;
  const lines = text.split(/\r\n?|\n/).slice(skipped);
  const env = {};
  const groups: Token[][] = [];
  for (const token of markdown.parse(lines.join('\n'), env)) {
    if (token.level === 0 && token.nesting >= 0) groups.push([]);
    groups.at(-1)?.push(token);
  }
  const rest = groups.map((tokens): Block => {
    const [start = 0, end] = tokens[0]?.map ?? [];
    const render = (): string => sanitised(markdown.renderer.render(tokens, markdown.options, env));
    return { source: lines.slice(start, end).join('\n'), line: skipped + start, render };
  });
  return [...complete, ...rest];
}

function sanitised(html: string): string {
  const holder = Object.assign(inert.createElement('div'), { innerHTML: html });
  DOMPurify.sanitize(holder);
  return holder.innerHTML;
}

function attributesOf(reference: Reference | undefined): string {
  return reference ? ` data-path="${escapeHtml(reference.path)}" data-line="${reference.line ?? ''}"` : '';
}
