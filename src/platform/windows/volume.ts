import path from 'node:path';
import { kernelFunctions, type KernelFunctions } from './kernel.js';

const DECLARATIONS = {
  getVolume: 'int GetVolumePathNameW(str16 file, void *volume, uint32 length)',
  getDriveType: 'uint32 GetDriveTypeW(void *volume)',
  getInformation:
    'int GetVolumeInformationW(void *volume, void *label, uint32 labelLength, void *serial, void *maxName, void *flags, void *fileSystem, uint32 length)',
};
const DRIVE_FIXED = 3;
/** A cloud drive usually calls itself a fixed disk too, with another file system. */
const LOCAL_FILE_SYSTEMS = ['NTFS', 'ReFS'];
/** In UTF-16 units. */
const BUFFER_LENGTH = 1024;

let kernel: KernelFunctions<typeof DECLARATIONS> | undefined;

/** Whether a folder is on a disk of this machine. The real path of a mapped drive is that of its share. */
export function isOnLocalDisk(realFolder: string): boolean {
  if (!/^[a-z]:\\$/i.test(path.win32.parse(realFolder).root)) return false;
  const { getVolume, getDriveType, getInformation } = (kernel ??= kernelFunctions(DECLARATIONS));
  const volume = Buffer.alloc(2 * BUFFER_LENGTH);
  if (!getVolume(realFolder, volume, BUFFER_LENGTH) || getDriveType(volume) !== DRIVE_FIXED) return false;
  const fileSystem = Buffer.alloc(2 * BUFFER_LENGTH);
  if (!getInformation(volume, null, 0, null, null, null, fileSystem, BUFFER_LENGTH)) return false;
  return LOCAL_FILE_SYSTEMS.some((name) => fileSystem.toString('utf16le').startsWith(`${name}\0`));
}
