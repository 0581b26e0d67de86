import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { platform } from '../platform/platform.js';
import { SANDBOX_MODES } from '../protocol/events/permissions.js';
import { ROLE_NAMES } from './roles.js';

const text = z.string().trim().min(1);
/** A deny rule with a doubled or no-break space would silently match nothing. */
const patterns = z.array(
  text
    .overwrite((pattern) => pattern.replace(/\s+/g, ' '))
    .refine((pattern) => !/^[A-Z]\w+\(.*\)$/.test(pattern), 'Expected the command itself, such as "git push *"'),
);
const places = z.array(
  z
    .string()
    .transform((given) => given.replace(/^~(?=$|[\\/])/, () => os.homedir()))
    .refine((place) => path.isAbsolute(place), 'Expected an absolute path, or one that starts with ~')
    .transform((place) => path.resolve(place)),
);

const hook = z.strictObject({ command: text, timeoutSeconds: z.number().positive().max(600).default(30) });
const toolHook = hook.extend({ tools: z.array(text.toLowerCase()).min(1).optional() });

/** What a workspace's file may say. */
export const workspaceLayer = z
  .strictObject({
    $schema: z.string(),
    role: z.enum(ROLE_NAMES),
    sandboxMode: z.enum(SANDBOX_MODES),
    /** False answers yes to every approval, but lifts no denial. */
    requireApproval: z.boolean(),
    /** The limit for each run. */
    maxCostUsd: z.number().positive(),
    /** Patterns in which `*` stands for any text, such as 'npm run *', 'fetch:*.python.org' or 'mcp:github/get_*'. */
    allow: patterns,
    deny: patterns,
    /** Paths outside the workspace that sandboxed commands cannot read. */
    hidden: places,
    hooks: z.strictObject({ before: z.array(toolHook), after: z.array(toolHook), end: z.array(hook) }).partial(),
  })
  .partial();

/** The files of the user and the administrator may also hold settings for this machine. */
export const machineLayer = workspaceLayer.extend({
  /** 'off' behaves as on a system that has no sandbox. */
  isolation: z.enum(['auto', 'off']).optional(),
  containerImage: text.optional(),
  /** Default: Podman if it is installed, else Docker. */
  containerEngine: z.enum(['podman', 'docker']).optional(),
  /** Folders outside the workspace that keep what sandboxed commands write. */
  writable: places.optional(),
});

export type PolicyLayer = z.output<typeof machineLayer>;
export type Hook = z.output<typeof toolHook>;
export type SecurityConfig = z.input<typeof machineLayer>;

export const WORKSPACE_POLICY = '.tiller/policy.json';

export function administratorsPolicy(): string {
  return path.join(platform.administratorsFolder(), 'policy.json');
}
