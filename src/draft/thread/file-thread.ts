// Whatever goes through a whole tree runs here. One file call that a busy disk stalls would else freeze the editor.
import { parentPort, type MessagePort } from 'node:worker_threads';
import { listFiles } from '../files/list-files.js';
import { findSecretFiles } from '../files/secret-paths.js';
import { placeIgnored } from '../replica/place.js';
import { removeIdleReplicas } from '../replica/pool.js';
import { ReplicaTree } from '../replica/replica-tree.js';
import { identify } from '../work/content-id.js';
import { link } from './link.js';

const JOBS = { findSecretFiles, identify, listFiles, placeIgnored, removeIdleReplicas };

const SERVICES = {
  replica: ReplicaTree.lease.bind(ReplicaTree),
  /** Runs one job, which `stop` ends early. */
  job: () => {
    const stopper = new AbortController();
    return {
      run: (name: keyof Jobs, input: never): Promise<unknown> => JOBS[name](input, stopper.signal),
      stop: () => stopper.abort(),
    };
  },
};

export type Jobs = typeof JOBS;
export type Services = typeof SERVICES;

parentPort?.on('message', ({ name, options, port }: { name: keyof Services; options: never; port: MessagePort }) => {
  let service: object | undefined;
  const host: object = link(port, () => (service ??= SERVICES[name](options, host as never)));
});
