import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tasks } from '../../../engine/board/records.js';
import { listBackups } from '../../../engine/project/backups.js';
import { Project } from '../../../engine/project/project.js';
import { runs } from '../../../engine/runs/runs.js';
import { openWorkspace } from '../../../engine/workspace/index.js';
import { tempFolder, tempProject, tempRepository } from '../../support/project.js';
import { after, approval, sh } from '../../support/workflow.js';
import { withWorkflows } from '../../support/workflow-cli.js';
import { AUTO, isRunning, tempBoard, waitAt } from '../board/scheduler/support.js';

/** A board whose one task has work that waits for approval. */
async function inReview(fields = {}) {
  const board = tempBoard();
  board.agent('Dev', 'echo x > x', { approval_policy: 'manual' });
  const task = board.task('Work', fields);
  await board.orch('run', task.id);
  expect(board.get(task).status).toBe('review');
  return { ...board, id: task.id, task, work: board.get(task).work };
}

test.each(['worktree', 'isolated'])('a moved project brings its %s workspaces and its backups', async (mode) => {
  const board = await inReview({ workspace_mode: mode });
  writeFileSync(join(board.work.path, 'unsaved'), 'by hand\n');
  board.project.close();
  const moved = tempFolder('new place');
  renameSync(board.root, moved.root);
  // Another repository takes the old path.
  tempFolder().git('init', '-q', board.root);

  expect(await moved.orch('task', 'approve', board.id)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('has moved from'),
  });
  expect([moved.read('x'), moved.read('unsaved')]).toEqual(['x\n', 'by hand\n']);
  expect(moved.git('branch', '--list', 'orchestry/*')).toBe('');
  expect([listBackups(board.root).length, listBackups(moved.root).length]).toEqual([0, 1]);
});

test('after a move, a workspace is set up again before an agent works there', async () => {
  const board = tempBoard({ config: { workspace: { setup: 'pwd > installed-at' } } });
  const request = { id: board.task('Work').id, title: 'Work', mode: 'worktree' };
  tasks.patch(board.project, request.id, { work: (await openWorkspace(board.project, request)).workspace });
  renameSync(board.root, `${board.root} moved`);
  const moved = new Project(`${board.root} moved`);
  const { workspace } = await openWorkspace(moved, { ...request, previous: tasks.get(moved, request.id).work });
  expect(workspace.path).toContain(moved.dataDir);
  expect(readFileSync(join(workspace.path, 'installed-at'), 'utf8')).toBe(`${workspace.path}\n`);
});

test("a copy made during a run finishes its own task, and leaves the original's agent and workspace alone", async () => {
  const board = tempBoard();
  board.agent('Dev', `echo "$WHO" > x; if [ "$WHO" = original ]; then ${waitAt('agent')}; fi`, AUTO);
  const task = board.task('Work');
  const serving = board.start(['serve'], { WHO: 'original' });
  const agent = await board.arrival('agent');
  const copy = tempFolder('copy');
  cpSync(board.root, copy.root, { recursive: true });

  expect(await copy.start(['run', task.id], { env: { WHO: 'copy' } })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('is a copy of'),
  });
  expect(copy.read('x')).toBe('copy\n');
  expect(copy.git('worktree', 'list')).not.toContain(board.get(task).workspace);
  expect(tasks.get(new Project(copy.root), task.id).work.path).not.toBe(board.get(task).workspace);
  expect(isRunning(agent)).toBe(true);
  expect(readFileSync(join(board.get(task).workspace, 'x'), 'utf8')).toBe('original\n');

  board.release('agent');
  await board.reaches(task, 'done');
  expect(board.read('x')).toBe('original\n');
  serving.kill();
  await serving;
});

test('after a move within its repository, work goes on in the new folder', async () => {
  const repo = tempRepository({ files: { 'old/.orchestry/config.yml': '{}\n' } });
  const request = { id: 'tsk_moved', title: 'Work', mode: 'worktree' };
  const before = new Project(repo.path('old'));
  before.meta.set('work', (await openWorkspace(before, request)).workspace);
  repo.git('mv', 'old', 'new');
  repo.commit('Move');
  const moved = new Project(repo.path('new'));
  const { workspace } = await openWorkspace(moved, { ...request, previous: moved.meta.get('work') });
  expect(workspace.cwd).toBe(join(workspace.path, 'new'));
});

