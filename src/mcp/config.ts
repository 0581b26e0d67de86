// Reads the users' existing MCP files. VS Code lists servers under "servers", other tools under "mcpServers".
import fs from 'node:fs';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import { ConfigError, parseConfig, readConfig, requireDecoded } from '../guard/config-file.js';
import { decodeLines } from '../text/decode.js';

const stdio = z.object({
  type: z.literal('stdio').optional(),
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])).optional(),
  envFile: z.string().optional(),
  cwd: z
    .string()
    .overwrite((folder) => folder.replace(/^~(?=$|[\\/])/, () => '${userHome}'))
    .optional(),
});
const remote = z.object({
  type: z.enum(['http', 'streamable-http', 'sse']).optional(),
  url: z.string().min(1),
  headers: z.record(z.string(), z.string()).optional(),
  /** For a server that does not let clients register themselves. */
  oauth: z.object({ clientId: z.string().optional(), callbackPort: z.int().optional() }).optional().catch(undefined),
});
const common = z.looseObject({ disabled: z.boolean().optional(), timeoutSeconds: z.number().positive().optional() });
const input = z.object({
  id: z.string(),
  description: z.string().optional(),
  password: z.boolean().optional(),
  default: z.string().optional(),
  options: z.array(z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)])).optional(),
});
const table = z.record(z.string(), common).optional();
const fileSchema = z.object({ servers: table, mcpServers: table, inputs: z.array(input).default([]) });

export type RemoteLaunch = z.output<typeof remote>;
export type Launch = z.output<typeof stdio> | RemoteLaunch;
/** A value that the file leaves to the user, such as a token. */
export type McpInput = z.output<typeof input>;

export interface ServerEntry {
  name: string;
  file: string;
  launch: Launch;
  /** The limit for starting the server, and for each call. */
  timeoutMs: number;
  /** The inputs that `launch` refers to. */
  inputs: McpInput[];
}

const DEFAULT_SECONDS = 60;

/** Each server of a file, or its error. If the whole file is invalid, the result is that one error. */
export function serversIn(file: string): (ServerEntry | ConfigError)[] {
  const parsed = orConfigError(() => parseConfig(file, fileSchema, readConfig(file)));
  if (parsed instanceof ConfigError) return [parsed];
  const { inputs, ...tables } = parsed;
  return Object.entries(tables).flatMap(([field, servers]) =>
    Object.entries(servers)
      .filter(([, { disabled }]) => !disabled)
      .map(([name, given]) =>
        orConfigError(() => {
          const isRemote = given.type === undefined ? 'url' in given : given.type !== 'stdio';
          const launch = parseConfig<Launch>(file, isRemote ? remote : stdio, given, [field, name]);
          const used = inputs.filter(({ id }) => JSON.stringify(launch).includes(`\${input:${id}}`));
          return { name, file, launch, timeoutMs: (given.timeoutSeconds ?? DEFAULT_SECONDS) * 1000, inputs: used };
        }),
      ),
  );
}

/** The variables that a server's `envFile` sets. */
export function variablesIn(envFile: string): NodeJS.Dict<string> {
  // Node takes a line of spaces for the start of the next name.
  const text = decodeLines(fs.readFileSync(envFile)).replace(/^[ \t]+$/gm, '');
  return requireDecoded(envFile, parseEnv(text));
}

function orConfigError<T>(read: () => T): T | ConfigError {
  try {
    return read();
  } catch (error) {
    if (error instanceof ConfigError) return error;
    throw error;
  }
}
