import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import { render } from 'ink-testing-library';
import { createElement } from 'react';
import stringWidth from 'string-width';
import { expect, onTestFinished, test } from 'vitest';
import { addAgent } from '../../engine/board/agents.js';
import { addGoal } from '../../engine/board/goals.js';
import { tasks } from '../../engine/board/records.js';
import { addTask } from '../../engine/board/tasks.js';
import { createTeam } from '../../engine/board/teams.js';
import { workflowOf } from '../../engine/planner/compile.js';
import { openProject } from '../../engine/project/project.js';
import { ask, inbox } from '../../engine/runs/inbox.js';
import { appendLog, openLog } from '../../engine/runs/log.js';
import { addSpend, finishRun, NO_TOKENS, startRun } from '../../engine/runs/runs.js';
import { createRun } from '../../engine/workflow/run/lifecycle.js';
import { table } from '../../src/table.js';
import { localTransport } from '../../src/tui/transport.js';
import { confirm } from '../../store/commands.js';
import { createSession } from '../../store/session.js';
import { firstState } from '../../store/state.js';
import { FIRST_MEMORY } from '../../store/transport.js';
import { groups } from '../../views/actions/index.js';
import { Frame } from '../../views/app.js';
import { keyHandler } from '../../views/keys.js';
import { tab } from '../../views/tab.js';
import { lists, places } from '../../views/tabs/index.js';
import { say } from '../../views/text.js';
import { wants } from '../../views/wants.js';
import { tempBoard } from '../engine/board/scheduler/support.js';
import { tempProject } from '../support/project.js';

/** The real store and engine under the components, with no terminal. */
async function dashboard({ project, root }, { columns = 100, rows = 30, color = true, ascii = false } = {}) {
  const transport = localTransport({ project, cwd: root, table, edit: async (text) => text });
  const state = firstState({ ...FIRST_MEMORY, columns, rows, look: { color, ascii }, tab: 'Tasks' });
  const session = createSession(transport, wants, state);
  onTestFinished(session.quit);
  await session.refresh();
  const handle = keyHandler(session);
  const painted = () => {
    const { lastFrame, unmount } = render(createElement(Frame, { state: session.get() }));
    const frame = lastFrame();
    unmount();
    return frame;
  };
  const screen = () => stripVTControlCharacters(painted());
  async function press(...names) {
    for (const name of names) await handle({ name, text: [...name].length === 1 ? name : undefined });
    return screen();
  }
  return { session, painted, screen, press, footer: () => screen().split('\n').at(-1) };
}

const selected = (screen) => screen.split('\n').find((line) => line.includes('▸'));
const agent = (project, name) => addAgent(project, { name, adapter: 'shell', config: { command: 'true' } });

function busyProject() {
  const folder = tempProject();
  const { project } = folder;
  const lead = agent(project, '後端 👩‍💻 Lead');
  const goal = addGoal(project, { title: '请求限流 🇸🇪 '.repeat(12), assignee: lead.id });
  const statuses = ['in_progress', 'review', 'retrying', 'todo', 'failed', 'done', 'cancelled'];
  const [running] = statuses.map((status, index) => {
    const task = addTask(project, {
      title: `${status} ${'日本語👩‍💻'.repeat(index * 4)}`,
      goalId: goal.id,
      assignee: lead.id,
    });
    return tasks.patch(project, task.id, { status });
  });
  const run = startRun(project, { kind: 'task', title: 'Run', task_id: running.id, agent_id: lead.id });
  appendLog(
    project,
    run.id,
    'agent_output',
    `\u001b]0;title\u0007\u001b[2Jkey sk-${'a'.repeat(30)}\r\n\t${'語'.repeat(200)}`,
  );
  addSpend(project, run.id, { tokens: { ...NO_TOKENS, total: 412_000 }, cost_usd: 3.18 });
  const detail = 'A long question. '.repeat(90);
  ask(project, { kind: 'question', title: 'Which one?', detail, choices: ['left', 'right'], taskId: running.id });
  storedRun(folder, [
    { name: '準備 👩‍💻'.repeat(9), type: 'Transform', template: 'x' },
    { name: 'b', type: 'Transform', template: 'x' },
  ]);
  return folder;
}

