import fs from 'node:fs';
import * as z from 'zod';
import { orUndefined } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import type { Events } from '../protocol/events/events.js';
import type { TrustRequest } from '../protocol/questions.js';
import { readJsonLines } from '../store/json-lines.js';
import type { Grants } from './grants.js';
import type { Secrets } from './secrets.js';
import { changesSince, fingerprintOf, fingerprintSchema } from './trust-changes.js';
import { grantFor, type Trustable } from './trust.js';

const versionSchema = z.object({
  file: z.string(),
  server: z.string().optional(),
  digest: z.string(),
  /** Names the key of the hashes. Hashes from another key cannot be compared. */
  keyId: z.string(),
  fingerprint: fingerprintSchema,
});
/** The content of a server or a policy, as the user answered for it. */
type Version = z.infer<typeof versionSchema>;

interface Dependencies {
  /** Holds the trusted version of each server and policy that was last in use, a JSON value a line. */
  file: string;
  grants: Grants;
  secrets: Pick<Secrets, 'standInOptions' | 'redact'>;
  /** The main agent's, since an answer holds for every agent. */
  events: Events;
}

/** What the user has trusted in a workspace, and what they have declined in this session. */
export class TrustAnswers {
  private readonly declined: Version[] = [];
  /** The digest that this session last stored for each subject. */
  private readonly stored = new Map<string, string>();

  constructor(private readonly deps: Dependencies) {}

  /** Undefined if the user has not answered for the content as it is now. */
  answerTo(request: Trustable): boolean | undefined {
    const { name } = grantFor(request);
    if (!this.deps.grants.has(grantFor(request)))
      return this.declined.some((version) => grantFor(version).name === name) ? false : undefined;
    this.store(request);
    return true;
  }

  /** The request as the user sees it, with what has changed since they trusted it, or else since they declined it. */
  questionFor(request: Trustable): TrustRequest {
    const { grants, secrets } = this.deps;
    const { parts, ...question } = request;
    const isSame = (version: Version): boolean => subjectOf(version) === subjectOf(request);
    const wasTrusted = grants.namesOf('trust').some((name) => name.replace(/ \w+$/, '') === subjectOf(request));
    const earlier = wasTrusted
      ? this.versions().find((version) => isSame(version) && grants.has(grantFor(version)))
      : this.declined.findLast(isSame);
    if (!earlier && !wasTrusted) return question;

    const changes = earlier?.keyId === this.keyId ? changesSince(earlier.fingerprint, parts(), this.key) : [];
    // A value may come from a file that the card does not show, such as .npmrc.
    for (const change of changes) if (change.values) change.values = change.values.map((one) => secrets.redact(one));
    const isKnown = changes.length > 0 || earlier?.digest === request.digest;
    return { ...question, earlier: { wasTrusted, changes: isKnown ? changes : undefined } };
  }

  record(request: Trustable, isTrusted: boolean): void {
    const { grants, events } = this.deps;
    const { file, server, digest } = request;
    events.record({ type: 'trust', file, server, digest, isTrusted });
    if (!isTrusted) return void this.declined.push(this.versionOf(request));
    grants.add(grantFor(request), 'always');
    const others = this.declined.filter((version) => subjectOf(version) !== subjectOf(request));
    this.declined.splice(0, Infinity, ...others);
    this.store(request);
  }

  /** If the file cannot be written, a later card only says less. */
  private store(request: Trustable): void {
    const subject = subjectOf(request);
    if (this.stored.get(subject) === request.digest) return;
    this.stored.set(subject, request.digest);
    orUndefined(() => {
      const versions = [...this.versions().filter((other) => subjectOf(other) !== subject), this.versionOf(request)];
      const lines = versions.map((version) => `${JSON.stringify(version)}\n`);
      fs.writeFileSync(this.deps.file, lines.join(''), { mode: 0o600 });
    });
  }

  private versions(): Version[] {
    return readJsonLines(this.deps.file, versionSchema);
  }

  private versionOf({ file, server, digest, parts }: Trustable): Version {
    return { file, server, digest, keyId: this.keyId, fingerprint: fingerprintOf(parts(), this.key) };
  }

  private get key(): string {
    return this.deps.secrets.standInOptions().key;
  }

  private get keyId(): string {
    return sha256('id', this.key);
  }
}

/** A grant's name without its digest. */
function subjectOf({ file, server }: Pick<TrustRequest, 'file' | 'server'>): string {
  return grantFor({ file, server, digest: '' }).name;
}
