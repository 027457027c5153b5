// Whatever an agent sends, its run ends with an outcome that can be stored and shown.
import { json } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { run, withProgram } from '../engine/agents/helpers.js';
import { listen } from '../support/a2a.js';
import { tempFolder } from '../support/project.js';

const numRuns = Number(process.env.ORCH_TEST_FUZZ_RUNS ?? 25);

const usage = { input_tokens: 1, output_tokens: 1 };
const STREAMS = {
  claude: [
    { type: 'system', subtype: 'init', session_id: 's' },
    { type: 'assistant', message: { id: 'm', usage, content: [{ type: 'text', text: 'Hi' }] } },
    { type: 'assistant', message: { id: 'n', content: [{ type: 'tool_use', id: 't', name: 'Bash', input: {} }] } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content: 'Ok' }] } },
    { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1 } },
    { type: 'result', subtype: 'success', result: 'Done', usage, total_cost_usd: 1 },
  ],
  codex: [
    { type: 'thread.started', thread_id: 's' },
    { type: 'item.completed', item: { id: 'c', type: 'command_execution', command: 'ls', aggregated_output: 'a' } },
    { type: 'item.completed', item: { id: 'm', type: 'agent_message', text: 'Done' } },
    { type: 'turn.completed', usage },
  ],
};

/** The value, with about one part in eight replaced by something of another shape. */
function damaged(value) {
  const junk = fc.constantFrom(null, undefined, 'text', -1, 1e308, true, [], [null], {});
  const parts = Array.isArray(value)
    ? fc.tuple(...value.map(damaged))
    : typeof value === 'object'
      ? fc.record(Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, damaged(inner)])))
      : fc.constant(value);
  return fc.oneof({ arbitrary: parts, weight: 7 }, junk);
}

function expectSound({ outcome, events }) {
  expect(outcome.summary ?? outcome.reason).toBeTypeOf('string');
  expect(outcome.reason ?? '').not.toMatch(/^(?:Cannot (?:read|destructure|use)|\S+ is not )/);
  expect(outcome.conversation?.id ?? '').toBeTypeOf('string');
  for (const { text = '', name = '', detail = '' } of events)
    expect([text, name, detail].map((one) => typeof one)).toEqual(['string', 'string', 'string']);
  for (const spent of [outcome, ...events].flatMap((one) => one.usage ?? [])) {
    expect(Object.values(spent).filter((amount) => !Number.isFinite(amount) || amount < 0)).toEqual([]);
  }
}

test.each(Object.keys(STREAMS))('a damaged stream from %s', async (adapter) => {
  const folder = tempFolder();
  const env = withProgram(adapter, `cat > /dev/null; cat '${folder.path('stream')}'`);
  await fc.assert(
    fc.asyncProperty(fc.tuple(...STREAMS[adapter].map(damaged)), async (lines) => {
      folder.write('stream', lines.map((line) => JSON.stringify(line)).join('\n'));
      expectSound(await run(adapter, { env }));
    }),
    { numRuns },
  );
});

const said = { type: 'text', text: 'Hi' };
const update = (sessionUpdate, fields) => ({ sessionId: 's', update: { sessionUpdate, ...fields } });
const toolCall = { toolCallId: 't', title: 'Edit', kind: 'edit', locations: [{ path: 'a' }], rawInput: { path: 'a' } };
const ACP = {
  greeting: { protocolVersion: 1, agentCapabilities: { loadSession: true } },
  session: { sessionId: 's' },
  updates: [
    update('agent_thought_chunk', { content: said }),
    update('tool_call', { ...toolCall, status: 'pending' }),
    update('tool_call_update', { toolCallId: 't', status: 'completed', content: [{ type: 'content', content: said }] }),
    update('usage_update', { used: 1, size: 2, cost: { amount: 1, currency: 'USD' } }),
    update('agent_message_chunk', { content: said }),
  ],
  permission: { sessionId: 's', toolCall, options: [{ optionId: 'y', name: 'Yes', kind: 'allow_once' }] },
  ending: { stopReason: 'end_turn', usage: { inputTokens: 1, outputTokens: 1, cachedReadTokens: 1 } },
};

