// The limits of docs/limits.md that only count, and so are tested in this process.

import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { getHeapStatistics } from 'node:v8';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findPacks, scenariosOf } from '../../engine/planner/harness/packs.js';
import { saveFiles } from '../../engine/planner/outputs.js';
import { loadWorkflow } from '../../engine/workflow/format/load.js';
import { createRun } from '../../engine/workflow/run/lifecycle.js';
import { workflowRuns } from '../../engine/workflow/run/records.js';
import { takeTurn } from '../../engine/workflow/triggers/queue.js';
import { firings } from '../../engine/workflow/triggers/records.js';
import { copyLocalFiles } from '../../engine/workspace/copy.js';
import { readKeys } from '../../src/tui/keyboard.js';
import { run } from '../engine/agents/helpers.js';
import { awkward, call, collectionText, faults, inspectText, run as runCollection } from '../engine/mcp/support.js';
import { listen } from '../support/a2a.js';
import { startModelServer } from '../support/model-server.js';
import { tempFolder, tempProject } from '../support/project.js';
import { say, triggerProject } from '../support/triggers.js';
import { sh, workflowProject } from '../support/workflow.js';
import { withWorkflows } from '../support/workflow-cli.js';

test('these tests, and the programs that they start, run under the cap on memory', () => {
  const heapOf = (...flags) =>
    Number(execFileSync(process.execPath, [...flags, '-p', 'v8.getHeapStatistics().heap_size_limit']));
  expect(heapOf()).toBe(heapOf('--max-old-space-size=256'));
  expect(getHeapStatistics().heap_size_limit).toBeLessThan(512 * 2 ** 20);
});

test('the activity feed keeps its newest 20,000 events', () => {
  const { project } = tempProject();
  project.write(() => {
    for (let n = 1; n <= 20_005; n++) project.emit('test:counted', { n });
  });
  const kept = project.db.all("SELECT count(*) AS count, min(doc->>'$.n') AS oldest FROM events");
  expect(kept).toEqual([{ count: 20_000, oldest: 6 }]);
});

test('a paste of over a million characters is refused, and the next key is read', () => {
  const [input, onKey, refuse] = [new PassThrough(), vi.fn(), vi.fn()];
  readKeys(input, onKey, refuse);
  input.emit('data', `\u001b[200~${'x'.repeat(1_000_001)}\u001b[201~q`);
  expect(refuse).toHaveBeenCalledOnce();
  expect(onKey.mock.calls).toEqual([[{ name: 'q', text: 'q' }]]);
});

test("a webhook gets 429 once its trigger's queue holds 10,000 runs", async () => {
  const folder = triggerProject();
  const source = folder.path(folder.add('hook', { type: 'webhook' }, say('ok')));
  const { post } = await folder.listen();
  folder.project.write(() => {
    for (let n = 0; n < 10_000; n++) firings.add(folder.project, { id: `run${n}`, source, cap: 0, started: false });
  });
  expect((await post('webhooks/hook')).status).toBe(429);
});

test("a tool's long result is cut for the model, which is told, and cut further for the log", async () => {
  const server = await startModelServer([{ calls: [['long']] }]);
  onTestFinished(server.close);
  const long = {
    name: 'long',
    description: 'Long',
    schema: { type: 'object' },
    run: async () => 'x'.repeat(70_000),
  };
  const { texts } = await run('openai', { env: server.env.openai, modelOptions: { tools: [long] } });
  expect(server.requests[1].results[0]).toMatch(/^x{59999}…\n\[10000 more characters were cut\.\]$/);
  expect(texts('tool_result')[0]).toHaveLength(4000);
});

test('more than 5,000 files to copy stop the workspace before any is copied', async () => {
  const repo = tempProject();
  for (let n = 0; n <= 5000; n++) repo.write(`local/${n}`, '');
  const target = tempFolder();
  const copying = copyLocalFiles({ path: repo.root, root: repo.root, prefix: '' }, ['local/*'], target.root);
  await expect(copying).rejects.toThrow('the limit is 5000');
  expect(target.exists('local')).toBe(false);
});

test('only the first problems of a workflow or a collection are listed', async () => {
  const steps = Array.from({ length: 300 }, (_, n) => ({ name: `s${n}`, id: `s${n}`, type: 'unknown' }));
  const folder = tempFolder();
  folder.write('bad.json', JSON.stringify({ name: 'bad', description: 'Bad', steps }));
  const { message } = await loadWorkflow(folder.path('bad.json')).catch((error) => error);
  expect(message.match(/is not one of/g)).toHaveLength(100);
  const collection = inspectText(collectionText({ transport: 'stdio', command: 'true' }, steps));
  expect(collection.problems.filter((problem) => JSON.stringify(problem).includes('steps'))).toHaveLength(200);
});

test("an MCP server's endless list fails its step, and only the end of its stderr is kept", async () => {
  const script = `
    console.error('start' + 'x'.repeat(300_000) + 'end');
    let page = 0;
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const greeting = { protocolVersion: params?.protocolVersion, capabilities: { tools: {}, prompts: {} }, serverInfo: { name: 'a', version: '1' } };
      const result = { initialize: greeting, 'prompts/list': { prompts: [], nextCursor: String(++page) } }[method] ?? { tools: [], content: [] };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });`;
  const stderr = (id, check) => ({ id, type: 'assert', from: 'call', check: { of: 'stderr', path: '$', ...check } });
  const { step } = await runCollection({ transport: 'stdio', command: process.execPath, args: ['-e', script] }, [
    { id: 'list', type: 'list_prompts', timeout_ms: 0 },
    call('call', 'any'),
    stderr('size', { op: 'jsonpath_len_lte', value: 256 * 1024 }),
    stderr('end', { op: 'jsonpath_contains', value: 'xend' }),
  ]);
  expect(step.list.error_message).toMatch(/10,?000/);
  expect([step.size.status, step.end.status]).toEqual(['passed', 'passed']);
});

