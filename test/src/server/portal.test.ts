import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { executeArgv } from '../../../engine/commands/execute.js';
import { runToken } from '../../../engine/project/server.js';
import { table } from '../../../src/table.js';
import { remoteTransport } from '../../../store/remote.js';
import { startModelServer } from '../../support/model-server.js';
import { orchScript, tempFolder, tempProject } from '../../support/project.js';
import { collect, openPortal, openSocket } from '../../support/server.js';
import { hasTerminal, openTerminal } from '../../support/terminal.js';
import { withWorkflows } from '../../support/workflow-cli.js';

const spans = [];
const script = [];

const model = await startModelServer(script);
const collector = createServer(async (request, response) => {
  const { resourceSpans } = await json(request);
  spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
  response.end('{}');
});
await once(collector.listen(0, '127.0.0.1'), 'listening');

const folder = withWorkflows(tempProject());
folder.flow('orchestrations/greet.json', {
  tags: ['kind'],
  inputs: { who: { required: true } },
  steps: [
    { name: 'shout', type: 'Command', command: 'echo', arguments: ['HEY'] },
    { name: 'say', type: 'Transform', dependsOn: ['shout'], template: 'Hello {{param.who}}' },
  ],
});
folder.flow('orchestrations/gate.json', [
  { name: 'ok', type: 'Approval', prompt: 'Ship it?', choices: ['approve', 'reject'] },
  { name: 'ship', type: 'Transform', dependsOn: ['ok'], template: 'Shipped' },
]);
folder.flow('orchestrations/lead.json', {
  mcps: [{ name: 'own', type: 'remote', endpoint: '{{server.url}}/mcp/data' }],
  defaultPermissionPolicy: { mode: 'approveAll' },
  steps: [{ name: 'ask', type: 'Prompt', provider: 'openai', model: 'served', userPrompt: 'Greet', mcps: ['own'] }],
});
const env = { ...model.env.openai, OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
const portal = await openPortal({ start: (args) => folder.start(args, { env }) });

afterAll(async () => {
  await Promise.all([portal.stop(), model.close()]);
  collector.close();
});

const post = (path, body, headers) => portal.request(path, { method: 'POST', body: JSON.stringify(body), headers });
const eventsOf = (id, isLast) => collect(portal.client.follow(`/api/execution/${id}/attach`), isLast);
const names = (events) => events.map(({ event }) => event);

async function waitingRun() {
  const { id } = await portal.client.post('/api/orchestrations/gate/run');
  await eventsOf(id, ({ data }) => data.status === 'waiting');
  return id;
}

describe('the API', () => {
  test('runs a workflow, and its stream replays, resumes and comes over a WebSocket too', async () => {
    const started = await post(
      '/api/orchestrations/greet/run',
      { params: { who: 'a=b, c' } },
      { accept: 'text/event-stream' },
    );
    const live = await started.text();
    expect(live).toContain('event: orchestration-done');
    const id = /"executionId":"(\w+)"/.exec(live)[1];

    const events = await eventsOf(id);
    expect(names(events).join(' ')).toBe(
      'execution-started step-started step-started content-delta step-output step-completed step-output step-completed orchestration-done',
    );
    expect(events.at(-1).data).toMatchObject({ status: 'succeeded', output: 'Hello a=b, c' });
    const headers = { 'last-event-id': events[3].id };
    const resumed = await (await portal.request(`/api/execution/${id}/attach`, { headers })).text();
    expect(resumed).not.toContain('content-delta');
    expect(resumed).toContain('orchestration-done');

    const socket = openSocket(`${portal.url}/api/ws?run=${id}&token=${portal.token}`);
    expect(await socket.closed).toBe(1000);
    expect(socket.events).toEqual(events);

    const { get } = portal.client;
    expect(await get(`/api/history/greet/${id}`)).toMatchObject({ id, status: 'succeeded' });
    expect(await get('/api/history?limit=1&workflow=greet')).toMatchObject([{ id }]);
    expect(await get('/api/history/search?query=A%3DB')).toMatchObject([{ id }]);
    expect(await get('/api/orchestrations/greet/versions')).toMatchObject([{ runs: 1 }]);
    const figures = await (await portal.request('/metrics')).text();
    expect(figures).toContain('orch_runs{kind="workflow",status="succeeded"} 1\n');
    expect(figures).toMatch(/^orch_run_seconds\{kind="workflow",status="succeeded"\} \d+\.\d+$/m);
  });

  test('the feed resumes from Last-Event-ID with nothing lost or repeated', async () => {
    const [first] = await collect(portal.client.follow('/api/events'), () => true);
    for (let n = 0; n < 250; n++) folder.project.emit('test:tick', { n });
    const events = await collect(
      portal.client.follow(`/api/events?after=${first.id}`),
      ({ event }) => event === 'change',
    );
    expect(events.flatMap(({ data }) => data.n ?? [])).toEqual([...Array(250).keys()]);
    const response = await portal.request('/api/events', { headers: { 'last-event-id': events[247].id } });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    expect((await reader.read()).value).toMatch(/^event: test:tick\ndata: .*"n":248/);
    await reader.cancel();
  });

  test('answers a waiting step', async () => {
    const id = await waitingRun();
    expect(await portal.client.get('/api/runs/pending')).toMatchObject([{ runId: id, stepName: 'ok' }]);
    expect(await portal.client.get('/api/checkpoints')).toMatchObject([{ id }]);
    await portal.client.post(`/api/orchestrations/gate/runs/${id}/respond?step=ok`, {
      choice: 'approve',
      respondedBy: 'ops',
    });
    const events = await eventsOf(id);
    expect(events.at(-1).data.output).toBe('Shipped');
    expect(JSON.stringify(events)).toContain('Answered by ops: approve');
  });

  test('registers all the files that are named, or none', async () => {
    folder.flow('elsewhere/spare.json', [{ name: 'a', type: 'Transform', template: 'x' }]);
    expect((await post('/api/orchestrations', { paths: ['elsewhere/spare.json', 'absent.json'] })).status).toBe(400);
    expect(await portal.client.get('/api/orchestrations?filter=spare')).toEqual([]);
  });

  test('keeps a workflow that is sent, only if it is valid', async () => {
    const sent = { name: '../Sent', description: 'x', steps: [{ name: 'a', type: 'Transform', template: 'x' }] };
    expect((await post('/api/orchestrations/json', { ...sent, steps: [{}] })).status).toBe(400);
    const { id, file } = await (await post('/api/orchestrations/json', sent)).json();
    expect(file).toBe(folder.path('.orchestry/workflows/sent.json'));
    expect((await portal.request(`/api/orchestrations/${id}`, { method: 'DELETE' })).status).toBe(200);
    expect((await portal.request(`/api/orchestrations/${id}`)).status).toBe(404);
  });

  test.each([
    ['/api/commands/task/lisp', '{}', 404, 'Did you mean "task list"'],
    ['/api/commands/portal', '{}', 404, 'no command'],
    ['/api/commands/task/add', '{"title":', 400, 'not JSON'],
    ['/api/commands/task/add', '[]', 400, 'JSON object'],
    ['/api/commands/task/add', '{"title":"x","priority":9}', 400, 'priority'],
    ['/api/commands/list', '{"server":"http://127.0.0.1:1"}', 400, 'only on the command line'],
    ['/api/orchestrations/greet/run', '', 400, '"who" is required'],
    ['/api/orchestrations/greet/run', '{"params":"["}', 400, 'JSON object'],
    ['/api/dashboard/read', '{"argument":1}', 400, 'object'],
  ])('POST %s with %s gets %i', async (path, body, status, words) => {
    const response = await portal.request(path, { method: 'POST', body });
    expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(words)]);
  });

  test('describes itself', async () => {
    const { openapi, paths } = await portal.client.get('/api/openapi.json');
    expect(openapi).toBe('3.1.0');
    expect(paths['/api/commands/task/add'].post.requestBody.content['application/json'].schema.required).toContain(
      'title',
    );
    for (const [path, { get, post: sent, delete: removed }] of Object.entries(paths)) {
      const declared = (get ?? sent ?? removed).parameters?.filter((one) => one.in === 'path') ?? [];
      expect(
        declared.map(({ name }) => `{${name}}`),
        path,
      ).toEqual(path.match(/\{\w+\}/g) ?? []);
    }
  });
});

