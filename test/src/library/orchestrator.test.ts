import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { answerOf } from '../../../engine/agents/a2a/messages.js';
import { orc8, orch } from '../../../src/library/index.js';
import { openaiProvider } from '../../../src/library/openai.js';
import { listen, officialAgent } from '../../support/a2a.js';
import { tempFolder } from '../../support/project.js';
import { agentThat } from './support.js';

const filesystem = (folder) => ({ command: resolve('node_modules/.bin/mcp-server-filesystem'), args: [folder] });
const ask = (uri, call = 'hi') => ({ kind: 'agent_request', type: 'a2a', id: crypto.randomUUID(), uri, call });
const use = (uri, name, input = {}) => ({
  kind: 'tool_request',
  type: 'mcp',
  id: name,
  uri,
  call: { name, arguments: input },
});
const asking = (...requests) => ({ options: { agents: { requests } } });

/** An orchestrator whose provider gives `replies` in turn and then "Done", or what a function gives. */
function scripted(replies = [], options = {}) {
  const requests = [];
  const provider = async (request) => {
    requests.push(request);
    return typeof replies === 'function' ? replies(request) : (replies.shift() ?? { agentResponse: 'Done' });
  };
  const o = orch.create({ modelId: 'm', provider, ...options });
  onTestFinished(() => o.stop());
  return { o, requests, responses: () => requests.at(-1).options.agents.responses };
}

test('it takes every form of input, and both forms of answer', async () => {
  expect(orc8).toBe(orch);
  const { o, requests } = scripted([{ message: { role: 'agent', content: { kind: 'text', text: 'Yes' } } }], {
    instructions: 'Be brief',
  });
  const message = { role: 'user', content: 'Well?' };
  const answers = [];
  for (const input of ['Well?', message, [message], { messages: [message] }]) answers.push(await o.connect(input));
  expect(answers).toEqual(['Yes', 'Done', 'Done', 'Done']);
  const none = { services: [], responses: [] };
  const messages = [{ role: 'system', content: 'Be brief' }, message];
  expect(requests).toEqual(
    Array(4).fill({ identifier: 'm', messages, preferredEndpoint: 'auto', options: { tools: none, agents: none } }),
  );
});

test('what is wrong with the set-up is said at once, or by connect', async () => {
  expect(() => orch.create({ modelId: 'm' })).toThrow('`provider` is required');
  expect(() => scripted([], { maxIterations: 0 })).toThrow('maxIterations');
  await expect(scripted().o.add({ command: 'no-such-program' }).connect('hi')).rejects.toThrow('no-such-program');
  await expect(scripted().o.add({}).connect('hi')).rejects.toThrow('A service is');
  await expect(scripted([{ agentResponse: ' ' }]).o.connect('hi')).rejects.toThrow('empty answer');
});

test('failed calls go back to the model, and every response is an update', async () => {
  const broken = agentThat('thrower', () => Promise.reject(new Error('Snapped')));
  const stuck = agentThat('sleeper', () => new Promise(() => {}));
  const { o, responses } = scripted([asking(ask('nobody'), ask('broken'), ask('stuck'))], { callTimeoutMs: 1500 });
  const updates = [];
  o.add(broken, 'broken')
    .add(stuck, 'stuck')
    .events.on('update', (data, update) => updates.push([data.kind, update?.kind]));
  expect(await o.connect('go')).toBe('Done');
  expect(responses().map(({ error }) => error)).toEqual([
    'There is no agent "nobody". There are: broken, stuck.',
    'thrower failed: Snapped',
    expect.stringContaining('no answer within'),
  ]);
  expect(updates.filter(([kind]) => kind === 'agent_response')).toHaveLength(3);
  expect(updates).toContainEqual(['task', 'status-update']);
});

test("its own agent's task is told to listeners, and to the sender", async () => {
  const { o } = scripted([]);
  const [heard, followed] = [[], []];
  o.events.on('update', (task) => heard.push(task.status.state));
  await o.agent.sendMessage('go', { onUpdate: (task) => followed.push(task.status.state) });
  expect([heard, followed]).toEqual(Array(2).fill(['submitted', 'completed']));
});

test('rounds and concurrent calls are capped, and the last round asks for a summary', async () => {
  let [running, most] = [0, 0];
  const counter = agentThat('counter', async () => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setTimeout(resolve, 20));
    return String(running--);
  });
  const always = () => ({ agentResponse: 'So far', ...asking(ask('c'), ask('c'), ask('c')) });
  const { o, requests, responses } = scripted(always, { concurrency: 2 });
  expect(await o.add(counter, 'c').connect('go')).toBe('So far');
  expect([requests.length, responses().length, most]).toEqual([10, 27, 2]);
  expect(requests.map(({ messages }) => messages.at(-1).role)).toEqual([...Array(9).fill('user'), 'system']);
});

test("a remote agent's question reaches the model, and its answer reaches the same task", async () => {
  const remote = await officialAgent();
  const { o, responses } = scripted([asking(ask('r', '[ask]')), asking(ask('r', 'blue'))]);
  await o.add({ agentUrl: remote.url }, 'r').connect('go');
  expect(responses().map(({ result }) => answerOf(result))).toEqual(['Which colour?', 'You said: blue']);
  expect(remote.heard[1].taskId).toBe(remote.heard[0].taskId);
});

