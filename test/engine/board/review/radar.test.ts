import { expect, onTestFinished, test } from 'vitest';
import { addAgent } from '../../../../engine/board/agents.js';
import { messages, tasks } from '../../../../engine/board/records.js';
import { collisionsOf } from '../../../../engine/board/review/collisions.js';
import { newRadar, sweep } from '../../../../engine/board/scheduler/radar.js';
import { addTask } from '../../../../engine/board/tasks.js';
import { startModelServer } from '../../../support/model-server.js';
import { LINES, shop } from '../../workspace/support.js';
import { tempBoard, waitAt } from '../scheduler/support.js';

const config = { radar: { interval_ms: 50 } };

test('two live tasks that edit the same lines are both flagged and told, and one that edits far away is not', async () => {
  const board = tempBoard({ config, files: { 'a.txt': LINES } });
  const edit = { calls: [['edit_file', { path: 'a.txt', old_text: 'one', new_text: 'uno' }]] };
  const server = await startModelServer([edit, { say: 'Thinking', until: new Promise(() => {}) }]);
  onTestFinished(server.close);
  const { id: assignee } = await board.json('agent', 'add', 'Model', '--adapter', 'openai');
  const editing = (name, script) =>
    board.task(name, { assignee: board.agent(name, `sed '${script}' a.txt > b && mv b a.txt; ${waitAt(name)}`).id });
  const [model, far] = [board.task('Model', { assignee }), editing('far', 's/seven/7/')];
  const near = board.task('near', {
    assignee: board.agent('near', `${waitAt('start')}; sed s/one/1/ a.txt > b && mv b a.txt; ${waitAt('near')}`).id,
  });
  const running = board.start(['run', '--all'], server.env.openai);
  await board.arrival('far');
  await expect.poll(() => server.requests.length).toBe(2);
  board.release('start');

  await expect.poll(() => board.events('task:collision')).toHaveLength(2);
  expect(board.get(near)).toMatchObject({ phase: 'working', collisions: [{ task_id: model.id, files: ['a.txt'] }] });
  expect(board.get(model).collisions).toEqual([{ task_id: near.id, files: ['a.txt'] }]);
  expect(board.get(far).collisions).toBeUndefined();
  expect((await board.orch('task', 'list')).stdout).toContain(`${near.id}: Conflicts with ${model.id} in a.txt.`);
  expect(await board.json('msg', 'inbox', 'near')).toMatchObject([{ body: expect.stringContaining('a.txt') }]);

  await board.reaches(model, 'review');
  expect(server.requests[2].results).toEqual(['Made 1 replacement in a.txt.']);
  expect(server.requests[2].text).toContain('change the same lines of a.txt');
  expect(board.get(model).attempts).toBe(1);
  board.release('near');
  board.release('far');
  expect((await running).stderr).toContain(`Conflicts with ${near.id} in a.txt.`);
  expect(board.runsOf(near)).toHaveLength(1);
});

test.each([true, false])(
  'with radar.interrupt %s, an agent with a conversation gets its warning',
  async (interrupt) => {
    const repo = shop();
    const { project } = repo;
    project.settings.radar.interrupt = interrupt;
    const ids = [];
    for (const name of ['Left', 'Right']) {
      const { id } = addTask(project, { title: name });
      const work = await repo.open(id, 'worktree');
      work.edit({ 'new.txt': name });
      tasks.patch(project, id, {
        status: 'in_progress',
        phase: 'working',
        work: work.workspace,
        assignee: addAgent(project, { name, adapter: 'openai' }).id,
        run_id: `run_${name}`,
        conversation: { adapter: 'openai', id: name },
      });
      ids.push(id);
    }
    await sweep(project, newRadar());
    expect(messages.select(project, '')).toHaveLength(2);
    expect(ids.map((id) => tasks.get(project, id).interrupt?.why)).toEqual(
      Array(2).fill(interrupt ? 'collision' : undefined),
    );
  },
);

test.each(['worktree', 'isolated'])(
  'in %s mode the radar follows new files, a moved base and a retreat',
  async (mode) => {
    const repo = shop();
    const { project } = repo;
    const live = async (title) => {
      const { id } = addTask(project, { title });
      const work = await repo.open(id, mode);
      tasks.patch(project, id, { status: 'in_progress', phase: 'working', work: work.workspace });
      return { ...work, id, files: () => collisionsOf(project, tasks.get(project, id)).flatMap(({ files }) => files) };
    };
    const memory = newRadar();
    const early = await live('Early');
    const moved = LINES.replace('one', 'landed');
    repo.commit('Move on', { 'a.txt': moved });
    const late = await live('Late');
    early.edit({ 'a.txt': LINES.replace('one', 'early'), 'new.txt': 'early\n', 'b.txt': null });
    late.edit({ 'a.txt': moved.replace('seven', 'late'), 'new.txt': 'late\n', 'b.txt': 'late\n' });
    const status = early.sh('git status --porcelain');

    await sweep(project, memory);
    expect([early.files(), late.files()]).toEqual(Array(2).fill(['b.txt', 'new.txt']));
    expect(early.sh('git status --porcelain')).toBe(status);

    late.edit({ 'new.txt': 'early\n', 'b.txt': 'b\n' });
    await sweep(project, memory);
    expect([early.files(), late.files()]).toEqual([[], []]);
  },
);
