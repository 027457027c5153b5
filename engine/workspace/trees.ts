import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, resolve as resolvePath } from 'node:path';
import { writeAtomic } from '../base/files.js';
import { fetchArgs, git, type PinnedPlace, resolve, updateRefs } from './git.js';
import { tipRef } from './names.js';
import type { Repository } from './repository.js';
import { inTurn } from './turns.js';
import type { Workspace } from './types.js';

/** A stored workspace, corrected for a project that has been moved since. */
export function locate(repository: Repository, workspace: Workspace): Workspace {
  const { path, root, gitDir, commonDir, prefix } = repository;
  if (workspace.mode === 'shared') return { ...workspace, path, cwd: root, gitDir };
  const cwd = resolvePath(workspace.path, prefix);
  if (workspace.mode === 'isolated') return { ...workspace, cwd };
  return { ...workspace, cwd, gitDir: join(commonDir, 'worktrees', basename(workspace.gitDir)) };
}

/** Files of orch's in a tree's git folder: the index as it was before anyone worked there, and what the setup made. */
export const FIRST_INDEX = 'orch-index';
export const INSTALL_RECORD = 'orch-install.json';

const partialFile = (path: string) => `${path}.partial`;

/** Whether the folder is there, and not half made or half removed: its missing files would pass for deletions. */
export const isWhole = ({ path }: { path: string }): boolean => existsSync(path) && !existsSync(partialFile(path));

/** Marks the folder while `change` makes or removes it, so that a crash leaves the mark. */
export async function whilePartial<T>(path: string, change: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(partialFile(path), '');
  const result = await change();
  rmSync(partialFile(path), { force: true });
  return result;
}

/** Registers an empty worktree on a branch, or detached at a commit, and returns its git folder. */
export function addWorktree(repository: Repository, path: string, head: string): Promise<string> {
  // git reads every worktree's files here, and fails on one that is half made.
  return inTurn(repository.commonDir, async () => {
    const args = ['worktree', 'add', '--quiet', '--force', '--force', '--no-checkout'];
    await git(repository, [...args, path, head]);
    return resolvePath(path, readFileSync(join(path, '.git'), 'utf8').slice('gitdir: '.length, -1));
  });
}

/** Mends a workspace whose `.git` file or git folder was removed, and leaves its files alone. */
export async function reattach(repository: Repository, workspace: Workspace): Promise<void> {
  const { path, gitDir } = workspace;
  if (!existsSync(gitDir)) {
    const [tip = workspace.fork] = await resolve(repository, [tipRef(workspace)]);
    const aside = `${path}.aside`;
    renameSync(path, aside);
    try {
      const made = await addGitDir(repository, workspace, tip);
      // git picks the folder's name, and the record holds the earlier one.
      if (made !== gitDir) renameSync(made, gitDir);
    } finally {
      await removeFolder(path);
      renameSync(aside, path);
    }
    await git(workspace, ['read-tree', 'HEAD']);
  }
  const link = join(path, '.git');
  if (statSync(link, { throwIfNoEntry: false })?.isDirectory()) return;
  writeFileSync(link, `gitdir: ${gitDir}\n`);
  // git prunes a worktree that is not where it was, as after a move of the project.
  if (workspace.mode === 'worktree') writeAtomic(join(gitDir, 'gitdir'), `${link}\n`);
}

export async function removeTree(repository: Repository, { path, gitDir }: PinnedPlace): Promise<void> {
  await whilePartial(path, async () => {
    await removeFolder(path);
    await inTurn(repository.commonDir, () => removeFolder(gitDir));
  });
}

export function removeFolder(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Makes an empty tree with the workspace's branch at `commit`, and returns its git folder. */
export async function addGitDir(repository: Repository, workspace: Workspace, commit: string) {
  const { path, mode, branch = '' } = workspace;
  if (mode === 'worktree') {
    await updateRefs(repository, { [tipRef(workspace)]: commit });
    return addWorktree(repository, path, branch);
  }

  // The clone's git folder lies outside its tree, where an agent's clean-up does not reach.
  const clone = { path, gitDir: `${path}.git` };
  await removeFolder(clone.gitDir);
  mkdirSync(dirname(path), { recursive: true });
  const separate = `--separate-git-dir=${clone.gitDir}`;
  const options = ['--quiet', '--no-checkout', '--origin=origin', separate];
  await git({ path: dirname(path) }, ['clone', ...options, repository.commonDir, path]);
  await git(clone, [...fetchArgs(repository.commonDir, `+${commit}:${tipRef(workspace)}`), '--update-head-ok']);
  await git(clone, ['symbolic-ref', 'HEAD', tipRef(workspace)]);
  await git(clone, ['remote', 'remove', 'origin']);
  const rules = join(repository.commonDir, 'info', 'exclude');
  if (existsSync(rules)) cpSync(rules, join(clone.gitDir, 'info', 'exclude'));
  return clone.gitDir;
}
