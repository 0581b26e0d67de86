import { createRequire } from 'node:module';

/** Koffi's addon, which calls the functions of a DLL. */
interface Koffi {
  load(library: string): { func(declaration: string): (...args: unknown[]) => unknown };
}

export type KernelFunctions<Declarations> = Record<keyof Declarations, (...args: unknown[]) => unknown>;

export const KOFFI = `@koromix/koffi-win32-${process.arch}`;

/** The functions of kernel32.dll that have these declarations in C. Throws if the addon does not load. */
export function kernelFunctions<Declarations extends Record<string, string>>(
  declarations: Declarations,
): KernelFunctions<Declarations> {
  const library = (createRequire(import.meta.url)(KOFFI) as Koffi).load('kernel32.dll');
  const functions = Object.entries(declarations).map(([name, text]) => [name, library.func(text)]);
  return Object.fromEntries(functions) as KernelFunctions<Declarations>;
}
