import { randomBytes } from 'node:crypto';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, OrchError } from './errors.js';

const PROBE_BYTES = 2 ** 20;
const LITTLE_BYTES = 2 * 2 ** 30;
const NO_SPACE = /no space left on device|\bENOSPC\b|disk is full/i;

/**
 * For a program that has failed with `output`: an error if the disk of one of the folders is to blame. It is when it
 * takes no more, or when it has little room and the program said so, as many remove what they had half written.
 */
export function lackOfSpace(output: string, folders: string[]): OrchError | undefined {
  const full = folders.find((folder) => isFull(folder, NO_SPACE.test(output)));
  if (!full) return undefined;
  return new OrchError(`The disk is full, or nearly so, at ${full}.`, {
    kind: 'workspace',
    fix: 'Free some space, then run `orch run --all`. The work so far is kept, and no attempt was spent.',
  });
}

/** Only a write shows a quota that is used up, or a lack of inodes. */
function isFull(folder: string, complained: boolean): boolean {
  const probe = join(folder, `orch-probe-${process.pid}`);
  try {
    const { bavail, bsize } = statfsSync(folder);
    if (complained && bavail * bsize < LITTLE_BYTES) return true;
    try {
      writeFileSync(probe, randomBytes(PROBE_BYTES), { flag: 'wx' });
    } finally {
      rmSync(probe, { force: true });
    }
    return false;
  } catch (error) {
    return ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
  }
}
