/** The start of a text, and an ellipsis if there was more. */
export function truncated(text: string, maxCharacters: number): string {
  return text.length > maxCharacters ? `${text.slice(0, maxCharacters).toWellFormed()}…` : text;
}