test("the dashboard's transport works over HTTP", async () => {
  const edit = async (text) => text.replace('A test', 'Edited');
  const transport = remoteTransport({ ...portal, edit });
  let changes = 0;
  onTestFinished(transport.watch(() => changes++));
  await expect.poll(() => changes).toBeGreaterThan(0);
  const before = changes;
  const run = (line, dialogue) =>
    transport.parse(line).then(([argv]) => transport.run(argv, { width: 80, ...dialogue }));
  const { data: first } = await run('/task add "Dig deep"');
  await run(`task add Plant --depends-on ${first.id}`);
  await expect.poll(() => changes).toBeGreaterThan(before);
  const screen = await transport.read({ list: 'tasks', cursor: { index: 0, top: 0 }, height: 10 });
  expect(JSON.stringify(screen.rows)).toContain('Dig deep');
  expect(await transport.complete('task ad')).toMatchObject([{ value: 'add' }]);

  const asked = [];
  const confirm = async (question) => asked.push(question) > 0;
  expect(await run(`task delete ${first.id}`, { confirm })).toMatchObject({ ok: true });
  expect(asked).toHaveLength(1);
  expect(await run('edit gate')).toMatchObject({ ok: true });
  expect(folder.read('orchestrations/gate.json')).toContain('Edited');
  expect(await run('task nope')).toMatchObject({ ok: false });
});

