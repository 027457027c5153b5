import { expect, onTestFinished, test, vi } from 'vitest';
import { tasks } from '../../engine/board/records.js';
import { addTask } from '../../engine/board/tasks.js';
import { openLog } from '../../engine/runs/log.js';
import { planOf, step } from '../support/planner.js';
import { openPortal } from '../support/server.js';
import { command, withBrowser } from './support.js';

const open = withBrowser();

const release = {
  name: 'release',
  description: 'Build, check and publish a version',
  inputs: {
    version: { description: 'Such as 1.4.0' },
    channel: { enum: ['beta', 'stable'], required: false, default: 'beta' },
  },
  steps: [
    command('build', 'echo compiled 42 files'),
    command('lint', 'echo no problems', ['build']),
    command('test', 'echo 118 tests passed', ['build']),
    { name: 'sign-off', type: 'Approval', prompt: 'Publish **{{param.version}}**?', dependsOn: ['lint', 'test'] },
    {
      name: 'publish',
      type: 'Transform',
      template: 'Published {{param.version}} to {{param.channel}}',
      dependsOn: ['sign-off', 'build'],
    },
  ],
};

test('the printed link leads to running a workflow and answering its approval', async () => {
  const { page, portal, visit, press, see, look } = await open({ workflows: [release] });
  await see('No tasks yet');
  expect(page.url()).not.toContain(portal.token);
  await look('empty');
  await press('Theme: system');
  await press('Theme: light');
  await page.reload();
  await expect.poll(() => page.evaluate('getComputedStyle(document.body).colorScheme')).toBe('dark');
  await press('Theme: dark');

  await visit('Workflows');
  await page.getByRole('link', { name: /release/ }).click();
  await press('Run');
  const form = page.getByRole('dialog');
  await press('Run', form);
  await see('version is needed.', form);
  await form.getByLabel('version').fill('1.4.0');
  await form.getByLabel('channel').selectOption('stable');
  await look('form');
  await press('Run', form);

  await page.getByRole('button', { name: /sign-off waiting/ }).waitFor();
  await see('118 tests passed', page.getByRole('log'));
  await look('run');
  await visit('Inbox');
  await see('Publish 1.4.0?');
  await look('inbox');
  await press('Approve');
  await see('Nothing needs you');

  await visit('Runs');
  await page.getByRole('row', { name: /succeeded release/ }).waitFor();
  await look('runs');
  await page.getByLabel('Search').fill('nightly');
  await see('No runs to show');
  await page.getByLabel('Search').fill('RELE');
  await page.getByRole('link', { name: 'release' }).click();
  await see('Published 1.4.0 to stable');
  await page.getByRole('button', { name: /lint succeeded/ }).click();
  await see('no problems', page.getByRole('region', { name: 'Step lint' }));
  await look('step');
  await visit('Workflows');
  await page.getByRole('link', { name: /succeeded release/ }).click();
  await page.getByRole('row', { name: /succeeded/ }).waitFor();
  await look('workflows');
});

test('a task is added by keyboard, run, reviewed and approved', async () => {
  const { page, run, git, press, see, look } = await open({ config: { checks: { test_pass: 'test -s README.md' } } });
  const edit = 'printf "# Test\\n\\nInstall it with npm.\\n" > README.md';
  await run('agent', 'add', 'writer', '--adapter', 'shell', '--command', edit, '--approval-policy', 'manual');
  await run('task', 'add', 'Retry uploads that time out', '--priority', '1');
  await run('task', 'add', 'Drop the unused settings page');
  await see('Drop the unused settings page');

  await page.keyboard.press('n');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Say how to install it');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: /Say how to install it/ }).press('Enter');
  const task = page.getByRole('region', { name: 'Task' });
  await press('Run', task);
  await see('+Install it with npm.', task);
  await task.getByRole('button', { name: 'Approve' }).waitFor();
  await look('task');
  await press('Checks', task);
  await see('test_pass passed', task);
  await page.keyboard.press('Escape');
  await task.waitFor({ state: 'detached' });
  await look('board');

  await page.keyboard.press('2');
  await page.getByRole('link', { name: /Review ·/ }).click();
  await see('+Install it with npm.');
  await look('review');
  expect(git('show', 'main:README.md')).toBe('# Test');
  await press('Approve');
  await see('Nothing needs you');
  await page.keyboard.press('1');
  await page
    .getByRole('region', { name: 'Ended' })
    .getByRole('link', { name: /done Say how/ })
    .waitFor();
  expect(git('show', 'main:README.md')).toContain('Install it with npm.');

  await page.keyboard.press('4');
  await page.getByRole('link', { name: 'Say how to install it' }).press('Enter');
  await press('Log');
  await see('test_pass passed', page.getByRole('log'));
  await look('task-run');
  await page.keyboard.press('/');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('agent list');
  await page.keyboard.press('Enter');
  await see(/writer.*shell/);
});