/** A workflow file, and a run of it that has been stored but not carried out. */
function storedRun({ project, root, write, path }, steps) {
  write('orchestrations/wide.json', JSON.stringify({ name: 'wide', description: '広い'.repeat(60), steps }));
  const workflow = workflowOf({ name: 'wide', description: 'x', steps }, path('orchestrations/wide.json'));
  const { id } = createRun(project, { workflow, params: {} }, { cwd: root });
  return finishRun(project, id, 'failed', { error: 'It broke. '.repeat(40) });
}

test('of five thousand steps only those in view are read, each with its own output', async () => {
  const folder = tempProject();
  const steps = Array.from({ length: 5000 }, (_, n) => ({ name: `s${n}`, type: 'Transform', template: 'x' }));
  const run = storedRun(folder, steps);
  const log = openLog(folder.project, run.id);
  log.append('agent_output', 'from the last', 's4999');
  for (let n = 0; n < 500; n++) log.append('agent_output', 'from the first', 's0');
  log.close();
  const { session, press } = await dashboard(folder);
  expect(await press('W', 'm', 'end')).toContain('and 4800 more');
  const last = await press('esc', 'enter', 'enter', 'end');
  expect(last).toMatch(/Steps 5000[\s\S]+▸ .+s4999[\s\S]+from the last/);
  expect(last).not.toContain('from the first');
  expect(session.get().screen.rows.length).toBeLessThan(30);
  expect(selected(await press('T', 'W'))).toContain('s4999');
  expect(await press('W')).toContain('Workflows 1');
});

test('no frame overflows or breaks a border, at any size and after any keys that only look', async () => {
  const { session, press } = await dashboard(busyProject());
  const looks = [
    'W',
    'M',
    'P',
    'esc',
    'G',
    'T',
    'A',
    'L',
    'I',
    'j',
    'end',
    'pageup',
    'enter',
    'tab',
    ']',
    'm',
    '+',
    '-',
    '\\',
    '/',
    '?',
  ];
  const ending = fc.constantFrom([], ['T', 'n', '語', 'tab', 'tab'], ['o'], ['A', 'e', 'tab'], ['I', 'r'], ['G', 'x']);
  const sizes = fc.record({ columns: fc.integer({ min: 40, max: 100 }), rows: fc.integer({ min: 10, max: 40 }) });
  await fc.assert(
    fc.asyncProperty(sizes, fc.array(fc.constantFrom(...looks), { maxLength: 5 }), ending, async (size, keys, last) => {
      session.set({ ...size, dialog: undefined, places: {}, trails: {} });
      await session.refresh();
      for (const key of keys) if (!session.get().dialog) await press(key);
      const lines = (await press(...(session.get().dialog ? [] : last))).split('\n');
      expect(lines).toHaveLength(size.rows);
      for (const line of lines) {
        expect(stringWidth(line)).toBeLessThanOrEqual(size.columns);
        if (/^[│╭╰]/.test(line))
          expect([line, stringWidth(line), /[│╮╯]$/.test(line)]).toEqual([line, size.columns, true]);
      }
    }),
    { numRuns: 60 },
  );
});

test('agent output is shown without its control sequences or secrets, under the figures', async () => {
  const { screen, painted, press } = await dashboard(busyProject());
  expect(screen()).toMatch(/1 running {3}2 queued {3}▲ 1 needs you \(I\) +412k tok {2}\$3\.18/);
  expect(screen()).toContain('key [masked]');
  expect(painted()).not.toMatch(/\[2J|\]0;|\r|\t/);
  expect(await press('L')).toContain('key [masked]');
});

