import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../project/project.js';
import { captureTree } from './capture.js';
import { compare, fromTop } from './changes.js';
import { commitTree, fetchArgs, git, resolve, tryGit, updateRefs } from './git.js';
import { orchRef, replacedRef, tipRef } from './names.js';
import { openRepository, type Repository } from './repository.js';
import { isWhole, locate, reattach } from './trees.js';
import type { Snapshot, Workspace } from './types.js';

/**
 * Commits whatever is in a workspace to its branch, or in shared mode to a ref of orch's own.
 * Call it only while no agent works there. With nothing new it returns the last snapshot.
 */
export async function snapshot(project: Project, record: Workspace): Promise<Snapshot> {
  const repository = await openRepository(project.root);
  const workspace = locate(repository, record);
  const { commit, tree, nested, files, gitlinks, lost } = await (isWhole(workspace) ? commitWork : readWork)(
    repository,
    workspace,
  );
  const atRisk = [
    ...nested.map((path) => fromTop(repository, path)),
    ...gitlinks.filter((path) => existsSync(join(workspace.cwd, path, '.git'))),
  ];
  return { commit, tree, files, lost, nested: workspace.mode === 'shared' ? [] : [...new Set(atRisk)] };
}

/** The latest snapshot, whether the workspace is in use or discarded. */
export async function lastSnapshot(repository: Repository, workspace: Workspace) {
  const names = [tipRef(workspace), orchRef('work', workspace.id), orchRef('kept', workspace.id), workspace.fork];
  const found = await resolve(
    repository,
    names.flatMap((name) => [name, `${name}^{tree}`]),
  );
  const [commit = workspace.fork, tree = workspace.fork] = found.filter(Boolean);
  return { commit, tree, discarded: !found[0], lost: !found.slice(0, -2).some(Boolean) };
}

async function readWork(repository: Repository, workspace: Workspace) {
  const last = await lastSnapshot(repository, workspace);
  return { ...last, nested: [], ...(await compare(repository, workspace.fork, last.tree)) };
}

async function commitWork(repository: Repository, workspace: Workspace) {
  const own = workspace.mode !== 'shared';
  const ref = tipRef(workspace);
  // A worktree shares the repository's refs, so its branch and its safeguard are read and moved together.
  const linked = workspace.mode === 'worktree';
  const guard = orchRef('work', workspace.id);
  if (own) await reattach(repository, workspace);
  const [{ tree, nested }, [tip = workspace.fork, tipTree, guardedTip, ...heads]] = await Promise.all([
    captureTree(workspace, workspace.excluded, { adopt: own }),
    resolve(workspace, [ref, `${ref}^{tree}`, guard, ...(own ? ['HEAD', 'MERGE_HEAD'] : [])]),
  ]);
  // The agent may have left the branch or begun a merge; those commits are kept as parents.
  const parents = new Set([tip, ...heads.flatMap((head) => head ?? [])]);
  const save = async () => {
    const made = await commitTree(workspace, tree, [...parents], `Snapshot of ${workspace.id}`);
    await updateRefs(workspace, { [ref]: made, ...(linked && { [guard]: made }) });
    return made;
  };
  const [commit, changes] = await Promise.all([
    tree !== tipTree || parents.size > 1 ? save() : tip,
    compare(repository, workspace.fork, tree, workspace),
  ]);
  if (own) await returnToBranch(workspace);
  const guarded = linked && (commit !== tip || guardedTip === tip);
  if (own && !guarded) await safeguard(repository, workspace, commit);
  return { commit, tree, nested, lost: false, ...changes };
}

/** Keeps the branch's tip where it outlives the deletion of the folder and the branch. */
export async function safeguard(repository: Repository, workspace: Workspace, tip: string): Promise<void> {
  if (workspace.mode === 'isolated') await publishBranch(repository, workspace);
  await updateRefs(repository, { [orchRef('work', workspace.id)]: tip });
}

async function returnToBranch(workspace: Workspace): Promise<void> {
  const ref = tipRef(workspace);
  rmSync(join(workspace.gitDir, 'MERGE_HEAD'), { force: true });
  if (readFileSync(join(workspace.gitDir, 'HEAD'), 'utf8') === `ref: ${ref}\n`) return;
  await git(workspace, ['symbolic-ref', 'HEAD', ref]);
}

/** Copies an isolated clone's branch to the project's repository, where it outlives the clone. */
async function publishBranch(repository: Repository, workspace: Workspace): Promise<void> {
  const ref = tipRef(workspace);
  if ((await tryGit(repository, fetchArgs(workspace.gitDir, `${ref}:${ref}`))).ok) return;
  const [old] = await resolve(repository, [ref]);
  if (old) await updateRefs(repository, { [replacedRef(workspace.id, old)]: old });
  await git(repository, fetchArgs(workspace.gitDir, `+${ref}:${ref}`));
}
