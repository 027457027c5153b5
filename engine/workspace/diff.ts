import { existsSync } from 'node:fs';
import { mask } from '../base/mask.js';
import { firstLines, printable } from '../base/text.js';
import type { Project } from '../project/project.js';
import { captureTree } from './capture.js';
import { compare } from './changes.js';
import { gitFailure, type Place, tryGit } from './git.js';
import { openRepository, type Repository } from './repository.js';
import { lastSnapshot } from './snapshot.js';
import { locate } from './trees.js';
import type { Diff, Landing, Workspace } from './types.js';

const MAX_PATCH_BYTES = 8 * 2 ** 20;

export interface DiffOptions {
  /** Goes by the last snapshot, which spares git a look at every file. */
  saved?: boolean;
  /** Keeps only so many lines of the patch. */
  lines?: number;
  signal?: AbortSignal;
}

/** The work as it stands, saved or not. Safe while an agent is at work: no ref or index changes. */
export async function workspaceDiff(
  project: Project,
  record: Workspace,
  { saved, lines, signal }: DiffOptions = {},
): Promise<Diff> {
  const repository = await openRepository(project.root);
  const workspace = locate(repository, record);
  const last = await lastSnapshot(repository, workspace);
  // Once a shared workspace has a snapshot, what changes in the checkout may be the user's doing.
  const settled = workspace.mode === 'shared' && last.commit !== workspace.fork;
  if (saved || settled || last.discarded || !existsSync(workspace.path) || !existsSync(workspace.gitDir)) {
    return readDiff(repository, repository, workspace.fork, last.tree, lines);
  }
  const { tree } = await captureTree(workspace, workspace.excluded, { signal });
  return readDiff(repository, workspace, workspace.fork, tree, lines);
}

export async function landingDiff(project: Project, { from, to }: Landing, { lines }: DiffOptions = {}): Promise<Diff> {
  const repository = await openRepository(project.root);
  return readDiff(repository, repository, from, to, lines);
}

async function readDiff(repository: Repository, place: Place, from: string, to: string, lines?: number): Promise<Diff> {
  const args = ['diff-tree', '-r', '--patch', '--find-renames', from, to];
  const [{ files }, result] = await Promise.all([
    compare(repository, from, to, place),
    tryGit(place, args, { maxBytes: MAX_PATCH_BYTES }),
  ]);
  if (!result.ok) throw gitFailure(place, args, result);
  const { stdout, truncated } = result;
  const whole = truncated ? stdout.slice(0, stdout.lastIndexOf('\n') + 1) : stdout;
  const patch = lines ? firstLines(whole, lines) : whole;
  return { files, patch: mask(printable(patch)), truncated };
}
