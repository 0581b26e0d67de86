import fs from 'node:fs';
import * as z from 'zod';
import { readJsonLines } from '../store/json-lines.js';

const grantSchema = z.object({
  kind: z.enum([
    ...(['command', 'port', 'mcp'] as const),
    // A command that uses a container engine, and one that gets the real secrets.
    ...(['engine', 'secrets'] as const),
    // A destination for `fetch`, for a command that asks for it, and for checks.
    ...(['host', 'network', 'check-network'] as const),
    // Hooks, allow rules or an MCP server that the workspace brings.
    'trust',
    // One of the project's own test, build and lint commands, with any arguments, where there is no sandbox.
    'project',
    // An external agent's name, and after it a destination or that it may run without a sandbox.
    'agent',
  ]),
  name: z.string(),
});
const lineSchema = z.union([grantSchema, z.string().transform((name): Grant => ({ kind: 'command', name }))]);

/** One thing that the user has allowed. It matches only its exact name. */
export type Grant = z.infer<typeof grantSchema>;

/** What the user has allowed in one workspace: for this session, or always. The file has a JSON value a line. */
export class Grants {
  private readonly forSession: Grant[] = [];

  constructor(private readonly file: string) {}

  /** Lines that are not valid grants are ignored. */
  stored(): Grant[] {
    return readJsonLines(this.file, lineSchema);
  }

  has(grant: Grant): boolean {
    return this.namesOf(grant.kind).includes(grant.name);
  }

  namesOf(kind: Grant['kind']): string[] {
    return [...this.forSession, ...this.stored()].filter((grant) => grant.kind === kind).map(({ name }) => name);
  }

  add(grant: Grant, scope: 'session' | 'always'): void {
    if (scope === 'session') this.forSession.push(grant);
    else this.save([...this.without([grant]), grant]);
  }

  remove(grants: Grant[]): void {
    this.save(this.without(grants));
  }

  private without(grants: Grant[]): Grant[] {
    return this.stored().filter(
      ({ kind, name }) => !grants.some((other) => other.kind === kind && other.name === name),
    );
  }

  private save(grants: Grant[]): void {
    const lines = grants.map((grant) => `${JSON.stringify(grant.kind === 'command' ? grant.name : grant)}\n`);
    fs.writeFileSync(this.file, lines.join(''), { mode: 0o600 });
  }
}
