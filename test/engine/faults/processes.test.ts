import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { identify } from '../../../engine/base/process.js';
import { logFile } from '../../../engine/runs/log.js';
import { transform } from '../../support/workflow.js';
import { withWorkflows } from '../../support/workflow-cli.js';
import { AUTO, isRunning, tempBoard, waitAt } from '../board/scheduler/support.js';
import { awkward, collectionText } from '../mcp/support.js';

const RESUMABLE = `if [ -e draft ]; then echo x > x; else echo draft > draft; echo so far; ${waitAt('agent')}; fi`;

test('SIGHUP stops the agent and keeps its work, and a torn log still reads', async () => {
  const board = tempBoard();
  board.agent('Dev', RESUMABLE, AUTO);
  const task = board.task('Work', { max_attempts: 1 });
  const running = board.orch('run', task.id);
  const agent = await board.arrival('agent');
  running.kill('SIGHUP');
  expect(await running).toMatchObject({ exitCode: 129 });
  expect(isRunning(agent)).toBe(false);

  const { run_id } = board.get(task);
  appendFileSync(logFile(board.project, run_id), '{"timestamp":"20');
  expect(await board.orch('logs', run_id)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('so far') });
  await board.orch('run', task.id);
  expect([board.read('draft'), board.read('x')]).toEqual(['draft\n', 'x\n']);
});

test('a scheduler whose reader has left stops without a word, and the work lands later', async () => {
  const board = tempBoard();
  board.agent('Dev', 'echo x > x', AUTO);
  const task = board.task('Work', { max_attempts: 1 });
  expect(await execa('sh', ['-c', 'orch serve | head -c 1'], { cwd: board.root })).toMatchObject({ stderr: '' });
  await board.orch('serve', '--once');
  expect([board.get(task).status, ...board.history()]).toEqual(['done', 'Start', 'Work']);
});

test('of two watchers that start at once, one is refused and each task runs once', async () => {
  const board = tempBoard();
  board.agent('Dev', 'echo x > x; echo ran >> "$OUT/runs"', AUTO);
  const task = board.task('Work');
  const both = [board.orch('serve'), board.orch('serve')];
  expect(await Promise.race(both)).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('already watching') });
  await board.reaches(task, 'done');
  expect(board.out.read('runs')).toBe('ran\n');
  for (const serving of both) serving.kill();
  await Promise.all(both);
});

test("a stranger with a dead scheduler's pid, and its agent's, holds no lease and gets no signal", async () => {
  const board = tempBoard();
  board.agent('Dev', 'echo x > x', AUTO);
  const task = board.task('Work');
  const stranger = execa('sleep', ['600'], { detached: true, reject: false });
  const dead = { pid: stranger.pid, started: identify().started };
  board.project.meta.set('schedulers', [{ ...dead, id: 'sch_dead', demands: [{ kind: 'watch' }] }]);
  board.project.meta.set('claims', [{ taskId: task.id, owner: 'sch_dead', status: 'in_progress', stage: 'agent' }]);
  board.project.db.run('INSERT INTO children VALUES (?, ?)', dead.pid, JSON.stringify({ ...dead, owner: dead }));
  await board.orch('serve', '--once');
  expect([board.get(task).status, isRunning(stranger.pid)]).toEqual(['done', true]);
  stranger.kill();
});

test('a sleep counts against no time limit of an agent, a check, a step, a workflow, a hook or an MCP request', async () => {
  const board = withWorkflows(
    tempBoard({ config: { checks: { slow: waitAt('check') }, landing: { check_timeout_ms: 7000 } } }),
  );
  const limits = { ...AUTO, timeout_ms: 7000, stall_timeout_ms: 7000 };
  const hold = { name: 'hold', type: 'Command', command: 'sh', arguments: ['-c', waitAt('step')], timeoutSeconds: 7 };
  const workflow = board.orch('run', board.flow('nap.json', { timeoutSeconds: 7, steps: [hold] }));
  const hooks = [{ on: 'orchestration.after', timeoutSeconds: 7, action: { shell: 'sh', script: waitAt('hook') } }];
  const hooked = board.orch('run', board.flow('hooked.json', { hooks, steps: [transform('a', 'x')] }), '--json');
  const relay = `read -r a; echo "$a"; read -r a; echo "$a"; read -r a; ${waitAt('request')}; echo "$a"; exec cat`;
  const { command, args } = awkward();
  const server = {
    transport: 'stdio',
    command: 'sh',
    args: ['-c', `{ ${relay}; } | "$0" "$1"`, command, ...args],
    env: { OUT: board.out.root },
  };
  board.write('slow.yaml', collectionText(server, [{ id: 'list', type: 'list_tools', timeout_ms: 7000 }]));
  const collection = board.orch('mcp', 'run', 'slow.yaml');
  const checked = board.task('Checked', { assignee: board.agent('Quick', 'echo x > x', AUTO).id, max_attempts: 1 });
  const slow = board.task('Slow', {
    assignee: board.agent('Slow', `${waitAt('agent')}; echo y > y`, limits).id,
    max_attempts: 1,
  });
  const serving = board.orch('serve', '--once');
  const names = ['step', 'check', 'agent', 'hook', 'request'];
  const all = [workflow, serving, hooked, collection];
  await Promise.all(names.map(board.arrival));

  for (const child of all) child.kill('SIGSTOP');
  await sleep(7500);
  for (const child of all) child.kill('SIGCONT');
  await sleep(200);
  names.forEach(board.release);
  expect(await Promise.all(all)).toMatchObject(all.map(() => ({ exitCode: 0 })));
  expect((await hooked).all).not.toContain('past its limit');
  expect([checked, slow].map(board.get)).toMatchObject([{ status: 'done' }, { status: 'done' }]);
});

test.each([
  ['forward does not end a workflow', 1, 60, 0],
  ['back does not put off its limit', -1, 2, 1],
])('a clock that jumps %s', async (_, days, timeoutSeconds, exitCode) => {
  const board = withWorkflows(tempBoard());
  const script = 'touch started; sleep 3';
  const hold = { name: 'hold', type: 'Command', command: 'sh', arguments: ['-c', script], timeoutSeconds: 60 };
  const running = board.call('run', board.flow('nap.json', { timeoutSeconds, steps: [hold] }));
  await expect.poll(() => board.exists('started')).toBe(true);
  const real = Date.now;
  const jump = vi.spyOn(Date, 'now').mockImplementation(() => real() + days * 86_400_000);
  expect((await running.finally(() => jump.mockRestore())).exitCode).toBe(exitCode);
});