test('a run that holds a secret carries on with the paths of the moved project', async () => {
  const repo = withWorkflows(tempProject());
  const script = 'echo "$TOKEN" > "$FILE"';
  const save = sh('save', script, {
    ...after('ask'),
    environment: { TOKEN: '{{param.token}}', FILE: '{{param.file}}' },
  });
  const flow = repo.flow('flow.json', { inputs: { token: {}, file: {} }, steps: [approval('ask', 'Go?'), save] });
  await repo.call('run', flow, '--param', 'token=correct-horse-battery', '--param', `file=${repo.path('out')}`);
  const [{ id, runId }] = (await repo.call('inbox')).data;
  repo.project.close();
  const moved = tempFolder('new place');
  renameSync(repo.root, moved.root);
  await moved.orch('inbox', 'answer', id, 'yes');
  const project = new Project(moved.root);
  await expect.poll(() => runs.get(project, runId).finished_at).toBeDefined();
  expect(runs.get(project, runId).error).toBeUndefined();
  expect(moved.read('out')).toBe('correct-horse-battery\n');
});

test("a copy within the repository does its tasks afresh, and leaves the original's work alone", async () => {
  const repo = tempRepository({ files: { 'one/.orchestry/config.yml': '{}\n', 'two/README.md': '' } });
  const inside = (name) => withWorkflows({ root: repo.path(name), project: new Project(repo.path(name)) });
  const one = inside('one');
  const agent = ['--adapter', 'shell', '--approval-policy', 'manual', '--command', 'basename "$PWD" > x'];
  await one.call('agent', 'add', 'Dev', ...agent);
  const { id } = (await one.call('task', 'add', 'Work')).data;
  await repo.start(['run', id], { cwd: one.root });
  const { work } = tasks.get(one.project, id);
  cpSync(repo.path('one/.orchestry'), repo.path('two/.orchestry'), { recursive: true });

  const two = inside('two');
  expect.soft([tasks.get(two.project, id).status, (await two.call('inbox')).data]).toEqual(['todo', []]);
  await repo.start(['run', id], { cwd: two.root });
  await two.call('task', 'approve', id);
  expect([repo.exists('two/x'), repo.exists('one/x')]).toEqual([true, false]);
  expect(repo.git('-C', work.path, 'show', `${work.branch}:one/x`)).toBe('one');
  await one.call('task', 'approve', id);
  expect([repo.read('one/x'), repo.read('two/x')]).toEqual(['one\n', 'two\n']);
});

test('work that is nowhere any more is not called done, and can be done again', async () => {
  const { git, work, orch, id, get, task, read } = await inReview();
  git('worktree', 'remove', '--force', work.path);
  for (const ref of [`refs/heads/${work.branch}`, `refs/orch/work/${id}`]) git('update-ref', '-d', ref);
  expect((await orch('task', 'approve', id)).all).toContain('no longer in this repository');
  expect(get(task).status).toBe('review');
  for (const command of ['task reject', 'run', 'task approve']) await orch(...command.split(' '), id);
  expect(read('x')).toBe('x\n');
});

describe('work in review lands after', () => {
  const folder = ({ work }) => rmSync(work.path, { recursive: true });
  const branch = ({ git, work }) => git('update-ref', '-d', `refs/heads/${work.branch}`);
  const both = ({ git, work }) => [git('worktree', 'remove', '--force', work.path), git('branch', '-D', work.branch)];

  test.each(Object.entries({ folder, branch, both }))('a deletion by hand: %s', async (_, remove) => {
    const board = await inReview();
    remove(board);
    expect(await board.orch('task', 'approve', board.id)).toMatchObject({ exitCode: 0 });
    expect(board.history()).toEqual(['Start', 'Work']);
    expect(board.read('x')).toBe('x\n');
  });

  test.each(['index', 'HEAD', 'refs/heads/main', 'refs/orch/landing/ID'])(
    'a stale lock on %s is deleted',
    async (name) => {
      const board = await inReview();
      const lock = `.git/${name.replace('ID', board.id)}.lock`;
      board.write(lock, '');
      expect((await board.orch('task', 'approve', board.id)).all).toContain(`${lock} is in the way`);
      expect(existsSync(board.path(lock))).toBe(true);
      rmSync(board.path(lock));
      await board.orch('task', 'approve', board.id);
      expect(board.history()).toEqual(['Start', 'Work']);
      expect(board.git('status', '--porcelain', '-uno')).toBe('');
    },
  );
});
