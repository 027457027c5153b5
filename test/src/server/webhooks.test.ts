import { expect, test } from 'vitest';
import { startModelServer } from '../../support/model-server.js';
import { say, sh, signature, triggerProject } from '../../support/triggers.js';
import { webhookStorm } from '../../support/webhook-storm.js';

const SECRET = 'correct horse battery';
const waiting = (more = {}) => ({ type: 'webhook', response: { waitForResult: true, ...more } });

test('a secret asks for a signature, and a webhook with none for the token', async () => {
  const folder = triggerProject();
  process.env.EMPTY = '';
  folder.add('signed', { type: 'webhook', secret: SECRET }, say('ok'));
  folder.add('plain', { type: 'webhook' }, say('ok'));
  folder.add('blank', { type: 'webhook', secret: '{{env.EMPTY}}' }, say('ok'));
  folder.add('unset', { type: 'webhook', secret: '{{env.NOT_SET}}' }, say('ok'));
  const { post, url, bearer } = await folder.listen();
  const status = async (name, ...rest) => (await post(`webhooks/${name}`, ...rest)).status;

  for (const headers of [
    {},
    bearer,
    signature('wrong', '{}'),
    signature(SECRET, '{ }'),
    { 'X-Hub-Signature-256': 'sha256=0' },
  ]) {
    expect(await status('signed', '{}', headers)).toBe(401);
  }
  for (const name of ['plain', 'plain/validate', 'blank', 'unset', 'missing']) {
    expect(await status(name, '{}', signature('', '{}'))).toBe(401);
    expect(await status(name, '{}', { Authorization: 'Bearer wrong' })).toBe(401);
  }
  expect(await status('unset')).toBe(503);
  expect(await status('missing')).toBe(404);
  expect((await fetch(`${url}/api/webhooks/plain`)).status).toBe(401);
  expect((await fetch(`${url}/api/webhooks/plain`, { headers: bearer })).status).toBe(405);
  expect(await status('plain/validate')).toBe(200);
  expect(['signed', 'plain', 'blank', 'unset'].flatMap(folder.runs)).toEqual([]);

  expect(await status('signed', '{}', signature(SECRET, '{}'))).toBe(202);
  expect(await status((await folder.trigger('plain')).id)).toBe(202);
  await expect.poll(() => ['signed', 'plain'].flatMap(folder.statuses)).toEqual(['succeeded', 'succeeded']);
  expect(JSON.stringify(folder.project.db.all('SELECT * FROM definitions, meta'))).not.toContain(SECRET);

  expect((await post('triggers/plain/disable')).status).toBe(200);
  expect(await status('plain')).toBe(409);
  const fired = await post('triggers/plain/fire', '{"params": {"n": 1}}');
  expect(await fired.json()).toMatchObject({ name: 'plain', params: { n: '1' } });
});

test('inputs come from nested JSON, and a bad body is refused by name', async () => {
  const folder = triggerProject();
  const names = ['repository.full_name', 'commits.0.id', 'sender', 'webhook.event'];
  const inputs = Object.fromEntries(names.map((name) => [name, {}]));
  folder.add('push', waiting(), say(names.map((name) => `{{param.${name}}}`).join(' ')), { inputs });
  const { post, bearer } = await folder.listen();
  const body = '{"repository":{"full_name":"a/b"},"commits":[{"id":7}],"sender":{"login":"é"},"before":null}';
  const headers = { ...bearer, 'X-GitHub-Event': 'push' };

  for (const sent of [body, new URLSearchParams({ payload: body })]) {
    expect((await (await post('webhooks/push', sent, headers)).json()).output).toBe('a/b 7 {"login":"é"} push');
  }
  for (const [sent, fault] of [
    ['{"a":', 'not JSON'],
    ['[]', 'repository.full_name'],
  ]) {
    const response = await post('webhooks/push', sent, headers);
    expect([response.status, (await response.json()).error]).toEqual([400, expect.stringContaining(fault)]);
  }
  expect((await post('webhooks/push', '{}', { ...bearer, 'X-GitHub-Event': 'ping' })).status).toBe(200);
  const again = async () =>
    (await (await post('webhooks/push', body, { ...headers, 'Idempotency-Key': 'k' })).json()).id;
  expect(await again()).toBe(await again());
  expect(folder.runs('push')).toHaveLength(3);
});

test('waiting gives the template, 502 on a failure and 504 on a timeout', async () => {
  const folder = triggerProject();
  const responseTemplate = '{"text": "{{say.content}}", "status": "{{say.status}}"}';
  folder.add('good', waiting({ responseTemplate }), say('a "b"\n{{param.x}}'), { inputs: { x: {} } });
  folder.add('bad', waiting(), sh('exit 3'));
  folder.add('slow', waiting({ timeoutSeconds: 0.1 }), sh('until [ -e go ]; do sleep 0.05; done'));
  const { post } = await folder.listen();

  const good = await post('webhooks/good', '{"x": "{{say.error}}"}');
  expect(await good.json()).toEqual({ text: 'a "b"\n{{say.error}}', status: 'Succeeded' });
  expect((await post('webhooks/bad')).status).toBe(502);
  expect((await post('webhooks/slow')).status).toBe(504);
  folder.write('go', '');
  await expect.poll(() => folder.statuses('slow')).toEqual(['succeeded']);
});

test('maxConcurrent is a cap; the rest queue in order, and one can be cancelled there', async () => {
  const folder = triggerProject();
  folder.add('capped', { type: 'webhook', maxConcurrent: 2 }, sh('until [ -e go ]; do sleep 0.05; done'));
  const { post } = await folder.listen();
  for (let n = 0; n < 5; n++) await post('webhooks/capped');
  await expect.poll(() => folder.statuses('capped')).toEqual(['running', 'running', 'waiting', 'waiting', 'waiting']);
  await folder.call('runs', 'cancel', folder.runs('capped')[3].id);
  folder.write('go', '');
  await expect
    .poll(() => folder.statuses('capped').join(' '))
    .toBe('succeeded succeeded succeeded cancelled succeeded');
});

test('an input handler makes the inputs, and a failed one fails the run', async () => {
  const folder = triggerProject();
  const model = await startModelServer([{ say: '```json\n{"topic": "otters"}\n```' }, { say: 'No idea' }]);
  Object.assign(process.env, model.env.openai);
  const trigger = { ...waiting(), inputHandlerPrompt: 'Find the topic', inputHandlerModel: 'small' };
  folder.add('handled', trigger, say('{{param.topic}}'), { inputs: { topic: {} }, defaultProvider: 'openai' });
  const { post } = await folder.listen();

  expect((await (await post('webhooks/handled', '{"issue": {"title": "Otters?"}}')).json()).output).toBe('otters');
  expect(JSON.stringify(model.requests)).toContain('Otters?');
  expect((await (await post('webhooks/handled', '{"a": 1}')).json()).error).toMatch(/input handler failed.*No idea/);
  await model.close();
});

test('of 200 posts with a kill -9 among them, each accepted one gives one run, which finishes', () =>
  webhookStorm(200));
