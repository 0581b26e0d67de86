import { PNG } from 'pngjs';

/** A PNG of one colour, which is given as red, green, blue and opacity. */
export function picture(width = 4, height = 4, colour = [200, 200, 200, 200]) {
  const png = new PNG({ width, height });
  png.data.fill(Buffer.from(colour));
  return PNG.sync.write(png);
}

/** A PDF with one line of text on each page. */
export function pdf(texts, font = '/Subtype /Type1 /BaseFont /Helvetica') {
  const pageAt = (index) => 4 + 2 * index;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${texts.length} /Kids [${texts.map((_, index) => `${pageAt(index)} 0 R`).join(' ')}] >>`,
    `<< /Type /Font ${font} >>`,
    ...texts.flatMap((text, index) => {
      const content = `BT /F1 12 Tf 72 720 Td (${text}) Tj ET`;
      const resources = '/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>';
      return [
        `<< /Type /Page /Parent 2 0 R ${resources} /Contents ${pageAt(index) + 1} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + trailer, 'latin1');
}

/** The images of a Chat Completions request, in order. */
export function imagesIn({ messages }) {
  return messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .flatMap((part) => (part.image_url ? Buffer.from(part.image_url.url.split(',')[1], 'base64') : []));
}
