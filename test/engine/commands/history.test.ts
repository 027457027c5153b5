// What is read through an index, on more records than any one answer holds.
import { expect, test } from 'vitest';
import { now } from '../../../engine/base/time.js';
import { tasks } from '../../../engine/board/records.js';
import { addTask } from '../../../engine/board/tasks.js';
import { complete } from '../../../engine/commands/complete.js';
import { nouns as table } from '../../../engine/commands/table.js';
import { addTo } from '../../../engine/runs/ledger.js';
import { appendLog } from '../../../engine/runs/log.js';
import { runs, startRun } from '../../../engine/runs/runs.js';
import { tempProject } from '../../support/project.js';

test('completion offers an old open task first, and finds an old closed one by the start of its id', async () => {
  const { project } = tempProject();
  const ids = project.write(() => Array.from({ length: 300 }, (_, n) => addTask(project, { title: `T${n}` }).id));
  project.write(() => ids.slice(1).map((id) => tasks.patch(project, id, { status: 'done' })));
  const offered = async (typed) =>
    (await complete(['task', 'show', typed], { table, project, surface: 'cli' })).map(({ value }) => value);
  expect(await offered('')).toEqual([ids[0], ...ids.slice(-199).reverse()]);
  expect(await offered(ids[1].slice(0, -1).toUpperCase())).toEqual([ids[1]]);
});

test('--since goes by when a run ended, however long before that it began', async () => {
  const { project, json } = tempProject();
  const [, late] = [now(-3_600_000), now()].map((finished_at) => {
    const { id } = startRun(project, { kind: 'task', title: 'Work' });
    appendLog(project, id, 'agent_output', 'said');
    return runs.patch(project, id, { status: 'failed', started_at: now(-7_200_000), finished_at });
  });
  expect(await json('logs', '--since', '5m')).toMatchObject([{ id: late.id }]);
});

test('the budgets shown are those with a cap of their own or from the settings', async () => {
  const { project, json } = tempProject({ config: { budget: { goal_usd: 5 } } });
  const [own, plain] = ['Own', 'Plain'].map((title) => addTask(project, { title }).id);
  for (const id of [`task:${plain}`, 'goal:goal_1', 'day:2020-01-01']) addTo(project, id, { usd: 1, tokens: 1 });
  await json('budget', 'set', 'task', own, '--usd', '2');
  expect((await json('budget', 'show')).accounts.map(({ name }) => name)).toEqual([
    'today',
    `task ${own}`,
    'goal goal_1',
  ]);
});

test('each word of a search may be in a different field, up to the limit', async () => {
  const { project, json, orch } = tempProject();
  const [both] = ['Disk full', 'No route'].map((error) =>
    runs.patch(project, startRun(project, { kind: 'task', title: 'Nightly' }).id, { status: 'failed', error }),
  );
  expect(await json('runs', 'list', '--search', 'NIGHT disk '.repeat(50))).toMatchObject([{ id: both.id }]);
  expect((await orch('runs', 'list', '--search', 'a '.repeat(101))).stderr).toContain('at most 100 words');
});
