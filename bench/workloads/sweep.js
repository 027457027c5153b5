import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { agedProject } from '../aged.js';
import { percentile } from '../measure.js';

const SHARES = { small: 0.002, tenth: 0.1, year: 1 };
const WORST_SHOWN = 5;
// Work that is over within one frame of a 60 Hz screen counts as that long, or noise would rank it.
const FRAME_MS = 16;
const COMMANDS = readFileSync(join(import.meta.dirname, '../fixtures/sweep.txt'), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'));
const ROUTES = [
  'health',
  'status',
  '! orchestrations',
  'orchestrations/flow0',
  '! orchestrations/flow0/versions',
  'history',
  'active',
  'checkpoints',
  'runs/pending',
  '! triggers',
  'profiles',
  'tags',
  'mcps',
  'openapi.json',
];
// A key, and what shows that it has been acted on.
const KEYS = [
  ['G', '╭ Goals'],
  ['A', '╭ Agents'],
  ['L', '╭ Actions'],
  ['W', 'flow0'],
  ['M', 'Sums'],
  ['P', '╭ Plan'],
  ['I', '╭ Inbox'],
  ['G', '╭ Goals'],
  ['T', 'export const value1 '],
  ['end', 'Old task'],
  ['home', 'export const value1 '],
  ['n', 'Title'],
  ['esc', '╭ Tasks'],
  ['?', '╭ Help'],
  ['esc', '╭ Tasks'],
];

/** Everything interactive, through each interface, on a small project and on one that has been used for a year. */
export async function sweep(sandbox, rounds, { all }) {
  const times = new Map();
  const projects = Object.entries(SHARES).map(([size, share]) => [size, agedProject(sandbox, share)]);
  for (const [way, drive] of Object.entries({ CLI: commands, HTTP: routes, TUI: keys, Library: library })) {
    const drivers = projects.map(([size, project]) =>
      drive(sandbox, project, (name, ms) => {
        const entry = times.get(way + name) ?? { way, name, small: [], tenth: [], year: [] };
        times.set(way + name, entry);
        entry[size].push(Math.max(ms, FRAME_MS));
      }),
    );
    // Each driver yields after a round, so that the projects take turns.
    try {
      for (let round = 0; round <= Math.min(rounds, 7); round++) for (const driver of drivers) await driver.next();
    } finally {
      for (const driver of drivers) await driver.return();
    }
  }
  const median = (samples) => percentile(samples.slice(1), 0.5);
  const rows = [...times.values()].map(({ way, name, small, tenth, year }) => {
    const whole = name.startsWith('!');
    const against = whole ? { name: 'with a tenth', ms: median(tenth) } : { name: 'small project', ms: median(small) };
    return { name: `${way}: ${name.replace('! ', '')}`, ms: median(year), against, within: whole ? 10 : 2 };
  });
  const strain = ({ ms, against, within }) => ms / against.ms / within;
  rows.sort((a, b) => strain(b) - strain(a));
  const shown = all ? rows : rows.filter((row, at) => at < WORST_SHOWN || strain(row) > 1);
  return shown.map((row, at) => ({ ...row, name: `${at + 1}/${rows.length} ${row.name}` }));
}

async function timed(record, name, work) {
  const start = performance.now();
  await work();
  record(name, performance.now() - start);
}

function* commands(_, project, record) {
  for (let round = 0; ; round++) {
    for (const line of COMMANDS) {
      const word = (text) =>
        text.startsWith('$') ? project[text.slice(1)] : text.replace('#', round).replace('In_', 'In ');
      record(line, project.orch(...line.replace('! ', '').split(' ').map(word)).ms);
    }
    yield;
  }
}

async function* routes(sandbox, project, record) {
  const server = project.start(process.execPath, sandbox.orchScript, 'portal', '--port', '0', '--json');
  const closed = once(server, 'close');
  try {
    const { url, token } = JSON.parse(await once(createInterface({ input: server.stdout }), 'line'));
    async function request(path, body) {
      const headers = {
        Authorization: `Bearer ${token}`,
        Accept: 'application/json',
        'Content-Type': 'application/json',
      };
      if (path.startsWith('/mcp')) headers.Accept += ', text/event-stream';
      const response = await fetch(new URL(path, url), {
        headers,
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
      });
      const text = await response.text();
      assert.ok(response.ok && !text.includes('"isError":true'), `${path}: ${text}`);
    }
    const tool = (name, input) =>
      request('/mcp/data', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } });
    for (;;) {
      for (const route of ROUTES) await timed(record, route, () => request(`/api/${route.replace('! ', '')}`));
      await timed(record, 'metrics', () => request('/metrics'));
      await timed(record, 'commands/status', () => request('/api/commands/status', {}));
      await timed(record, 'commands/task/add', () => request('/api/commands/task/add', { title: 'By HTTP' }));
      await timed(record, '! MCP list_orchestrations', () => tool('list_orchestrations', {}));
      await timed(record, 'MCP list_pending_inputs', () => tool('list_pending_inputs', {}));
      await timed(record, 'MCP get_orchestration_status', () =>
        tool('get_orchestration_status', { executionId: project.flowRun }),
      );
      await timed(record, 'MCP invoke_orchestration', () =>
        tool('invoke_orchestration', { orchestrationId: 'flow0', mode: 'sync' }),
      );
      yield;
    }
  } finally {
    server.kill();
    await closed;
  }
}

async function* keys(sandbox, project, record) {
  for (;;) {
    const terminal = project.terminal(sandbox.orchScript);
    const shows = (text) => terminal.drawn((screen) => screen.includes(text));
    try {
      await timed(record, 'first frame', () => shows('In review'));
      for (const [at, [key, text]] of KEYS.entries()) {
        await sleep(100);
        terminal.press(key);
        await timed(record, `${key} (key ${at + 1})`, () => shows(text));
      }
    } finally {
      await terminal.close();
    }
    yield;
  }
}

async function* library(sandbox, { root }, record) {
  const { openProject } = await import(pathToFileURL(join(sandbox.orchScript, '../library.js')));
  process.env.HOME = sandbox.root;
  for (;;) {
    const project = await openProject(root);
    await timed(record, 'addTask', () => project.addTask({ title: 'By the library' }));
    await timed(record, 'getTask', () => project.getTask('Landed'));
    await timed(record, 'runWorkflow', () => project.runWorkflow('flow0'));
    await project.close();
    yield;
  }
}