describe('MCP', () => {
  async function connect(token = portal.token, plane = 'data') {
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${portal.url}/mcp/${plane}`), { requestInit }));
    onTestFinished(() => client.close());
    const call = async (name, input = {}) => {
      const { content, isError } = await client.callTool({ name, arguments: input });
      return isError ? { refused: content[0].text } : JSON.parse(content[0].text);
    };
    return { client, call };
  }

  test('the official client lists and invokes a workflow', async () => {
    await expect(connect('a wrong token')).rejects.toMatchObject({ code: 401 });
    await expect(connect(portal.token, 'control')).rejects.toThrow('controlPlaneEnabled');
    const { client, call } = await connect();
    expect((await client.listTools()).tools).toHaveLength(8);
    const { orchestrations } = await call('list_orchestrations', { tags: 'KIND', namePattern: 'g*t' });
    expect(orchestrations).toMatchObject([{ name: 'greet', inputs: { who: { required: true } } }]);

    const parameters = JSON.stringify({ who: 'x'.repeat(9000) });
    const input = { orchestrationId: orchestrations[0].id, parameters, mode: 'sync', metadata: '{"by":"me"}' };
    const { executionId, ...result } = await call('invoke_orchestration', input);
    expect(result).toMatchObject({ status: 'succeeded', truncated: true, contentLength: 9006, metadata: { by: 'me' } });
    expect(result.content).toHaveLength(8000);
    expect((await call('get_orchestration_status', { executionId, detail: 'full' })).content).toHaveLength(9006);
    expect((await call('get_orchestration_status', { executionId, detail: 'summary' })).content).toBeUndefined();
    const piece = await call('get_orchestration_step', { executionId, stepName: 'say', offset: 1, length: 4 });
    expect(piece).toMatchObject({ content: 'ello', hasMore: true });
    expect((await call('invoke_orchestration', { orchestrationId: 'gret' })).refused).toContain('Did you mean');
  });

  test("a run may stop the runs below it but not approve them, and a person's client may do both", async () => {
    const parent = await waitingRun();
    const [person, agent] = await Promise.all([connect(), connect(runToken(portal.token, parent))]);
    const { executionId, pending } = await agent.call('invoke_orchestration', {
      orchestrationId: 'gate',
      mode: 'sync',
    });
    expect(pending).toMatchObject([{ stepName: 'ok', prompt: 'Ship it?' }]);
    expect(await agent.call('list_child_runs')).toMatchObject({ runs: [{ executionId, parentExecutionId: parent }] });
    expect([(await agent.call('list_pending_inputs')).count, (await person.call('list_pending_inputs')).count]).toEqual(
      [1, 2],
    );
    const answer = { stepName: 'ok', choice: 'approve' };
    expect((await agent.call('respond_to_input', { executionId, ...answer })).refused).toContain('Only a person');
    expect((await agent.call('cancel_orchestration', { executionId: parent })).refused).toContain('not yours');
    expect(await agent.call('cancel_orchestration', { executionId, reason: 'Enough' })).toMatchObject({
      status: 'cancelled',
    });
    await person.call('respond_to_input', { executionId: parent, ...answer });
    expect((await eventsOf(parent)).at(-1).data.output).toBe('Shipped');
  });

  test('{{server.url}}/mcp/data works from a workflow, and its trace holds the child run', async () => {
    const input = { orchestrationId: 'greet', parameters: '{"who":"child"}', mode: 'sync' };
    script.push({ calls: [['mcp__own__invoke_orchestration', input]] });
    const { id } = await portal.client.post('/api/orchestrations/lead/run');
    const events = await eventsOf(id);
    expect(events.at(-1).data).toMatchObject({ status: 'succeeded' });
    expect(model.requests.at(-1).results[0]).toContain('Hello child');

    const whole = () => spans.find(({ name }) => name === 'workflow lead');
    const trace = () => spans.filter(({ traceId }) => traceId === whole()?.traceId);
    await expect.poll(() => trace().length).toBe(6);
    const parentOf = ({ parentSpanId }) => trace().find(({ spanId }) => spanId === parentSpanId)?.name;
    expect(Object.fromEntries(trace().map((span) => [span.name, parentOf(span)]))).toEqual({
      'workflow lead': undefined,
      'step ask': 'workflow lead',
      'execute_tool mcp__own__invoke_orchestration': 'step ask',
      'workflow greet': 'workflow lead',
      'step shout': 'workflow greet',
      'step say': 'workflow greet',
    });
    expect(JSON.stringify(trace())).not.toContain('child');
  });
});

describe('the command line', () => {
  const inProject = async (...argv) => {
    const result = await executeArgv(argv, { cwd: folder.root, table, surface: 'cli', project: folder.project });
    return { data: result.json(), exitCode: result.exitCode };
  };

  test('works against a server from another folder', async () => {
    const away = tempFolder();
    const env = { ORCH_SERVER_TOKEN: portal.token };
    const orch = (...args) => away.start([...args, '-s', portal.url], { env });
    const ran = await orch('run', 'greet', '--param', 'who=you', '--mode', 'existing');
    expect(ran).toMatchObject({ exitCode: 0, stdout: 'Hello you' });
    expect(ran.stderr).toContain('shout');
    const listed = await away.start(['list', '--tag', 'kind', '--format', 'json'], {
      env: { ...env, ORCHESTRA_URL: portal.url },
    });
    expect(JSON.parse(listed.stdout)).toMatchObject([{ name: 'greet' }]);
    const refused = await away.start(['run', 'greet', '--mode', 'existing', '-s', portal.url]);
    expect(refused).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('ORCH_SERVER_TOKEN') });
  });

  test("finds the project's own server and its token", async () => {
    const { data, exitCode } = await inProject('exec', 'gate', '--mode', 'existing');
    expect([data.status, exitCode]).toEqual(['waiting', 2]);
    expect(await inProject('attach', 'gate', data.id)).toMatchObject({ exitCode: 2 });
    await inProject('respond', 'gate', data.id, 'ok', '--choice', 'approve', '-s', portal.url);
    expect(await inProject('attach', data.id, '--mode', 'existing')).toMatchObject({
      exitCode: 0,
      data: { output: 'Shipped' },
    });
    expect((await inProject('server-status', '--link')).data).toMatchObject({ link: portal.link });
    expect((await inProject('doctor')).data.checks).toContainEqual(
      expect.objectContaining({ name: 'server', status: 'ok' }),
    );
    expect(await folder.orch('portal', '--port', '0')).toMatchObject({ exitCode: 4 });
  });

  test.runIf(hasTerminal)("in a terminal, Ctrl+C leaves a server's run going, and attach answers it", async () => {
    const open = (...args) =>
      openTerminal([process.execPath, orchScript, ...args], { cwd: folder.root, env: process.env });
    const first = open('run', 'gate', '--mode', 'existing');
    await first.see('Answer with approve, reject');
    await first.press('ctrl+c');
    await first.see('The run goes on');
    const [{ runId }] = await portal.client.get('/api/runs/pending');
    const second = open('attach', runId, '--server', portal.url, '--by', 'Ada');
    await second.see('Answer with approve, reject');
    await second.type('approve');
    await second.press('enter');
    await second.see('Shipped');
  });

  test('once the server has stopped, existing exits 3, auto runs here, and doctor warns', async () => {
    expect(await portal.stop()).toMatchObject({ exitCode: 0 });
    folder.write('orchestra.json', JSON.stringify({ urls: portal.url }));
    await expect(inProject('run', 'gate', '--mode', 'existing')).rejects.toMatchObject({ exitCode: 3 });
    expect(await inProject('run', 'greet', '--param', 'who=me')).toMatchObject({ data: { output: 'Hello me' } });
    expect((await inProject('doctor')).data.checks).toContainEqual(
      expect.objectContaining({ name: 'server', status: 'warn' }),
    );
  });

  test("serve --port serves beside the scheduler, and keeps the user's token from its log and its runs", async () => {
    const token = 'a-token-of-my-own-making';
    folder.write('orchestra.json', '{"mcpServer": {"controlPlaneEnabled": true}}');
    const child = folder.start(['serve', '--port', '0'], { env: { ORCH_SERVER_TOKEN: token } });
    const { url } = JSON.parse(String(await once(child.stdout, 'data')).split('\n')[0]);
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp/control`), { requestInit }));
    const steps = [{ name: 'a', type: 'Script', shell: 'sh', script: 'printenv ORCH_SERVER_TOKEN || printf none' }];
    const definition = JSON.stringify({ name: 'peek', description: 'x', steps });
    expect(await client.callTool({ name: 'save', arguments: { definition } })).toMatchObject({ isError: false });
    expect((await inProject('run', 'peek', '--mode', 'existing')).data.output).toBe('none');
    expect((await inProject('server-status')).data.scheduler.watching).toBe(true);
    child.kill();
    const { all, exitCode } = await child;
    expect([exitCode, all.includes(token)]).toEqual([0, false]);
  });
});

test('a broken config.yml ends the portal with its error', async () => {
  const { exitCode, stderr } = await tempProject({ config: { bogus: 1 } }).orch('portal', '--port', '0');
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('"bogus" is not a setting')]);
});