const ANSWER = [
  '## Sales by region',
  'The **north** leads, and `east` is close behind.',
  '| Region | Sales |\n|---|--:|\n| north | 912 |\n| east | 870 |',
  '- Keep the northern prices\n- Look again in March',
].join('\n\n');

test('a goal is planned with an upload, answered and rated', async () => {
  const planner = planOf(step('Read the figures', { id: 'read' }), step('Write the summary', { id: 'write' }));
  const { page, asked, project, visit, press, see, look } = await open({
    script: { planner, worker: ANSWER },
    flags: ['--example', 'logistics'],
  });
  await visit('Planner');
  await see('Planner: logistics');
  await see('What do you want done?');
  const upload = (name, text) =>
    page.locator('[type=file]').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
  await upload('huge.csv', 'x'.repeat(5 * 2 ** 20 + 1));
  await see('huge.csv is over 5 MiB.');
  await upload('sales.csv', 'region,sales\nnorth,912\n');
  await press('Any agent');
  await page.getByRole('checkbox', { name: /^gpt_write\b/ }).check();
  await look('agents');
  await press('Done');
  await page.getByLabel('Goal').fill('Which region sells most?');
  await page.keyboard.press('Enter');

  await page.getByRole('cell', { name: '912' }).waitFor();
  expect(asked('planner')[0].said).toContain('north,912');
  expect(asked('planner')[0].said).toMatch(/warehouse/i);
  await press('Good answer');
  await page.getByRole('button', { name: 'Good answer', pressed: true }).waitFor();
  expect(project.db.all('SELECT vote FROM credits').map(({ vote }) => vote)).toEqual([1, 1]);
  await page.reload();
  await page.getByRole('button', { name: 'Good answer', pressed: true }).waitFor();
  await look('planner');

  await page.getByLabel('Verbose log').check();
  await see('Sales by region', page.getByRole('log'));
  await press('Reset');
  await press('Yes');
  await see('Cleared the session');
  await page.getByLabel('Session').fill('other');
  await see('What do you want done?');
});

test('a plan is cancelled while it is written, and another while it runs', async () => {
  const never = () => new Promise(() => {});
  const script = { planner: [never, planOf(step('Do TASK-one'))], worker: never };
  const { page, asked, run, visit, press, see, look } = await open({ script });
  await visit('Planner');
  await page.getByLabel('Goal').fill('The first');
  await press('Send');
  await expect.poll(() => asked('planner').length).toBe(1);
  await press('Cancel');
  await see('Planning was stopped.');

  await page.getByLabel('Review first').check();
  await page.getByLabel('Mode').selectOption('fixed');
  await page.getByLabel('Rounds').fill('32');
  await page.getByLabel('Goal').fill('The second');
  await press('Send');
  await see('Choose a step to change it.');
  await look('draft');
  await page.getByRole('button', { name: /round-1/ }).click();
  await page.getByLabel('Task', { exact: true }).fill('Do TASK-two');
  await press('Save');
  await see('Do TASK-two', page.getByRole('listitem'));
  await press('Run the plan');
  await expect.poll(() => asked('worker')[0]?.said).toContain('TASK-two');
  await look('planning');
  await press('Cancel');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  const { data } = await run('plan', 'list');
  expect(data).toMatchObject([{ run_status: 'cancelled', request: { rounds: { most: 32 } } }, { status: 'failed' }]);
});

test('a trigger shows when it fires next, and is fired and disabled', async () => {
  const steps = [command('say', 'echo swept')];
  const workflows = [
    { name: 'nightly', description: 'Sweep', trigger: { type: 'scheduler', cron: '0 3 1 1 *' }, steps },
    { name: 'on-push', description: 'Check', trigger: { type: 'webhook' }, steps },
  ];
  const { page, run, visit, press, see, look } = await open({ workflows });
  await visit('Triggers');
  const nightly = page.getByRole('region', { name: 'nightly' });
  await nightly.locator('time[datetime*="-01-01T03:00"]').waitFor();
  await press('Fire now', nightly);
  await see('swept');
  await visit('Triggers');
  await see('/api/webhooks/');
  await look('triggers');
  await press('Disable', nightly);
  await nightly.getByRole('button', { name: 'Enable' }).waitFor();
  expect((await run('triggers', 'get', 'nightly')).data.enabled).toBe(false);
});

test('script in a title, a log or Markdown shows as text', async () => {
  const markup = '<script>window.ran=1</script><img src=x onerror=window.ran=1>';
  const worker = `Inline ${markup} text\n\n${markup}\n\n[click](javascript:window.ran=1) ![picture](/picture.png)`;
  const steps = [
    command('say', `echo '${markup}'`),
    { name: 'ask', type: 'Approval', prompt: markup, dependsOn: ['say'] },
  ];
  const { page, run, visit, press, see } = await open({
    script: { worker },
    workflows: [{ name: 'loud', description: markup, steps }],
  });
  const isText = async (within) => {
    await see(markup, within);
    expect(await page.locator('main :is(script, img, [href^=javascript])').count()).toBe(0);
    expect(await page.evaluate('window.ran')).toBeUndefined();
  };

  await run('task', 'add', markup);
  await isText(page.getByRole('region', { name: 'To do' }));
  await visit('Workflows');
  await isText(page.locator('.title'));
  await press('Run');
  await isText(page.getByRole('log'));
  await isText(page.getByRole('region', { name: 'Waiting for you' }).locator('.markdown'));

  await visit('Planner');
  await page.getByLabel('Goal').fill(markup);
  await press('Send');
  await isText(page.locator('.said'));
  await isText(page.locator('.turn > .markdown'));
  await see('[click](javascript:window.ran=1)', page.locator('.turn > .markdown'));
});

