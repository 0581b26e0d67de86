const ZERO_WIDTH_SPACE = '\u200b';

/** Notifications and quick picks turn `[label](command:…)` into a link and `$(name)` into an icon. This stays text. */
export function plainText(text: string): string {
  return text.replace(/[\]$](?=\()/g, `$&${ZERO_WIDTH_SPACE}`);
}