test('a damaged ACP stream', async () => {
  // The SDK tells of each message that it drops.
  onTestFinished(vi.spyOn(console, 'error').mockImplementation(() => {}).mockRestore);
  const folder = tempFolder();
  const reply = (name) => `read -r line; id=\${line#*'"id":'}; sed "s/\\"ID\\"/\${id%%,*}/" '${folder.path(name)}'`;
  const command = `${['greeting', 'session', 'turn'].map(reply).join('; ')}; cat > /dev/null`;
  const write = (name, ...messages) =>
    folder.write(name, messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''));
  const play = ({ greeting, session, updates, permission, ending }) => {
    const result = (value) => ({ id: 'ID', result: value ?? null });
    write('greeting', result(greeting));
    write('session', result(session));
    const told = updates.map((params) => ({ method: 'session/update', params }));
    write('turn', ...told, { id: 'ask', method: 'session/request_permission', params: permission }, result(ending));
    return run('acp', { command, ask: async () => ({ allow: true }) });
  };
  expect((await play(ACP)).outcome).toMatchObject({ summary: 'Hi', usage: { input: 1, costUsd: 1 } });
  const parts = Object.fromEntries(Object.entries(ACP).map(([name, part]) => [name, damaged(part)]));
  const stream = fc.record({ ...parts, updates: fc.tuple(...ACP.updates.map(damaged)) });
  await fc.assert(
    fc.asyncProperty(stream, async (script) => expectSound(await play(script))),
    { numRuns },
  );
});

const ids = { taskId: 't', contextId: 'c' };
const oldParts = [
  { kind: 'text', text: 'Hi' },
  { kind: 'file', file: { uri: 'a.txt', name: 'a' } },
  { kind: 'data', data: { a: 1 } },
];
const newParts = [{ text: 'Hi' }, { raw: 'aGk=', filename: 'a' }, { data: { a: 1 } }];
const status = (state, role, parts) => ({ state, message: { kind: 'message', messageId: state, role, parts } });
const A2A = {
  '0.3': [
    { kind: 'task', id: 't', contextId: 'c', status: status('working', 'agent', oldParts), artifacts: [] },
    { kind: 'artifact-update', ...ids, artifact: { artifactId: 'a', parts: oldParts }, append: true },
    { kind: 'status-update', ...ids, status: status('completed', 'agent', oldParts), final: true },
  ],
  '1.0': [
    { task: { id: 't', contextId: 'c', status: status('TASK_STATE_WORKING', 'ROLE_AGENT', newParts), artifacts: [] } },
    { artifactUpdate: { ...ids, artifact: { artifactId: 'a', parts: newParts }, append: true } },
    { statusUpdate: { ...ids, status: status('TASK_STATE_COMPLETED', 'ROLE_AGENT', newParts) } },
  ],
};

test.each(Object.keys(A2A))('a damaged A2A %s stream', async (protocolVersion) => {
  let results = A2A[protocolVersion];
  const { url } = await listen(async (request, response) => {
    const supportedInterfaces = [{ url, protocolBinding: 'JSONRPC', protocolVersion }];
    const card = { name: 'Odd', supportedInterfaces, capabilities: { streaming: true } };
    if (request.method === 'GET') return void response.end(JSON.stringify(card));
    const { id, method } = await json(request);
    const message = (fields) => JSON.stringify({ jsonrpc: '2.0', id, ...fields });
    if (!/stream/i.test(method)) return void response.end(message({ error: { code: -32001, message: 'No task' } }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(results.map((result) => `data: ${message({ result })}\n\n`).join(''));
  });
  expect((await run('a2a', { model: url })).outcome.summary).toContain('Hi');
  await fc.assert(
    fc.asyncProperty(fc.tuple(...results.map(damaged)), async (sent) => {
      results = sent;
      expectSound(await run('a2a', { model: url }));
    }),
    { numRuns },
  );
});
