// Projects with real language servers, which are linked from Tiller's own packages.
import { Project } from './project.js';
import { openSession } from './session.js';

export const TSCONFIG =
  '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [], "lib": ["es2022"] }, "include": ["src"] }';

/** `compiler` is the package that stands for `typescript`. */
export function typeScriptProject(files, { compiler = 'typescript' } = {}) {
  const project = new Project({ '.gitignore': 'node_modules/\n', 'tsconfig.json': TSCONFIG, ...files }, { git: true });
  project.linkPackage('typescript', compiler);
  return project;
}

export function pythonProject(files) {
  const project = new Project({ '.gitignore': 'node_modules/\n', ...files }, { git: true });
  project.linkPackage('.bin/pyright-langserver');
  return project;
}

/** A session with the built-in servers on, once its script has run. */
export async function afterWork(project, script, options) {
  const opened = await openSession({ project, script, languageServers: {}, ...options });
  const result = await opened.session.run('Do the task.', { mode: 'quick' });
  return {
    ...opened,
    result,
    /** All that the model was told, in results and in notes. */
    told: () => [...opened.model.results(), ...opened.model.heard()].join('\n'),
    errors: () => opened.session.state.pendingWork.errors.map(({ path: file, line }) => `${file}:${line}`),
  };
}
