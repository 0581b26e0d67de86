import { getDocumentProxy } from 'unpdf';
import { Refusal } from '../base/errors.js';

export interface PdfRequest {
  bytes: Uint8Array;
  /** Counted from 1. A negative number counts from the end. */
  firstPage: number;
  maxPages: number;
  /** No further page is read once the text is this long. */
  maxCharacters: number;
}

export interface PdfText {
  pageCount: number;
  pages: { number: number; text: string }[];
}

/** The package's own types do not resolve under Node's rules for modules. */
interface PdfDocument {
  numPages: number;
  getPage(number: number): Promise<{ getTextContent(): Promise<{ items: { str?: string; hasEOL?: boolean }[] }> }>;
}

export async function pdfText({ bytes, firstPage, maxPages, maxCharacters }: PdfRequest): Promise<PdfText> {
  const opening = getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }) as Promise<PdfDocument>;
  const pdf = await opening.catch((error: unknown) => {
    throw error instanceof Error && error.name === 'PasswordException' ? new Refusal('needs a password.') : error;
  });
  const pageCount = pdf.numPages;
  const first = Math.max(1, firstPage < 0 ? pageCount + 1 + firstPage : firstPage);
  const pages: PdfText['pages'] = [];
  let characters = 0;
  for (let number = first; number <= pageCount && pages.length < maxPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    const text = items.map(({ str = '', hasEOL }) => (hasEOL ? `${str}\n` : str)).join('');
    characters += text.length;
    if (characters > maxCharacters && pages.length > 0) break;
    pages.push({ number, text: text.trim() });
  }
  return { pageCount, pages };
}
