/** Takes CR, LF and CRLF alike for a line end, as the editor does. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
