// Splits PowerShell text at the operators and the ends of statements that stand outside all quotes and brackets.

export interface Statement {
  /** Pipelines. Each but the first has the operator that stands before it. */
  parts: { operator?: string; text: string }[];
  /** The semicolon or line break after the statement, if any. */
  end: string;
  /** Whether each bracket in the statement has its partner there. */
  isClosed: boolean;
}

const HERE_STRING = String.raw`@(['"])\r?\n[^]*?^\1@`;
const STRING = String.raw`'[^']*'|"(?:\$\((?:[^()]|\([^()]*\))*\)|[^"\x60]|\x60[^])*"`;
const COMMENT = String.raw`<#[^]*?#>|(?<![^\s;])#.*`;
/** A line goes on after an operator, a pipe, a comma or a backtick. */
const CONTINUED = String.raw`(?:&&|\|\|?|,)\s*|\x60\r?[^]`;
const TOKEN = new RegExp([HERE_STRING, STRING, COMMENT, CONTINUED, '[^]'].join('|'), 'gm');

export function statementsOf(script: string): Statement[] {
  const statements: Statement[] = [];
  let part: Statement['parts'][number] = { text: '' };
  let parts = [part];
  let depth = 0;
  let isClosed = true;
  for (const [token] of script.matchAll(TOKEN)) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token) && --depth < 0) isClosed = false;
    if (depth === 0 && /^(&&|\|\|)/.test(token)) {
      part = { operator: token.trim(), text: '' };
      parts.push(part);
    } else if (depth === 0 && (token === ';' || token === '\n')) {
      statements.push({ parts, end: token, isClosed });
      part = { text: '' };
      parts = [part];
    } else part.text += token;
  }
  return [...statements, { parts, end: '', isClosed: isClosed && depth === 0 }];
}
