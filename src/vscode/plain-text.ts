const ZERO_WIDTH_SPACE = '\u200b';

/** Keeps notifications and quick picks from showing `[label](command:…)` as a link and `$(name)` as an icon. */
export function plainText(text: string): string {
  return text.replace(/[\]$](?=\()/g, `$&${ZERO_WIDTH_SPACE}`);
}
