import { expect, test } from 'vitest';
import { tasks } from '../../../../engine/board/records.js';
import { rank } from '../../../../engine/board/review/races.js';
import { isRunning, tempBoard, waitAt } from '../scheduler/support.js';

const config = { checks: { test_pass: '! grep -q bad a.txt' } };

test('a race is ranked, only the pick lands, and the work of the others is kept', async () => {
  const board = tempBoard({ config, files: { 'a.txt': 'start\n' } });
  board.agent('Broken', 'echo bad > a.txt');
  board.agent('Long', 'seq 5 > a.txt');
  board.agent('Short', 'echo 1 > a.txt');
  const task = board.task('Write a', { max_attempts: 1, scope: ['a.txt'] });
  expect((await board.orch('task', 'race', task.id, '--agents', 'Long,long')).stderr).toContain('two or more');

  const { ranking } = await board.json('task', 'race', task.id, '--agents', 'Broken,Long,Short');
  expect(ranking.map(({ agent, finished }) => `${agent} ${finished}`)).toEqual([
    'Short true',
    'Long true',
    'Broken false',
  ]);
  expect(board.history()).toEqual(['Start']);
  expect(board.inbox()).toMatchObject([{ taskId: task.id, detail: expect.stringContaining('picks Short') }]);
  expect((await board.orch('task', 'pick', task.id, 'Broken')).stderr).toContain('is failed');

  expect(await board.json('task', 'pick', task.title, 'long')).toMatchObject({ id: task.id, status: 'done' });
  expect(board.read('a.txt')).toBe('1\n2\n3\n4\n5\n');
  expect(board.git('log', '-1', '--format=%B')).toContain(`Orch-Task: ${task.id}`);
  expect(tasks.select(board.project)).toHaveLength(1);
  expect(board.runsOf(task)).toHaveLength(3);
  expect(board.git('branch', '--list', 'orchestry/*')).toBe('');
  const kept = board.get(task).race_results.map(({ ref }) => board.git('show', `${ref}:a.txt`));
  expect(kept).toEqual(['1', '1\n2\n3\n4\n5', 'bad']);

  await board.json('undo');
  await board.json('task', 'reject', task.id);
  expect(await board.json('run', task.id)).toMatchObject({ status: 'done' });
  expect(board.read('a.txt')).toBe('1\n2\n3\n4\n5\n');
});

test('a pick stops those still racing, --land needs no pick, and a race that nobody finishes fails', async () => {
  const board = tempBoard({ config, files: { 'a.txt': 'start\n' } });
  board.agent('Quick', 'echo "$ORCH_TASK_ID" > a.txt');
  board.agent('Slow', `echo slow > a.txt; ${waitAt('slow')}`);
  board.agent('Lazy', 'true');
  board.agent('Dead', 'false');
  board.agent('Broken', 'echo bad > a.txt');
  const early = board.task('Early');
  const running = board.orch('task', 'race', early.id, '--agents', 'Quick,Slow');
  const slow = await board.arrival('slow');
  await expect.poll(() => tasks.count(board.project, "WHERE status = 'review'")).toBe(1);
  expect(await board.json('task', 'pick', early.id)).toMatchObject({ status: 'done' });
  expect((await running).exitCode).toBe(0);
  expect(isRunning(slow)).toBe(false);
  expect(board.git('show', `${board.get(early).race_results[1].ref}:a.txt`)).toBe('slow');

  const unasked = await board.json('task', 'race', board.task('Unasked').id, '--agents', 'Lazy,Quick', '--land');
  expect(unasked).toMatchObject({ status: 'done', ranking: [{ agent: 'Quick', chosen: true }, { agent: 'Lazy' }] });

  const lost = board.task('Lost', { max_attempts: 1 });
  expect((await board.orch('task', 'race', lost.id, '--agents', 'Dead,Broken', '--land')).exitCode).toBe(1);
  expect(board.history()).toEqual(['Start', 'Early', 'Unasked']);
});

test('checks outrank the review, the review size, and size cost', () => {
  const entry = (id, failed, review, added, cost_usd) => ({
    ...{ id, review, cost_usd, finished: true, tokens: 0 },
    checks: { passed: 2 - failed, failed },
    lines: { added, removed: 0 },
  });
  const best = [
    entry('cheap', 0, 'approve', 5, 1),
    entry('dear', 0, 'approve', 5, 2),
    entry('large', 0, 'approve', 9, 0),
    entry('doubted', 0, 'changes', 1, 0),
    entry('red', 1, 'approve', 1, 0),
  ];
  expect(rank(best.toReversed())).toEqual(best);
});
