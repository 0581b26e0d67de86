/** Fills the `{{name}}` places of a prompt in one pass, so that a value is never read as a template. */
export function fill(template: string, values: Record<string, string | number>): string {
  return template.trimEnd().replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`A prompt needs a value for {{${name}}}.`);
    return String(value);
  });
}
