import { platform } from '../../src/platform/platform.js';
import { Project } from './project.js';

/** A project with enough other files, in `many`, for it and its replicas to be watched. */
export function largeProject(files = {}, options = { git: true }) {
  const count = platform.minWatchedEntries + 100;
  const many = Array.from({ length: count }, (_, number) => [`many/${number % 10}/${number}`, '']);
  return new Project({ ...Object.fromEntries(many), ...files }, options);
}
