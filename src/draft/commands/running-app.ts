// Tells the user's own running app from a service that a check may use. The app serves their files, and not the draft.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import { configuredServices } from '../../exec/network/configured-services.js';
import { localPort } from '../../exec/network/destinations.js';
import { listenerOn, type Listener } from '../../exec/network/listener.js';
import { filesWithAny } from '../../exec/ripgrep.js';
import { textAt } from '../files/project-text.js';

/** 'app': its process runs in the workspace. 'likely': only the project's files, or the port's number, say so. */
export type PortOwner = 'app' | 'likely' | 'service';

const DEV_SERVER_PORTS = [
  80, 443, 1234, 1313, 3000, 3001, 3333, 4000, 4173, 4200, 4321, 5000, 5001, 5173, 5174, 6006, 8000, 8080,
];
const DATABASE_PORTS = [1433, 1521, 3306, 5432, 5672, 6379, 9042, 9092, 9200, 11211, 27017];
/** These programs are often started from a project's folder, and serve none of its code. */
const SERVICE =
  /^(redis|valkey|postgres|mysqld|mariadbd|mongod|memcached|etcd|nats|minio|mailpit|mailhog|meilisearch|ssh|kubectl|cloud-sql-proxy|code-server|adb)/i;
/** These programs serve or forward whatever they are told to, so their own folder says nothing. */
const FRONT =
  /^(docker|com\.docker|rootlesskit|rootlessport|slirp4netns|pasta|gvproxy|conmon|nginx|caddy|httpd|apache)/;
const COMPOSE_FILE = /(^|\/)(docker-)?compose[\w.-]*\.ya?ml$/;
const TEST_FILE = /e2e|test|spec|cypress|playwright|wdio|smoke|features\//i;

export async function ownerOfPort(port: number, root: string): Promise<PortOwner> {
  if (DATABASE_PORTS.includes(port)) return 'service';
  const found = listenerOn(port);
  const program = path.basename(found?.argv[0] ?? '');
  if (SERVICE.test(program)) return 'service';
  const listener = FRONT.test(program) ? undefined : found;
  if (listener && runsProject(listener, root)) return 'app';

  const files = (await filesNaming(port, root)).map((file) => ({ file, text: textAt(root, file) }));
  if (files.some(({ text }) => new RegExp(`\\b${port}:(${DATABASE_PORTS.join('|')})\\b`).test(text))) return 'service';
  if (files.some(({ text }) => startsServer(text, port))) return 'likely';
  if (listener) return 'service';
  const composed = files.filter(({ file }) => COMPOSE_FILE.test(file));
  const containers = await Promise.all(composed.map(({ text }) => containerOn(port, text)));
  if (containers.includes('likely')) return 'likely';
  return containers.includes('service') || !DEV_SERVER_PORTS.includes(port) ? 'service' : 'likely';
}

export async function appPortsAmong(ports: Iterable<number>, root: string): Promise<number[]> {
  const apps: number[] = [];
  for (const port of ports) if ((await ownerOfPort(port, root)) === 'app') apps.push(port);
  return apps;
}

/** Whether a text has this number as a port, and not as a time limit or an amount. */
export function namesPort(text: string, port: number): boolean {
  return new RegExp(`(?:[\\w\\]]:|::|(?:port|listen\\w*)[^\\n]{0,24}?\\b|-p +)${port}\\b`, 'i').test(text);
}

/** Whether the project's tests, their configuration or `.env` name this port. */
export async function isNamedByTests(port: number, root: string): Promise<boolean> {
  if (configuredServices(root).includes(localPort(port))) return true;
  const files = (await filesNaming(port, root)).filter((file) => TEST_FILE.test(file));
  return [...files, '.env', '.env.local', '.env.test'].some((file) => namesPort(textAt(root, file), port));
}

/** A monorepo's servers are started from its top, above the folder that is open. */
function runsProject({ pid, cwd, argv }: Listener, root: string): boolean {
  if (pid === process.pid || pid === process.ppid) return false;
  const isTop = isWithin(cwd, root) && fs.existsSync(path.join(cwd, '.git'));
  return isTop || [cwd, ...argv].some((file) => path.isAbsolute(file) && isWithin(root, file));
}

function startsServer(text: string, port: number): boolean {
  const inCode = String.raw`\blisten\w*\(|\.run\(|\bPORT\b\W{0,6}(?:\|\||\?\?|,)`;
  const inScript = String.raw`runserver|(?:server?|dev|start|preview|[gu]\w*corn)\b[^\n]{0,80}(?:--port|-p|-l)\b`;
  const inSettings = String.raw`\b(?:webServer|devServer)\b[^}]{0,400}?`;
  const starts = new RegExp(String.raw`(?:(?:${inCode}|${inScript})[^\n]{0,40}?|${inSettings})\b${port}\b`);
  return starts.test(text.replace(/\b(?:docker|podman) run\b.*/g, ''));
}

/** A container that is built from the project, or that mounts its top, runs its code. */
async function containerOn(port: number, compose: string): Promise<PortOwner | undefined> {
  const { parseDocument } = await import('yaml');
  type Compose = { services?: Record<string, { build?: unknown; ports?: unknown; volumes?: unknown } | null> } | null;
  const document = parseDocument(compose, { merge: true });
  const services = Object.values((document.errors.length > 0 ? null : (document.toJS() as Compose))?.services ?? {});
  const service = services.find((found) => new RegExp(`\\b${port}\\b`).test(JSON.stringify(found?.ports ?? [])));
  if (!service) return undefined;
  return service.build || /"\.\/?(src|app)?\/?:/.test(JSON.stringify(service.volumes ?? [])) ? 'likely' : 'service';
}

function filesNaming(port: number, root: string): Promise<string[]> {
  const skipped = ['--no-hidden', '--max-filesize=256K', '--glob=!node_modules', '--glob=!*.{md,lock,svg,map}'];
  return filesWithAny([String(port)], root, ['--word-regexp', ...skipped]);
}