test('without colour and in ASCII every state is still told apart', async () => {
  const { project, root } = tempProject();
  for (const status of ['review', 'failed', 'done'])
    tasks.patch(project, addTask(project, { title: 'x' }).id, { status });
  const { painted, screen } = await dashboard({ project, root }, { color: false, ascii: true });
  expect(painted()).not.toMatch(/\[3\dm/);
  expect(screen()).toMatch(/^[ -~\n]+$/);
  expect(screen()).toMatch(/> ! review[\s\S]+x failed[\s\S]+\+ done/);
});

test('without colour a choice of several shows its pointer, and names what is ticked', async () => {
  const folder = tempProject();
  for (const name of ['Ada', 'Bo', 'Cy']) agent(folder.project, name);
  const { press } = await dashboard(folder, { color: false, ascii: true });
  const form = await press('A', 't', ...'Core', 'tab', 'tab', 'down', 'space', 'down', 'space', 'up');
  expect(form).toMatch(/Members +Bo, Cy .+\n\| +o Ada.+\n\| +> \+ Bo.+\n\| +\+ Cy[\s\S]+up\/down choose/);
  expect(await press('enter')).toMatch(/Created Core .+Ada.+Bo.+Cy/);
});

test('a form says when its text is cut, and what a choice is for', async () => {
  const folder = busyProject();
  const inputs = { region: { description: 'Whose orders', enum: ['emea', 'apac'] } };
  const steps = [{ name: 'a', type: 'Transform', template: 'x' }];
  folder.write('orchestrations/count.json', JSON.stringify({ name: 'count', description: 'x', inputs, steps }));
  const { press } = await dashboard(folder, { columns: 60, rows: 16 });
  expect(await press('I', 'r')).toMatch(/A long.*… *│\n│ +│\n│ ▸ Answer/);
  expect(await press('esc', 'W', '\\', ...'count', 'enter', 'r')).toContain('(Whose orders)');
});

test('what comes before a long question can be read to its end', async () => {
  const { session, screen, press } = await dashboard(tempProject(), { columns: 60, rows: 16 });
  const lines = Array.from({ length: 30 }, (_, n) => [say(`line ${n + 1}.`)]);
  void confirm(session, 'A long question. '.repeat(8), lines);
  expect(screen()).toMatch(/1-\d of 30/);
  expect(await press('end')).toMatch(/line 30\.[\s\S]+\(y\/n\)/);
});

test('a short footer offers undo just after a delete, and the keys of the row later', async () => {
  const folder = tempProject();
  for (const name of ['Ada', 'Bo']) agent(folder.project, name);
  const { session, press, footer } = await dashboard(folder, { columns: 60, rows: 16 });
  await press('A', 'd');
  expect(footer()).toContain('z undo');
  session.set({ notice: undefined });
  expect(footer()).not.toContain('z undo');
});

test('the footer offers only what works, and the rest says why not', async () => {
  const { press, footer } = await dashboard(busyProject());
  expect(footer()).toContain('c cancel');
  expect(footer()).not.toMatch(/approve|r run|d delete/);
  expect(await press('a')).toContain('Only a task in review can be approved; this one is running.');
  await press('j');
  expect(footer()).toContain('a approve  x reject');
  expect(await press('A')).toContain('[Agents]');
});

test('each empty list says what to press', async () => {
  const folder = tempProject();
  const { press, screen } = await dashboard(folder);
  expect(screen()).toContain('Welcome to orch');
  for (const key of 'GALI') expect(await press(key)).toMatch(/Press\s/);
  agent(folder.project, 'Solo');
  expect(await press('T')).toContain('Press n to add one');
});

test('ten thousand tasks are read a window at a time, and the selection stays with its task', async () => {
  const folder = tempProject();
  const { project } = folder;
  const model = addTask(project, { title: 'Task 0' });
  project.write(() => {
    for (let n = 1; n < 10_000; n++) tasks.add(project, { ...model, id: `tsk_${n}`, title: `Task ${n} Ärende` });
  });
  const { session, press, screen } = await dashboard(folder);
  expect(selected(await press('end', 'k'))).toContain('Task 9998');
  expect(session.get().screen.rows.length).toBeLessThan(30);
  tasks.patch(project, 'tsk_9998', { priority: 1 });
  await session.refresh();
  expect(selected(screen())).toContain('Task 9998');
  expect(screen()).toContain('1 of 10000');
  expect(await press('s')).toContain('first 10 of 10000');
  expect(await press('s', '\\', ...'ärende 777 77')).toContain('Tasks 19 · matching');
  expect(await press(...'[*]^')).toContain('Nothing matches');
});

test('a commit by another process shows at the next read', async () => {
  const folder = tempProject();
  addTask(folder.project, { title: 'First' });
  const { press } = await dashboard(folder);
  const other = openProject(folder.root);
  onTestFinished(() => other.close());
  tasks.patch(other, tasks.need(other, 'First').id, { title: 'Renamed' });
  expect(selected(await press('down'))).toContain('Renamed');
});

test('a task that a person has taken over is not counted as queued', async () => {
  const folder = tempProject();
  const [mine] = ['Mine', 'Next'].map((title) => addTask(folder.project, { title }));
  tasks.patch(folder.project, mine.id, { taken_over: true });
  expect((await dashboard(folder)).screen()).toContain(' 1 queued');
});

test('a long diff shows its start with its true counts, and all of it once it has the keyboard', async () => {
  const board = tempBoard();
  const assignee = board.agent('Bulk', 'seq -f "row %g" 500 > rows.txt', { approval_policy: 'manual' }).id;
  const { id } = board.task('Long', { assignee });
  await board.orch('run', id);
  const { press, screen } = await dashboard(board);
  await expect.poll(screen).toMatch(/rows.txt {2}\+500 -0.* of 197\+/s);
  await press('[', '[');
  await expect.poll(screen).toMatch(/Status +. review/);
  expect(await press(']', ']')).toContain('+row 1 ');
  await press('enter');
  await expect.poll(screen).toMatch(/ of 503 /);
  expect(await press('end')).toContain('+row 500');
  expect(await board.json('task', 'diff', id, '--lines', '7')).toMatchObject({
    patch: expect.stringMatching(/^(.*\n){6}\+row 1\n$/),
    more: true,
  });
});

test('the diff of work in review starts from its snapshot, and then has what was edited since', async () => {
  const board = tempBoard();
  const assignee = board.agent('Maker', 'echo saved > made.txt', { approval_policy: 'manual' }).id;
  const { id } = board.task('Made', { assignee });
  await board.orch('run', id);
  writeFileSync(join(tasks.need(board.project, id).work.cwd, 'made.txt'), 'edited\n');
  expect((await board.json('task', 'diff', id, '--saved')).patch).toMatch(/\n\+saved\n$/);
  const { screen } = await dashboard(board);
  await expect.poll(screen).toContain('+edited');
  expect(screen()).not.toContain('+saved');
});

test('a diff that git is slow over does not hold up the pane of the next row', async () => {
  const board = tempBoard();
  const assignee = board.agent('Maker', 'echo saved > made.txt', { approval_policy: 'manual' }).id;
  const { id } = board.task('Made', { assignee });
  await board.orch('run', id);
  board.task('Next', { description: 'The other row' });
  const { cwd, gitDir } = tasks.need(board.project, id).work;
  const started = join(board.root, '.git/started');
  appendFileSync(join(board.root, '.git/config'), `[filter "slow"]\nclean = "touch ${started} && sleep 600"\n`);
  writeFileSync(join(cwd, '.gitattributes'), '* filter=slow\n');
  const { press, screen } = await dashboard(board);
  await expect.poll(() => existsSync(started)).toBe(true);
  expect(screen()).toContain('+saved');
  await press('down');
  await expect.poll(screen).toContain('The other row');
  expect(readdirSync(gitDir).filter((name) => name.startsWith('index-'))).toEqual([]);
});

test('the MCP tab opens on the list that it last found, and then has what is there now', async () => {
  const folder = tempProject();
  const collection = (name) => `name: ${name}\nserver: { transport: stdio, command: x }\nsteps: []\n`;
  folder.write('old.yaml', collection('Older'));
  expect(await (await dashboard(folder)).press('M')).toContain('Older');
  rmSync(join(folder.root, 'old.yaml'));
  folder.write('deep/new.yaml', collection('Newer'));
  const { session, press, screen } = await dashboard(folder);
  session.follow();
  expect(await press('M')).toMatch(/Older|Newer/);
  await expect.poll(screen).toContain('Newer');
  expect(screen()).not.toContain('Older');
});

test('a goal shows its progress and its tasks as a tree, and grouping steps over headings', async () => {
  const folder = tempProject();
  const { project } = folder;
  const goalId = addGoal(project, { title: 'Export' }).id;
  const parent = addTask(project, { title: 'Parent', goalId });
  tasks.patch(project, addTask(project, { title: 'Child', goalId, parent_id: parent.id }).id, { status: 'done' });
  addTask(project, { title: 'Loose' });
  const { press } = await dashboard(folder);
  expect(await press('G')).toMatch(/Export +█████░░░░░ +1\/2[\s\S]+Parent.*\n.*└ Child/);
  expect(selected(await press('T', 'g', 'home'))).toContain('Parent');
  expect(selected(await press('j', 'j'))).toContain('Loose');
  expect(selected(await press('k'))).toContain('Child');
});

test('a log that is scrolled holds still while more arrives, and follows again at the end', async () => {
  const folder = tempProject();
  const { project } = folder;
  const run = startRun(project, { kind: 'task', title: 'Run', task_id: addTask(project, { title: 'Talk' }).id });
  for (let n = 1; n <= 100; n++) appendLog(project, run.id, 'agent_output', `line ${n}.`);
  const { press } = await dashboard(folder);
  expect(await press('enter', 'k')).not.toContain('line 100.');
  appendLog(project, run.id, 'agent_output', 'newest');
  expect(await press('home')).toContain('line 1.');
  expect(await press('end')).toContain('newest');
});

test('a question is answered from its choices or in free text', async () => {
  const folder = busyProject();
  const { project } = folder;
  ask(project, { kind: 'question', title: 'What name?', choices: [] });
  const { press } = await dashboard(folder);
  expect(await press('I', 'a')).toContain('Press r to reply');
  await press('r', 'down', 'enter');
  await press('r', ...'--json', 'enter');
  expect(inbox.select(project).map(({ answer }) => answer)).toEqual(['right', '--json']);
});

test('a broken config.yml is named and the board stays usable', async () => {
  const folder = busyProject();
  folder.write('.orchestry/config.yml', 'scheduling: [');
  const { screen } = await dashboard(folder);
  expect(screen()).toMatch(/Tasks 7[\s\S]+config\.yml/);
});

test('a new tab needs only its definition, with any listing command for rows', async () => {
  const folder = tempProject();
  createTeam(folder.project, { name: 'Platform', lead: agent(folder.project, 'Ada').id });
  const teams = tab({
    title: 'Teams',
    key: 'E',
    list: '/team list',
    empty: () => 'None.',
    columns: ({ title, item }) => [{ content: [say(`${title} is ${item.status}`)] }],
    panes: [{ title: 'Info', command: ({ id }) => ['team', 'show', id] }],
    actions: [],
  });
  places.push(teams);
  onTestFinished(() => void places.pop());
  const { session, screen } = await dashboard(folder);
  session.set({ tab: 'Teams' });
  await session.refresh();
  await expect.poll(screen).toMatch(/▸ Platform is active[\s\S]+Ada +lead/);
});

test('no key means two things in one place, and no capital acts on a record', () => {
  const shared = groups.filter(({ title }) => ['In a list', 'Places', 'Anywhere'].includes(title));
  for (const { actions } of lists) {
    // Enter opens a row, and a list may say what that means.
    const own = actions.flatMap((action) => action.keys).filter((key) => key !== 'enter');
    const keys = [...own, ...shared.flatMap((group) => group.actions).flatMap((action) => action.keys)];
    expect(keys).toEqual([...new Set(keys)]);
    expect(own.join('')).toMatch(/^[a-z]*$/);
  }
});
