// A line break or a control sequence goes into each text that orch puts in an HTTP header.
import { expect, test } from 'vitest';
import { run } from '../engine/agents/helpers.js';
import { faults, run as runCollection } from '../engine/mcp/support.js';
import { listen } from '../support/a2a.js';
import { say, triggerProject } from '../support/triggers.js';
import { workflowProject } from '../support/workflow.js';

const step = (url, headers, more) => ({
  inputs: { text: {} },
  steps: [{ name: 'a', type: 'Http', method: 'POST', url, body: 'a', headers, ...more }],
});
const httpStep = (headers, more?) => async (url, text) =>
  (await workflowProject().run(step(url, headers, more?.(text)), { text })).error;
const mcp = (fields) => async (url, text) =>
  faults(await runCollection({ transport: 'http', url, ...fields(text) }, [{ id: 'a', type: 'list_tools' }])).join();
const agent = (adapter, request) => async (url, text) => (await run(adapter, request(url, text))).outcome.reason;

const SENDERS = {
  "an Http step's header": httpStep({ 'X-Api-Key': '{{param.text}}' }),
  "an MCP server's header": mcp((text) => ({ headers: { 'X-Api-Key': text } })),
  'an MCP token': mcp((token) => ({ auth: { type: 'bearer', token } })),
  'an A2A token': agent('a2a', (model, A2A_TOKEN) => ({ model, env: { A2A_TOKEN } })),
  "OpenAI's key": agent('openai', (url, key) => ({ env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: key } })),
  "Anthropic's key": agent('anthropic', (url, key) => ({ env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } })),
};

test.each(Object.keys(SENDERS))('%s with a control in it is not sent, and the error keeps it secret', async (name) => {
  const heard = [];
  const { url } = await listen((request, response) => {
    heard.push(request.rawHeaders);
    response.writeHead(400).end();
  });
  for (const [index, control] of ['\r\nX-Planted: ', '\u001b[777m', '\u202e'].entries()) {
    const error = await SENDERS[name](url, `hush${name.length}${index}${control}hush`);
    expect.soft(error).toMatch('cannot be sent: it holds a line break');
    expect.soft(error).not.toContain('hush');
  }
  expect(heard).toEqual([]);
});

test("no text of a request, a workflow or its output gets into the server's headers", async () => {
  const planted = '\r\nX-Planted: 777\u001b[777m\u009b';
  const folder = triggerProject();
  const response = { waitForResult: true };
  folder.add('hook', { type: 'webhook', response }, say('{{param.text}}'), {
    description: planted,
    inputs: { text: {} },
  });
  const { url, bearer, post } = await folder.listen();
  const odd = encodeURIComponent(planted);
  const answers = [
    await post('webhooks/hook', JSON.stringify({ text: planted }), { ...bearer, 'Idempotency-Key': 'X-Planted\u009b' }),
    await post(`webhooks/${odd}`),
    await post('commands/task/add', JSON.stringify({ title: planted })),
  ];
  for (const path of [odd, `?token=${odd}`, `api/execution/${odd}/attach`, `a2a/${odd}`, `mcp/${odd}`])
    answers.push(await fetch(`${url}/${path}`, { headers: bearer, redirect: 'manual' }));
  expect(await answers[0].text()).toContain('X-Planted');
  expect(answers[2].ok).toBe(true);
  for (const { status, headers } of answers) {
    expect(status).toBeLessThan(500);
    expect([...headers].join()).not.toMatch(/planted|[^ -~]/i);
  }
});
