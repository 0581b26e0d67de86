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
  /** A font needs one of the character maps for Chinese, Japanese and Korean, which are too large to ship. */
  lacksText: boolean;
}

/** The package's own types do not resolve under Node's rules for modules. */
interface PdfDocument {
  numPages: number;
  getPage(number: number): Promise<{ getTextContent(): Promise<{ items: { str?: string; hasEOL?: boolean }[] }> }>;
}

export async function pdfText({ bytes, firstPage, maxPages, maxCharacters }: PdfRequest): Promise<PdfText> {
  let lacksText = false;
  class NoData {
    fetch({ kind }: { kind: string }): Promise<never> {
      lacksText ||= kind === 'cMapUrl';
      return Promise.reject(new Error(`No ${kind}.`));
    }
  }
  const options = { verbosity: 0, useWorkerFetch: false, BinaryDataFactory: NoData };
  const opening = getDocumentProxy(new Uint8Array(bytes), options) as Promise<PdfDocument>;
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
  return { pageCount, pages, lacksText };
}
