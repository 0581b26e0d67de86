import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { runProcess } from '../../src/exec/run-process.js';
import { scratchFolder } from '../support/project.js';

/** A program of the conda environment for Windows. */
export const tool = (name) => path.join(process.env.WINDOWS_TOOLS, name);

export const exec = (program, args, options) => promisify(execFile)(program, args, { windowsHide: true, ...options });

export async function runIn(shell, line, { cwd = scratchFolder(), ...options } = {}) {
  const { argv, env } = shell.launch(line, { env: process.env });
  const limits = { timeoutMs: 60_000, signal: new AbortController().signal, ...options };
  const { end, output } = await runProcess(argv, { cwd, env }, limits);
  return { code: end.code ?? end.kind, output: output.trim(), cwd };
}

/** Whether a process that adds to this file ten times a second still does. */
export async function isTicking(file) {
  const { size } = fs.statSync(file);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  return fs.statSync(file).size > size;
}