test('its agent has a card, a history and a failed state, and serves another orchestrator', async () => {
  const { o, requests } = scripted();
  o.add(
    agentThat('helper', () => 'ok'),
    'h',
  );
  expect(await o.agent.getAgentCard()).toMatchObject({ name: 'm-agent', skills: [{ id: 'h', name: 'helper' }] });
  const states = [];
  const first = await o.agent.sendMessage('One', { onUpdate: (task) => states.push(task.status.state) });
  expect(states).toEqual(['submitted', 'completed']);
  await o.agent.sendMessage({ message: { taskId: first.id, parts: [{ kind: 'text', text: 'Two' }] } });
  expect(requests[1].messages.map(({ role, content }) => `${role}: ${content}`)).toEqual([
    'user: One',
    'agent: Done',
    'user: Two',
  ]);
  expect((await o.agent.sendMessage({ message: { parts: [] } })).status.state).toBe('failed');

  const outer = scripted([asking(ask('inner'))]);
  await outer.o.add(o.agent, 'inner').connect('go');
  expect(answerOf(outer.responses()[0].result)).toBe('Done');
  await outer.o.stop();
  await expect(o.connect('more')).rejects.toThrow('stopped');
});

test('aborting ends a connect at once and reaches the engine', async () => {
  const stopper = new AbortController();
  let seen: AbortSignal;
  const sleeper = agentThat('sleeper', (_, { abortSignal }) => {
    seen = abortSignal;
    stopper.abort(new Error('Enough'));
    return new Promise(() => {});
  });
  const { o } = scripted([asking(ask('s'))]);
  await expect(o.add(sleeper, 's').connect('go', { abortSignal: stopper.signal })).rejects.toThrow('Enough');
  await expect.poll(() => seen.aborted).toBe(true);
});

test('an MCP server is described and called, and its arguments meet no shell', async () => {
  const folder = tempFolder('$(odd) name');
  folder.write('a.txt', 'apples');
  const calls = [use('fs', 'read_text_file', { path: folder.path('a.txt') }), use('fs', 'eat')];
  const { o, requests } = scripted([{ options: { tools: { requests: calls } } }]);
  await o.add(filesystem(folder.root), 'fs').connect('go');
  const { services, responses } = requests[1].options.tools;
  expect(services).toMatchObject([{ type: 'mcp', uri: 'fs', info: { resources: [], prompts: [] } }]);
  expect(responses).toMatchObject([
    { kind: 'tool_response', result: { content: [{ text: 'apples' }] } },
    { result: { isError: true }, error: expect.stringContaining('There is no tool "eat"') },
  ]);
});

test('a remote MCP server is called with its credentials', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'remote', version: '1' });
    server.registerTool('ping', {}, () => ({ content: [{ type: 'text', text: 'pong' }] }));
    return server;
  });
  const guarded = (request) =>
    request.headers.get('authorization') === 'Bearer open-sesame'
      ? handler.fetch(request)
      : new Response('', { status: 401 });
  const { url } = await listen(getRequestListener(guarded, { overrideGlobalObjects: false }));
  const { o, requests } = scripted([{ options: { tools: { requests: [use('far', 'ping')] } } }]);
  await o.add({ url, auth: { type: 'bearer', token: 'open-sesame' } }, 'far').connect('go');
  expect(requests[1].options.tools.responses).toMatchObject([{ result: { content: [{ text: 'pong' }] } }]);
});

describe('openaiProvider', () => {
  const completion = (content, ...calls) => ({
    choices: [
      {
        message: {
          content,
          tool_calls: calls.map(([name, input]) => ({ id: crypto.randomUUID(), function: { name, arguments: input } })),
        },
      },
    ],
  });

  test('it names a function per skill, keeps rounds apart, and reports bad calls to the model', async () => {
    const bodies = [];
    const replies = [
      completion('Asking', ['a2a_-_team_-_Add_up', '{"message":"1+1"}']),
      completion(null, ['a2a_-_team_-_Add_up', '{"mess'], ['invented', '{}']),
      completion('Two'),
    ];
    const provider = openaiProvider({
      chat: { completions: { create: async (body) => bodies.push(body) && replies.shift() } },
    });
    const { o } = scripted([], { provider, maxIterations: 3 });
    o.add(
      agentThat('maths', () => '2', { skills: [{ id: 'add', name: 'Add up' }, { name: 'é'.repeat(99) }] }),
      'team',
    );
    expect(await o.add(agentThat('plain', () => '')).connect('Sum')).toBe('Two');

    const names = bodies[0].tools.map((tool) => tool.function.name);
    expect(names).toEqual(Array(3).fill(expect.stringMatching(/^[\w-]{1,64}$/)));
    expect(names[2]).toMatch(/^a2a_-_\w{8}_-_plain$/);
    expect(bodies[2]).toMatchObject({ model: 'm', tool_choice: 'none' });
    expect(bodies[2].messages).toMatchObject([
      { role: 'user' },
      {
        role: 'assistant',
        content: 'Asking',
        tool_calls: [{ function: { name: names[0], arguments: '{"message":"1+1"}' } }],
      },
      { role: 'tool', content: '2' },
      { role: 'assistant', tool_calls: [{ function: { name: 'invented' } }, { function: { name: names[0] } }] },
      { role: 'tool', content: 'Error: There is no function "invented".' },
      { role: 'tool', content: expect.stringContaining('must be JSON') },
      { role: 'system' },
    ]);
  });

  test('it posts with its key, waits out a 429 and explains a refusal', async () => {
    const seen = [];
    const statuses = [429, 200, 401];
    const { url } = await listen(async (request, response) => {
      seen.push([request.url, request.headers.authorization, (await json(request)).stream]);
      response.writeHead(statuses.shift(), { 'retry-after': '0' }).end(JSON.stringify(completion('Hello')));
    });
    const { o } = scripted([], { provider: openaiProvider({ apiKey: 'a-dummy-key', baseURL: `${url}/api/` }) });
    expect(await o.connect('hi')).toBe('Hello');
    await expect(o.connect('hi')).rejects.toThrow('refused the key');
    expect(seen).toEqual(Array(3).fill(['/api/chat/completions', 'Bearer a-dummy-key', undefined]));
  });
});
