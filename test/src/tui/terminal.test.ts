import { describe, expect, test } from 'vitest';
import { identify, isAlive } from '../../../engine/base/process.js';
import { addAgent } from '../../../engine/board/agents.js';
import { addGoal } from '../../../engine/board/goals.js';
import { agents, goals, messages, tasks, teams } from '../../../engine/board/records.js';
import { schedulerState } from '../../../engine/board/scheduler/lease.js';
import { addTask } from '../../../engine/board/tasks.js';
import { readGlobalSettings } from '../../../engine/project/global-settings.js';
import { open } from '../../support/dashboard.js';
import { tempProject, tempRepository } from '../../support/project.js';
import { standIns } from '../../support/stand-ins.js';
import { hasTerminal } from '../../support/terminal.js';

const shell = (project, name, command, config = {}) =>
  addAgent(project, { name, adapter: 'shell', config: { command, approval_policy: 'manual', ...config } });
const isRestored = ({ emulator, output }) =>
  emulator.buffer.active.type === 'normal' && !emulator.modes.bracketedPasteMode && output().includes('\u001b[?25h');

describe.runIf(hasTerminal)('in a terminal', () => {
  test('an agent and a task are made, run across a restart, read, approved and landed', async () => {
    const repo = tempProject({ config: { checks: { greets: 'grep hello greeting.txt' } } });
    const script = `echo thinking; until [ -e '${repo.path('go')}' ]; do sleep .1; done; echo hello > greeting.txt`;
    const first = await open(repo, { env: { CI: 'true' } });
    first.type(`AnWriter\rshell\r${script}\r\rmanual\r`);
    first.press('ctrl+s');
    await first.see('Added Writer');
    await first.step(['T', 'n', ...'Greet', 'ctrl+s', 'r'], /running +P3 Greet[\s\S]+output +thinking/);
    first.press('q');
    expect(await first.exited).toBe(0);
    expect(isRestored(first)).toBe(true);

    const second = await open(repo, { columns: 160, rows: 50 });
    await second.see(/running +P3 Greet.*││.*thinking/);
    const dashboard = identify(second.pid());
    await second.hangUp();
    await expect.poll(() => isAlive(dashboard)).toBe(false);

    const third = await open(repo, { columns: 80, rows: 24 });
    repo.write('go', '');
    await third.see(/review .*✓ \+1 -0[\s\S]+\+hello/);
    expect(third.output()).toContain('\u001b[32m+hello');
    await third.step([']'], 'greets passed');
    await third.step([']'], /#1 \w+ +Writer/);
    await third.step(['x', ...'Louder', 'enter'], 'Rejected');
    expect(tasks.select(repo.project)[0].feedback).toBe('Louder');
    await third.step(['r'], 'needs you');
    await third.step(['a'], 'Landed');
    expect(repo.git('show', 'main:greeting.txt')).toBe('hello');
    await third.step(['z'], 'Undo it? (y/n)');
    await third.step(['y', 'I'], /Inbox 1[\s\S]+a approve/);
    expect(repo.exists('greeting.txt')).toBe(false);
    await third.step(['a'], 'Nothing needs you');
    await third.step(['esc'], /done +P3 Greet/);
    expect(repo.read('greeting.txt')).toBe('hello\n');
  });

  test('a first run reaches a working team in four keys and a goal', async () => {
    const repo = tempRepository();
    const tui = await open(repo, { env: standIns({ claude: 'sleep 60' }), columns: 60, rows: 16 });
    await tui.see('Welcome to orch');
    tui.type('\r\rShip it\r\r');
    await tui.see(/\[Goals\][\s\S]+watching +1 running[\s\S]+Ship it/);
    await tui.step(['A'], /running +CTO auto.*★ Startup MVP/);
    await tui.step(['w', 's'], 'Stop "CTO"?');
    await tui.step(['y'], 'Stopped CTO');
    await tui.step(['T'], 'failed');
  });

  test('the keys that look', async () => {
    const repo = tempProject();
    for (let n = 1; n <= 40; n++) addTask(repo.project, { title: `Job ${n}.` });
    const { step, see, gone, lines, resize, press } = await open(repo);
    for (const [key, digit, title] of [
      ['G', '1', 'Goals'],
      ['A', '3', 'Agents'],
      ['L', '4', 'Actions'],
    ]) {
      await step([key], `[${title}]`);
      await step(['2'], '[Tasks]');
      await step([digit], `[${title}]`);
    }
    await step(['tab'], '[Workflows]');
    await step(['6'], '[MCP]');
    await step(['7', 'tab'], '[Goals]');
    await step(['left'], '[Planner]');
    await step(['L', 'shift+tab'], '[Agents]');
    await step(Array(6).fill('right'), '[Tasks]');
    await step(['j', 'down', 'j', 'k', 'up'], ' 2 of 40');
    await step(['pagedown', 'pagedown', 'pageup'], ' 12 of 40');
    await step(['end'], ' 40 of 40');
    await step(['home', 's'], 'first 10 of 40');
    await step(['s', 'g', 'home'], 'No goal');
    await step(['g', '\\', ...'job 17.', 'enter'], /Tasks 1 · matching[\s\S]+▸.*Job 17/);
    await step(['esc', 'enter', 'tab'], /Tasks 40[\s\S]+\[Output\]/);
    await step(['[', 'left'], '[Attempts]');
    const border = () => lines().findIndex((line) => line.includes('Attempts]'));
    const before = border();
    await step(['+'], () => border() < before);
    await step(['-', '-'], () => border() > before);
    await step(['m'], () => border() === 2);
    await step(['esc', '?'], 'Capitals and digits go places');
    await step(['end'], 'Delete to the end');
    await step(['esc', 'L'], 'task created: Job 40.');
    for (const filter of ['text', 'tools', 'errors', 'events', 'all']) await step(['f'], `showing ${filter}`);

    press('T');
    for (const [columns, rows] of [
      [60, 16],
      [160, 50],
      [80, 24],
    ]) {
      resize(columns, rows);
      await see(
        () => lines()[2].length === columns && lines()[2].endsWith('╮') && lines()[rows - 1].includes('? help'),
      );
    }
    resize(20, 5);
    await see('Too small');
    resize(80, 24);
    await gone('Too small');
  });

  test('the keys that act', async () => {
    const repo = tempProject();
    const { project } = repo;
    const env = standIns({ 'my-editor': 'printf "From the\\neditor\\n" > "$1"' });
    const { step, slash } = await open(repo, { env: { ...env, EDITOR: 'my-editor' } });
    await step(['n', 'enter'], 'Title is needed');
    await step([...'-p 日本', 'enter', 'ctrl+o'], 'From the↵editor');
    await step(['enter', 'up', 'enter', 'r'], 'There is no agent to run it');
    await step(['e', 'home', 'delete', 'delete', 'delete', 'ctrl+s'], 'Changed');
    expect(tasks.select(project)).toMatchObject([{ title: '日本', description: 'From the\neditor', priority: 2 }]);
    await step(['c'], 'cancelled');
    await step(['d'], 'Welcome');
    await step(['z'], /▸ . cancelled P2 日本/);
    await step(['n', ...'Two', 'ctrl+s', 'home', 'space', 'space'], '2 marked');
    await step(['d'], 'Welcome');

    await step(['h', ...'qa', 'enter', 'enter', ...'shell', 'enter', ...'true', 'enter'], /▸ . idle +QA/);
    await step(
      ['n', ...'qa engineer', 'enter', ...'shell', 'enter', ...'true', 'ctrl+s'],
      /New agent[\s\S]+✗ .*QA Engineer/i,
    );
    await step(['esc', 'e', 'ctrl+u', ...'Tess', 'ctrl+s', 'u'], 'Tess auto');
    await step(['u', 'p'], 'disabled');
    await step(['p', 't', ...'Core', 'ctrl+s'], '★ Core');
    await step(['@', 'enter', ...'Hi there', 'enter', ']', ']'], /Tess @1[\s\S]+pending +Hi there/);
    await step(['@', 'up', 'enter', ...'All hands', 'enter'], 'Tess @2');
    expect(messages.select(project).map(({ channel }) => channel)).toEqual(['direct', 'broadcast']);
    await slash('team disband Core', 'Disbanded');
    await step(['d'], 'Removed Tess');
    await step(['z', 'o', ...'data', 'enter', 'enter', 'enter', ...'shell', 'enter', ...'true', 'enter'], 'Agents 3');

    await step(['G', 'n', ...'Ship', 'ctrl+s', 'e', ...' it', 'ctrl+s', 'p'], /paused +Ship it/);
    await step(['p', 'c', 'n'], /active +Ship it/);
    await step(['c', 'y'], /achieved +Ship it/);
    await step(['n', ...'Drop', 'ctrl+s', 'x', 'y'], /abandoned +Drop/);
    await step(['p'], 'which is final');
    await step(['d'], 'Goals 1');
    await step([',', 'enter', ...'violet', 'enter', 'backspace', '2', 'enter'], 'palette = violet');
    expect([readGlobalSettings().palette, project.settings.scheduling.max_concurrent_agents]).toEqual(['violet', 2]);
    expect(schedulerState(project).running).toBe(false);
  });

  test('every slash command', async () => {
    const repo = tempProject();
    const { project } = repo;
    shell(project, 'Ada', 'date +%N > "$ORCH_TASK_ID"');
    const { slash, step, command, see, exited } = await open(repo);
    const statusOf = (title) => tasks.need(project, title).status;
    for (const [line, wanted] of [
      ['agent add Bob --adapter shell --command true', 'Added Bob'],
      ['agent list', /Bob +shell/],
      ['agent disable Bob', 'Disabled Bob'],
      ['agent enable Bob', 'Enabled Bob'],
      ['agent autonomous Bob', 'Bob is now autonomous'],
      ['team create Core --lead Ada', 'Created Core'],
      ['team join Core Bob', 'Ada (lead), Bob'],
      ['team set-lead Core Bob', 'Bob (lead)'],
      ['team leave Core Ada', 'is now Bob (lead)'],
      ['team list', /Core +active/],
      ['team disband Core', 'Disbanded Core'],
      ['agent delete Bob', 'Removed Bob'],
      ['goal add "Big thing"', /Added goal_/],
      ['goal list', /active +no tasks/],
      ['goal status "Big thing" paused', 'is paused'],
      ['goal show "Big thing"', /Status +paused/],
      ['goal delete "Big thing"', /Deleted goal_/],
      ['task add One -p 1', /Added tsk_\w+: One/],
      ['task add Two', /Added tsk_\w+: Two/],
      ['task assign Two Ada', 'Assigned'],
      ['task list', /todo +P3 +Two +Ada/],
      ['task cancel Two', 'Cancelled'],
      ['task retry Two', 'Queued'],
      ['task show Two', 'task show Two'],
      ['run', /review +P1 One/],
      ['task reject One -r Again', 'Rejected'],
      ['run One', /review +P1 One/],
      ['task approve', 'Landed'],
      ['run-all', /review +P3 Two/],
      ['task delete Two', /Deleted tsk_/],
      ['watch', '● watching'],
      ['task add Three', /review +P3 Three/],
      ['pause', '○ idle'],
      ['status', '╭ status'],
      ['help', '╭ Help'],
      ['--help', 'Usage: orch'],
      ['agents', '[Agents]'],
      ['task frobnicate', 'Unknown command'],
      ['serve', /cannot run from here/],
    ]) {
      await slash(line, wanted);
    }
    expect([statusOf('One'), statusOf('Three')]).toEqual(['done', 'review']);
    expect([agents.count(project), goals.count(project), teams.count(project)]).toEqual([1, 0, 1]);
    for (const [line, title] of [
      ['agent shop', 'Agent shop'],
      ['task add', 'New task'],
      ['config', 'Settings'],
    ]) {
      command(line);
      await see(`╭ ${title}`);
      await step(['esc'], '? help');
    }
    command('quit');
    expect(await exited).toBe(0);
  });

  test('the bar completes, remembers, and runs a paste in order', async () => {
    const repo = tempProject();
    const { project } = repo;
    shell(project, 'Back End', 'true');
    const { id } = addGoal(project, { title: 'Aim' });
    const first = await open(repo);
    const typed = `/task add One --assignee "Back End" --goal-id ${id}`;
    await first.step(
      [...'/ta', 'tab', ...'ad', 'tab', ...'One --as', 'tab', 'b', 'tab', ...'--go', 'tab', 'tab'],
      typed,
    );
    await first.step(['enter'], 'Added');
    first.paste('/task add Two\r\n\r\norch task add Three --depends-on Two\ntask nonsense\ntask add Never\n');
    await first.see('4 lines');
    await first.step(['enter'], 'Stopped at command 3; 1 not run');
    first.press('esc');
    first.paste('dq');
    await first.see(' /dq');
    await first.step(['ctrl+u', ...'task add "open', 'enter'], 'never closed');
    expect(tasks.select(project).map(({ title }) => title)).toEqual(['One', 'Two', 'Three']);
    first.press('ctrl+c', 'g', 'ctrl+c');
    await first.exited;

    const second = await open(repo);
    await second.see('by goal');
    await second.step([...'/task add O', 'up'], typed);
  });

  test('an idle screen draws nothing, hears other processes, and is restored on a signal', async () => {
    const repo = tempProject();
    shell(repo.project, 'Ada', 'true');
    const tui = await open(repo);
    const drawn = tui.output().length;
    await repo.orch('context', 'set', 'not-shown', 'here');
    await repo.orch('status');
    expect(tui.output()).toHaveLength(drawn);
    await repo.orch('task', 'add', 'From outside');
    await tui.see(/todo +P3 From outside/);
    expect(tui.output()).not.toContain('\u001b[2J');
    expect(schedulerState(repo.project).running).toBe(false);
    process.kill(tui.pid(), 'SIGTERM');
    expect(await tui.exited).toBe(143);
    expect(isRestored(tui)).toBe(true);
  });
});
