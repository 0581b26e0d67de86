import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import { repositoryNeutralEnv } from '../exec/git.js';
import { usersEnv } from '../exec/users-env.js';
import type { ProviderData } from '../protocol/events/events.js';
import { SecretFinder } from '../secrets/secret-finder.js';
import { hasMarker, keyIn, REDACTED, sealed, unsealed, withPlainMarkers } from '../secrets/secret-markers.js';
import { isLongEnough, secretsInVariable } from '../secrets/secret-values.js';
import { replaceSecrets, type StandInOptions } from '../secrets/stand-ins.js';
import { defaultHome } from '../store/home.js';
import { copyLoginFiles, type LoginFileCopy } from './secret-logins.js';

export { REDACTED };

const PROVIDER_KEY =
  /^(TILLER|OPENAI|AZURE_OPENAI|OPENROUTER|ANTHROPIC|GEMINI|GOOGLE|DEEPSEEK|HUNYUAN|MISTRAL|GROQ|XAI|TOGETHER|MOONSHOT|DASHSCOPE)_(API_KEY|AUTH_TOKEN)$/i;
/** An event's fields that name things rather than quote them. A secret that equals a folder's name must not move a file. */
const IDENTIFIERS = new Set([
  ...['type', 'kind', 'status', 'decision', 'undone', 'cause', 'layer', 'scope', 'outcome', 'topic', 'name', 'model'],
  ...['path', 'cwd', 'filledFolder', 'id', 'callId', 'runId', 'batch', 'hunks', 'digest', 'key', 'base64'],
  ...['state', 'role', 'level', 'comparison', 'winner', 'commit'],
]);
/** An event's fields that are run later, or that go back to the server that signed them. */
const EXACT = new Set(['command', 'check', 'declinedCheck', 'joined', 'leavesOut', 'covers', 'arguments', 'opaque']);
const MAX_SECRETS = 10_000;

/** The values that must reach neither a model nor the log. Each stays secret for the session, unless it proves public. */
export class Secrets {
  private readonly known = new Set<string>();
  private readonly publicValues = new Set<string>();
  private readonly providerKeys = new Set<string>();
  private finder: SecretFinder | undefined;
  private storedKey: string | undefined;

  /** `store` is Tiller's own folder, which keeps the key for sealed markers and stand-ins. `variables` are the user's. */
  constructor(
    private readonly store = defaultHome(),
    private readonly variables: () => Record<string, string | null> | undefined = () => undefined,
  ) {
    this.addVariables(process.env);
    this.addVariables(variables());
  }

  /** The secrets that may still prove public. A provider's key never does. */
  get values(): string[] {
    return [...this.known].filter((value) => !this.providerKeys.has(value));
  }

  /** A short value gets a stand-in where it is set, and is not redacted. */
  add(values: string[]): void {
    for (const value of values) {
      if (this.known.has(value) || this.publicValues.has(value) || this.known.size >= MAX_SECRETS) continue;
      this.known.add(value);
      if (isLongEnough(value)) this.finder?.add(value);
    }
  }

  addProviderKeys(keys: string[]): void {
    const named = Object.keys(process.env).flatMap((name) => (PROVIDER_KEY.test(name) && process.env[name]) || []);
    const values = [...keys, ...named].filter(isLongEnough);
    for (const key of values) {
      this.providerKeys.add(key);
      this.publicValues.delete(key);
    }
    this.add(values);
  }

  /** For values that tracked files hold. The model reads those files, and redaction would only garble them. */
  makePublic(values: string[]): void {
    if (values.length === 0) return;
    for (const value of values.filter((one) => !this.providerKeys.has(one))) {
      this.known.delete(value);
      this.publicValues.add(value);
    }
    this.finder = undefined;
  }

  /** The environment with real values, which holds no provider's key under any name. */
  environment(): NodeJS.ProcessEnv {
    const isKey = ([name, value = '']: [string, string | undefined]): boolean =>
      PROVIDER_KEY.test(name) || this.providerKeys.has(value);
    const given = this.variables();
    this.addVariables(given);
    return Object.fromEntries(
      Object.entries(usersEnv(repositoryNeutralEnv(), given)).filter((variable) => !isKey(variable)),
    );
  }

  /** The environment for the model's commands. */
  environmentWithStandIns(): NodeJS.ProcessEnv {
    const options = this.standInOptions();
    const variables = Object.entries(this.environment()).map(([name, value = '']): [string, string] => {
      const isKnown = isLongEnough(value) && this.known.has(value);
      return [name, replaceSecrets(value, isKnown ? [value] : secretsInVariable(name, value), options)];
    });
    return Object.fromEntries(variables);
  }

  secretVariables(): string[] {
    const real = this.environment();
    const madeUp = this.environmentWithStandIns();
    return Object.keys(real).filter((name) => real[name] !== madeUp[name]);
  }

  /** Copies with stand-ins of files such as ~/.npmrc, for a sandbox to show in their place. */
  loginFileCopies(): LoginFileCopy[] {
    return copyLoginFiles(path.join(this.store, 'stand-ins'), this.standInOptions());
  }

  standInOptions(): StandInOptions {
    return { key: this.key, publicValues: [...this.publicValues].sort() };
  }

  redact(text: string): string {
    return this.replace(withPlainMarkers(text), () => REDACTED);
  }

  /** A copy of an event, or of any plain data, with its text redacted. What must stay exact gets sealed markers. */
  redactAll<T>(value: T): T {
    return mapText(value, (text, isExact) => (isExact ? this.seal(text) : this.redact(text)));
  }

  /** A command as the log has it. A session holds and compares commands in this form, and reveals one to run it. */
  seal(command: string): string {
    return this.replace(command, (secret) => sealed(secret, this.key));
  }

  /** The original of a logged command. Throws if a secret cannot be put back, since a different command would run. */
  reveal(command: string): string {
    const given = this.unseal(command);
    if (!hasMarker(given)) return given;
    const shown = withPlainMarkers(command);
    throw new Refusal(l10n.t('{0} is not run, because a secret in it was redacted. Give the command again.', shown));
  }

  unseal(text: string): string {
    return unsealed(text, () => this.key);
  }

  /** A server's data as the server sent it. Undefined if that cannot be restored, since a server refuses altered data. */
  revealOpaque(opaque: ProviderData): ProviderData | undefined {
    const given = mapText(opaque, (text) => this.unseal(text), true);
    const json = JSON.stringify(given);
    return withPlainMarkers(json) === json ? given : undefined;
  }

  private addVariables(variables: Record<string, string | null | undefined> = {}): void {
    this.add(Object.entries(variables).flatMap(([name, value]) => secretsInVariable(name, value ?? '')));
  }

  private get key(): string {
    return (this.storedKey ??= keyIn(this.store));
  }

  private replace(text: string, markerFor: (secret: string) => string): string {
    this.finder ??= new SecretFinder([...this.known].filter(isLongEnough));
    let result = '';
    let done = 0;
    for (const { start, end } of this.finder.spansIn(text)) {
      result += text.slice(done, start) + markerFor(text.slice(start, end));
      done = end;
    }
    return result + text.slice(done);
  }
}

function mapText<T>(value: T, change: (text: string, isExact: boolean) => string, isExact = false): T {
  if (typeof value === 'string') return change(value, isExact) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapText(item, change, isExact)) as T;
  const fields = Object.entries(value as Record<string, unknown>).map(([name, field]) => [
    name,
    IDENTIFIERS.has(name) ? field : mapText(field, change, isExact || EXACT.has(name)),
  ]);
  return Object.fromEntries(fields) as T;
}