test('a triggered run that dies each time is resumed five times', () => {
  const { project, load, root } = workflowProject();
  const { id, source } = createRun(project, { workflow: load(say('ok')), params: {} }, { cwd: root });
  firings.add(project, { id, source, cap: 0, started: true });
  const onEnded = vi.fn();
  const resumed = Array.from({ length: 7 }, () => {
    workflowRuns.patch(project, id, { status: 'failed', interrupted: true, owner: undefined });
    return takeTurn(project, new Set(), onEnded).claimed.length;
  });
  expect(resumed).toEqual([1, 1, 1, 1, 1, 0, 0]);
  expect(onEnded.mock.calls).toMatchObject([[{ id }, { status: 'failed' }]]);
});

test('the first 500 files of an answer are saved, with a warning', () => {
  const output = Array.from({ length: 501 }, (_, n) => `## f${n}.txt\n~~~\n${n}\n~~~\n`).join('');
  const execution = {
    run: { id: 'abcd', started_at: '2027-01-01T00:00:00Z' },
    workflow: { steps: [{ name: 'a' }] },
    records: new Map([['a', { output }]]),
    values: { params: {} },
    warn: vi.fn(),
  };
  const saved = readdirSync(saveFiles(execution, tempFolder().root).dir);
  expect([saved.length, saved.includes('f500.txt')]).toEqual([500, false]);
  expect(execution.warn.mock.calls).toEqual([['Only the first 500 of 501 files were saved.']]);
});

test('a harness fixture may be 1 MB, and no more', () => {
  const pack = tempFolder();
  pack.write('scenarios/a.yaml', 'description: Read\nfixtures: [big.txt]');
  const [{ trial }] = scenariosOf([...findPacks([pack.root]).values()][0]);
  pack.write('scenarios/big.txt', 'x'.repeat(2 ** 20));
  expect(trial().prompt.length).toBeGreaterThan(2 ** 20);
  pack.write('scenarios/big.txt', 'x'.repeat(2 ** 20 + 1));
  expect(trial).toThrow('1 MB');
});

test('a reason of over 100,000 characters is refused', async () => {
  const { call } = withWorkflows(tempProject());
  const { id } = (await call('task', 'add', 'Work')).data;
  await expect(call('task', 'reject', id, '-r', 'x'.repeat(100_001))).rejects.toThrow(/100,?000/);
});

test('an MCP server may write 10,000 lines in a row that are not JSON-RPC, and no more', async () => {
  const after = (lines) => {
    const { command, args } = awkward();
    const server = {
      transport: 'stdio',
      command: 'sh',
      args: ['-c', `yes noise | head -n ${lines}; exec "$0" "$1"`, command, ...args],
    };
    return runCollection(server, [call('a', 'echo')]);
  };
  expect(faults(await after(10_000))).toEqual([]);
  expect(faults(await after(10_001))[0]).toContain('flooded stdout');
});

test('steps past the caps on processes and requests wait their turn', async () => {
  const { run, read } = workflowProject({ config: { workflows: { max_processes: 2, max_requests: 2 } } });
  const marks = [];
  const { url } = await listen((_, response) => {
    marks.push('+');
    setTimeout(() => response.end(String(marks.push('-'))), 50);
  });
  const steps = [1, 2, 3, 4].flatMap((n) => [
    sh(`p${n}`, 'printf + >> marks; sleep 0.05; printf - >> marks'),
    { name: `r${n}`, type: 'Http', method: 'GET', url },
  ]);
  expect((await run(steps)).status).toBe('succeeded');
  for (const seen of [read('marks'), marks.join('')]) expect(seen).toMatch(/^(?=.{8}$)(?:\+(?:\+-)*-)+$/);
});

const delta = JSON.stringify({ choices: [{ delta: { content: 'x'.repeat(2 ** 20) } }] });

test.each([
  ['a message', 'acp'],
  ['a message', 'a2a'],
  ['an event', 'a2a'],
  ['a message', 'anthropic'],
  ['a reply in pieces', 'openai', `${delta}\n\ndata: `],
])('%s with no end from %s fails the run', async (what, adapter, piece = 'x'.repeat(2 ** 20)) => {
  const { url } = await listen((request, response) => {
    const card = { name: 'Loud', url, capabilities: { streaming: what === 'an event' } };
    if (request.method === 'GET') return void response.end(JSON.stringify(card));
    const pour = () => response.write(piece);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).on('drain', pour).write('data: ');
    pour();
  });
  const name = adapter.toUpperCase();
  const { outcome } = await run(adapter, {
    ...(adapter === 'a2a' && { model: url }),
    ...(adapter === 'acp' && { command: "tr '\\0' x < /dev/zero" }),
    env: { [`${name}_BASE_URL`]: url, [`${name}_API_KEY`]: 'key-for-the-model' },
  });
  expect(outcome).toMatchObject({
    kind: 'failed',
    reason: expect.stringContaining(what === 'an event' ? '4 MB' : '32 MB'),
  });
});