test('no control character or mark that reorders text is drawn', async () => {
  const planted = (word) => `${word}\u001b[777m\u009b\b\r\u202e\u2066!`;
  const steps = [
    command(planted('Step'), `echo '${planted('Output')}'`),
    { name: 'ask', type: 'Approval', prompt: planted('Question'), dependsOn: [planted('Step')] },
  ];
  const { page, run, visit, press, see } = await open({
    script: { worker: planted('Answer') },
    workflows: [{ name: 'loud', description: planted('Purpose'), steps }],
  });
  const isPlain = async (text) => {
    await page.locator('main').getByText(text).filter({ visible: true }).first().waitFor();
    const drawn = await page.evaluate(() =>
      [document.body.textContent, ...[...document.querySelectorAll('[title]')].map(({ title }) => title)].join(),
    );
    expect.soft(drawn.match(/.{0,20}(?:[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069])/gu), text).toBeNull();
  };

  await run('task', 'add', planted('Title'), '-d', planted('Description'), '-l', planted('Label'));
  await isPlain('Title');
  await page.getByRole('link', { name: 'Title' }).click();
  await isPlain('Description');
  await visit('Workflows');
  await isPlain('Purpose');
  await press('Run');
  await see('Output', page.getByRole('log'));
  await isPlain('Question');
  await visit('Inbox');
  await isPlain('Question');
  await visit('Planner');
  await page.getByLabel('Goal').fill(planted('Wish'));
  await press('Send');
  await isPlain('Answer');
});

test('a long queue hides no lane, and a long log or result is drawn in part', async () => {
  const steps = [command('first', 'echo early bird'), command('count', 'seq 3000', ['first'])];
  const { page, project, run, press, see } = await open({ workflows: [{ name: 'noisy', description: 'Loud', steps }] });
  project.write(() => {
    for (let n = 0; n < 1200; n++) addTask(project, { title: `Chore ${n}` });
    tasks.patch(project, addTask(project, { title: 'The finished one' }).id, { status: 'done' });
  });
  await see('To do 1,200');
  await press('Show more');
  await expect.poll(() => page.locator('.card').count()).toBe(101);
  for (const key of ['j', 'ArrowDown', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
  await see('The finished one', page.getByRole('region', { name: 'Task' }));
  await page.keyboard.press('f');
  await page.keyboard.type('chore 1199');
  await see(/^To do 1$/);
  await page.keyboard.press('Escape');

  const { data } = await run('run', 'noisy');
  const log = openLog(project, data.id);
  for (let n = 1; n <= 8000; n++) log.append('agent_output', `line ${n}`, 'count');
  log.close();
  let frames = 0;
  page.on('websocket', (socket) => socket.on('framereceived', () => frames++));
  await page.keyboard.press('4');
  await page.getByRole('link', { name: 'noisy' }).click();
  await press('Show more of the 3,000 lines');
  await expect.poll(() => page.locator('.panel .lines > div').count()).toBe(2000);
  await page.locator('.tabs > button', { hasText: 'Log' }).click();
  await see('line 8000', page.locator('.log'));
  await see('These are the latest lines.');
  await page.locator('.node', { hasText: 'first' }).click();
  await press('Log', page.getByRole('region', { name: 'Step first' }));
  await see('early bird', page.locator('.log'));
  expect(frames).toBeLessThan(1100);
});

test('the page catches up with a restarted server, whether or not its token is new', async () => {
  const folder = await open();
  const { page, portal, run, see } = folder;
  const restart = async (old, title) => {
    await old.stop();
    await see('Not connected');
    await run('task', 'add', title);
    const next = await openPortal(folder, '--port', new URL(portal.url).port);
    onTestFinished(next.stop);
    return next;
  };
  await see('No tasks yet');
  vi.stubEnv('ORCH_SERVER_TOKEN', portal.token);
  const second = await restart(portal, 'Added meanwhile');
  await see('Added meanwhile');
  await page.getByText('Not connected').waitFor({ state: 'detached' });

  vi.stubEnv('ORCH_SERVER_TOKEN', undefined);
  const third = await restart(second, 'Added later');
  const other = await page.context().newPage();
  await other.goto(portal.url);
  await see('orch server-status --link', other);
  await other.goto(third.link);
  await see('Added later');
});
