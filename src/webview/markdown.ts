import DOMPurify from 'dompurify';
import MarkdownIt from 'markdown-it';
import { highlight } from './highlight.js';

const WEB_LINK = /^(https?:\/\/|mailto:)/i;

const markdown = new MarkdownIt({ html: false, linkify: true, highlight });
// Anything else, such as `command:`, stays text. Bare names are not links either: `main.py` is no web site.
markdown.validateLink = (url): boolean => WEB_LINK.test(url);
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// An image would be a request to an address that the model chose. Without this rule it is a link.
markdown.disable('image');

/** HTML that is safe to insert. The sanitiser stands behind the parser, and the page's policy behind both. */
export function renderMarkdown(text: string): string {
  return DOMPurify.sanitize(markdown.render(text), {
    USE_PROFILES: { html: true },
    FORBID_TAGS: ['img', 'form', 'style'],
    FORBID_ATTR: ['style', 'title'],
    ALLOWED_URI_REGEXP: WEB_LINK,
    ADD_URI_SAFE_ATTR: ['start'],
  });
}
