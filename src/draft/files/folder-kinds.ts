// What a folder's name says that it holds.

const DEPENDENCIES = /(^|\/)(node_modules|site-packages|\.?venv|vendor|\.yarn|\.pnpm-store|Pods|\.tox)(\/|$)/;
const BUILD_OUTPUT =
  /(^|\/)(target|_?build|dist|out|bin|obj|coverage|cmake-build-[^/]*|\.(next|nuxt|turbo|cache|gradle|build|zig-cache))$/;

/** Whether a path is, or lies in, a folder of installed packages. */
export function isDependency(file: string): boolean {
  return DEPENDENCIES.test(file);
}

export function isBuildFolder(folder: string): boolean {
  return BUILD_OUTPUT.test(folder);
}
