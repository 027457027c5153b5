import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { git, joinNul, PATHS_ON_STDIN, type PinnedPlace, type Place, splitNul } from './git.js';

export interface Capture {
  tree: string;
  /** Untracked repositories and edited submodules, as paths from the top. */
  nested: string[];
}

/**
 * Writes a working tree, untracked files included, to a git tree through a copy of its index.
 * With `adopt` the copy then replaces the index.
 */
export async function captureTree(
  place: PinnedPlace,
  excluded: string[],
  { adopt, signal }: { adopt?: boolean; signal?: AbortSignal } = {},
): Promise<Capture> {
  const index = join(place.gitDir, 'index');
  const scratch = { ...place, index: `${index}-orch-${randomUUID()}` };
  try {
    copyIndex(index, scratch.index);
    const untracked = await listUntracked(scratch, signal);
    const cover = coverOf(excluded);
    const repositories = untracked.filter((path) => path.endsWith('/') && !cover(path));
    // git refuses to exclude a path that is ignored anyway, so name only those it would add.
    const skipped = new Set([...repositories, ...untracked.flatMap((path) => cover(path) ?? [])]);
    await git(scratch, ['add', '--all', '--sparse', ...PATHS_ON_STDIN], {
      input: joinNul([':/', ...[...skipped].map((path) => `:(exclude,literal)${path}`)]),
      signal,
    });
    if (excluded.length > 0) {
      // The agent may have staged them itself.
      await git(scratch, ['rm', '-rfq', '--cached', '--ignore-unmatch', ...PATHS_ON_STDIN], {
        input: joinNul(excluded.map((path) => `:(literal)${path}`)),
      });
    }
    const tree = (await git(scratch, ['write-tree'])).trim();
    const nested = [...repositories, ...(await editedSubmodules(scratch))];
    if (adopt) {
      renameSync(scratch.index, index);
      // An agent that is killed inside git leaves this behind.
      rmSync(`${index}.lock`, { force: true });
    }
    return { tree, nested };
  } finally {
    rmSync(scratch.index, { force: true });
  }
}

/** Files that are neither tracked nor ignored. A repository is listed as its folder and a slash. */
export async function listUntracked(place: Place, signal?: AbortSignal): Promise<string[]> {
  return splitNul(await git(place, ['ls-files', '-z', '--others', '--exclude-standard'], { signal }));
}

/** Finds the entry, a file or a folder, that excludes a path. */
function coverOf(excluded: string[]): (path: string) => string | undefined {
  const files = new Set(excluded);
  const folders = excluded.filter((entry) => entry.endsWith('/'));
  return (path) => (files.has(path) ? path : folders.find((folder) => path.startsWith(folder)));
}

export function copyIndex(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats) return;
  copyFileSync(from, to);
  // git rereads files as young as the index. A fresher copy would hide a quick edit of equal size.
  const seconds = Math.floor(stats.mtimeMs / 1000);
  utimesSync(to, seconds, seconds);
}

async function editedSubmodules(place: Place): Promise<string[]> {
  if (!existsSync(join(place.path, '.gitmodules'))) return [];
  return splitNul(await git(place, ['diff-files', '-z', '--name-only', '--ignore-submodules=none']));
}
