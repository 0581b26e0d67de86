// Finds the command that serves a project's app while it is being worked on.
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import { isDependency } from '../draft/files/folder-kinds.js';
import { ancestorsOf, childOf, parentOf } from '../draft/files/paths.js';
import { interpreterWord } from '../exec/python/environment.js';
import { shellQuote } from '../exec/shell.js';
import { platform } from '../platform/platform.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { packageManagerOf } from '../verify/check/scripts.js';

const names = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.object({ scripts: names, dependencies: names }).catch({ scripts: {}, dependencies: {} });

const SCRIPTS = ['dev', 'start', 'serve', 'develop', 'dev:web', 'docs:dev', 'storybook'];
const DEV_SERVER = new RegExp(
  String.raw`(?<![\w./-])(${[
    ...['vite(?! build)', 'next(?! build| start)', 'nux[ti] dev', 'astro dev', 'ng serve', 'parcel(?! build| watch)'],
    ...[
      '(react-scripts|craco|docusaurus) start',
      'webpack(-dev-server| serve)',
      'vue-cli-service serve',
      'gatsby develop',
    ],
    ...[
      '(remix|remix vite:|react-router|vitepress|storybook|wrangler|rsbuild|vinxi) ?dev',
      'rspack serve',
      'ember serve',
    ],
    ...['(eleventy|esbuild).* --serve(dir)?', 'http-server', 'live-server', 'browser-sync', 'serve', 'sirv'],
  ].join('|')})(?![\w:./-])`,
);
const WEB_FRAMEWORK = /^(express|fastify|koa|hono|@hapi\/hapi|@nestjs\/core|next|nuxt|react-dom|vue|svelte)$/;
const MARKS_APP = /(^|\/)(package\.json|manage\.py)$/;
const MAX_FOLDERS = 30;

/** The app that holds a changed file comes first, then the one at the top, and then any other. It reads the draft. */
export async function devServerCommand(context: AgentContext): Promise<string | undefined> {
  const changed = context.draft.changeSet.all().flatMap(({ path: file }) => ancestorsOf(file));
  const nearTop = (await context.project()).filesNearTop().filter((file) => MARKS_APP.test(file));
  const folders = [...changed.sort((a, b) => b.length - a.length), '', ...nearTop.map(parentOf)];
  const candidates = [...new Set(folders)].filter((folder) => !isDependency(folder));
  for (const folder of new Set([...candidates.slice(0, MAX_FOLDERS), ''])) {
    const command = await commandIn(folder, context);
    if (command) return folder ? `cd ${shellQuote(folder)} && ${command}` : command;
  }
  return undefined;
}

async function commandIn(folder: string, { cwd, draft }: AgentContext): Promise<string | undefined> {
  const textOf = async (name: string): Promise<string> => {
    const file = await draft.files.open(childOf(folder, name)).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    return file?.text ?? '';
  };
  const { scripts, dependencies } = manifestSchema.parse(parse(await textOf('package.json')));
  const script =
    SCRIPTS.find((name) => DEV_SERVER.test(scripts[name] ?? '')) ??
    (Object.keys(dependencies).some((name) => WEB_FRAMEWORK.test(name))
      ? SCRIPTS.find((name) => scripts[name] && !/\b(tsc|tsup|rollup|build)\b[^&]*$/.test(scripts[name]))
      : undefined);
  if (script) {
    const manager = packageManagerOf(path.join(cwd, folder));
    // Next.js listens on every address, and takes no variable that would keep it from that.
    const isNext = /^next( dev)?( --[\w-]+)*$/.test(scripts[script] ?? '');
    return `${manager} run ${script}${isNext ? `${manager === 'npm' ? ' --' : ''} -H 127.0.0.1` : ''}`;
  }

  const python = (): string => {
    const { python: environment } = draft.commands;
    return environment ? interpreterWord(environment, path.join(cwd, folder)) : platform.isPosix ? 'python3' : 'python';
  };
  if ((await textOf('manage.py')).includes('django')) return `${python()} manage.py runserver`;
  if (folder !== '') return undefined;
  if (await textOf('bin/rails')) return 'bin/rails server';
  if (await textOf('mkdocs.yml')) return 'mkdocs serve';
  if (await textOf('hugo.toml')) return 'hugo server';
  return (await textOf('index.html')) ? `${python()} -m http.server --bind 127.0.0.1 0` : undefined;
}
