import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { withMounts } from '../../src/exec/bind.js';
import { whilePaused } from '../../src/exec/pause.js';
import { afterTest } from '../support/clean-up.js';
import { scratchFolder } from '../support/project.js';
import { eventually } from '../support/script.js';
import { needsSandbox } from '../support/systems.js';

describe('a pause', () => {
  it("holds a sandbox's processes, also one that has left its parent, and lets them go on after an error", async () => {
    await needsSandbox('bubblewrap');
    const folder = scratchFolder();
    const script = "(setsid sh -c 'while :; do echo >> count; sleep 0.01; done' &); sleep 60";
    const [program, ...args] = withMounts(['sh', '-c', script], folder, []);
    const child = spawn(program, args);
    // The pipes close once the loop has ended too, which would otherwise write to the folder while it is removed.
    const closed = once(child, 'close');
    afterTest(() => child.kill('SIGKILL') && closed);
    const count = () => fs.statSync(`${folder}/count`, { throwIfNoEntry: false })?.size ?? 0;
    await eventually(() => count() > 0);

    const counts = [];
    const work = async () => {
      counts.push(count(), await sleep(200).then(count));
      throw new Error('failed');
    };
    await assert.rejects(whilePaused([child.pid], work), /failed/);
    assert.equal(counts[0], counts[1]);
    await eventually(() => count() > counts[1]);
  });
});
