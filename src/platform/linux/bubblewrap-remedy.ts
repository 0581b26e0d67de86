// Works out the command that gives a Linux machine a working bubblewrap.
import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../base/errors.js';
import type { SandboxRemedy } from '../../protocol/events/permissions.js';
import { bash } from '../posix/shells.js';
import { findOnPath } from '../search-path.js';

const INSTALLS: Record<string, string[]> = {
  'apt-get': ['apt-get update', 'apt-get install -y bubblewrap'],
  dnf: ['dnf install -y bubblewrap'],
  pacman: ['pacman -S --needed --noconfirm bubblewrap'],
  zypper: ['zypper install -y bubblewrap'],
  apk: ['apk add bubblewrap util-linux-misc'],
};
const PROFILE = '/etc/apparmor.d/tiller-bwrap';

/** `settings` is the folder of the kernel's settings. Undefined if no known command would help, as inside a container. */
export function bubblewrapRemedy(settings = '/proc/sys'): SandboxRemedy | undefined {
  const installed = findOnPath(['bwrap']);
  const installs = installed ? [] : Object.entries(INSTALLS).find(([manager]) => findOnPath([manager]))?.[1];
  const program = installed ? fs.realpathSync.native(installed) : '/usr/bin/bwrap';
  const restriction = path.join(settings, 'kernel/apparmor_restrict_unprivileged_userns');
  const isRestricted = orUndefined(() => fs.readFileSync(restriction, 'utf8').trim()) === '1';
  // AppArmor reads its own patterns in a path.
  const addsProfile = isRestricted && /^[\w./-]+$/.test(program);
  if (!installs || (installs.length === 0 && !addsProfile)) return undefined;

  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const profile = ['abi <abi/4.0>,', `profile tiller-bwrap ${program} flags=(unconfined) {`, '  userns,', '}'];
  const allow = [
    `printf '%s\\n' ${profile.map((line) => bash.quote(line)).join(' ')} | ${sudo}tee ${PROFILE}`,
    `${sudo}apparmor_parser -r ${PROFILE}`,
  ];
  const steps = [...installs.map((step) => sudo + step), ...(addsProfile ? allow : [])];
  // One broken source of packages fails an update, and does not keep the install from working.
  return { kind: 'command', command: steps.join(' && ').replace('update &&', 'update;'), addsProfile };
}
