// Tells the user's own running app from a service that a check may use. The app serves their files, and not the draft.
import fs from 'node:fs';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { pathWithin } from '../../draft/paths.js';
import { textAt } from '../../draft/project-text.js';
import { listenerOn, type Listener } from '../../exec/network/listener.js';
import { runProgram } from '../../exec/run-program.js';

/** 'unknown': the port is one that dev servers use, and the process behind it cannot be seen. */
export type PortOwner = 'app' | 'service' | 'unknown';

const DEV_SERVER_PORTS = [
  1234, 1313, 3000, 3001, 3333, 4000, 4173, 4200, 4321, 5000, 5001, 5173, 5174, 6006, 8000, 8080,
];
/** These are often started from a project's folder, and serve none of its code. */
const SERVICE =
  /^(redis|valkey|postgres|mysqld|mariadbd|mongod|memcached|etcd|nats|minio|mailpit|mailhog|meilisearch|ssh|kubectl|cloud-sql-proxy|code-server|adb)/i;
/** These hold a port for a container. */
const FORWARDER = /^(docker|com\.docker|rootlesskit|rootlessport|slirp4netns|pasta|gvproxy|conmon)/;
const COMPOSE_FILE = /(^|\/)(docker-)?compose[\w.-]*\.ya?ml$/;
const TEST_FILE = /e2e|test|spec|cypress|playwright|wdio|smoke|features\//i;

export async function ownerOfPort(port: number, root: string): Promise<PortOwner> {
  const found = listenerOn(port);
  const program = path.basename(found?.argv[0] ?? '');
  if (SERVICE.test(program)) return 'service';
  const listener = FORWARDER.test(program) ? undefined : found;
  if (listener && runsProject(listener, root)) return 'app';

  const files = await filesNaming(port, root);
  if (files.some((file) => startsServer(textAt(root, file), port))) return 'app';
  if (listener) return 'service';
  const containers = await Promise.all(
    files.filter((file) => COMPOSE_FILE.test(file)).map((file) => containerOn(port, textAt(root, file))),
  );
  if (containers.includes('app')) return 'app';
  return containers.includes('service') || !DEV_SERVER_PORTS.includes(port) ? 'service' : 'unknown';
}

/** Whether the project's tests, or their configuration, name this port. */
export async function isNamedByTests(port: number, root: string): Promise<boolean> {
  return (await filesNaming(port, root)).some((file) => TEST_FILE.test(file));
}

/** A monorepo's servers are started from its top, above the folder that is open. */
function runsProject({ pid, cwd, argv }: Listener, root: string): boolean {
  if (pid === process.pid || pid === process.ppid) return false;
  const isTop = pathWithin(cwd, root) !== undefined && fs.existsSync(path.join(cwd, '.git'));
  return isTop || [cwd, ...argv].some((file) => path.isAbsolute(file) && pathWithin(root, file) !== undefined);
}

function startsServer(text: string, port: number): boolean {
  const starts = String.raw`(?:\blisten\w*\(|\.run\(|runserver|(?:serve[r]?|dev|start|preview|[gu]\w*corn)\b[^\n]{0,80}(?:--port|-p|-l)\b|\bPORT\b\W{0,6}(?:\|\||\?\?|,))[^\n]{0,40}?`;
  const configured = String.raw`\b(?:webServer|devServer)\b[^}]{0,400}?`;
  return new RegExp(String.raw`(?:${starts}|${configured})\b${port}\b`).test(text);
}

/** A container that is built from the project, or that mounts its top, runs its code. */
async function containerOn(port: number, compose: string): Promise<PortOwner> {
  const { parseDocument } = await import('yaml');
  type Compose = { services?: Record<string, { build?: unknown; ports?: unknown; volumes?: unknown } | null> } | null;
  const document = parseDocument(compose, { merge: true });
  const services = Object.values((document.errors.length > 0 ? null : (document.toJS() as Compose))?.services ?? {});
  const service = services.find((found) => new RegExp(`\\b${port}\\b`).test(JSON.stringify(found?.ports ?? [])));
  if (!service) return 'unknown';
  return service.build || /"\.\/?(src|app)?\/?:/.test(JSON.stringify(service.volumes ?? [])) ? 'app' : 'service';
}

async function filesNaming(port: number, root: string): Promise<string[]> {
  const flags = [
    '--no-config',
    '--no-messages',
    '--files-with-matches',
    '--null',
    '--word-regexp',
    '--max-filesize=256K',
  ];
  const skipped = ['--glob=!node_modules', '--glob=!*.{md,lock,svg,map}'];
  const { stdout } = await runProgram(rgPath, [...flags, ...skipped, String(port), '.'], { cwd: root, reject: false });
  return stdout
    .split('\0')
    .filter(Boolean)
    .map((file) => file.replaceAll('\\', '/').replace(/^\.\//, ''));
}
