import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { get } from 'node:http';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { runToken } from '../../../engine/project/server.js';
import { openLog } from '../../../engine/runs/log.js';
import { finishRun, startRun } from '../../../engine/runs/runs.js';
import { MAX_BODY_BYTES } from '../../../src/server/host.js';
import { startServer } from '../../../src/server/start.js';
import { safeName } from '../../../src/server/uploads.js';
import { table } from '../../../src/table.js';
import { tempProject } from '../../support/project.js';
import { clientsOf, collect, openSocket, statusOf } from '../../support/server.js';
import { withWorkflows } from '../../support/workflow-cli.js';

const MIB = 2 ** 20;

const folder = withWorkflows(tempProject());
folder.flow('orchestrations/echo.json', [{ name: 'say', type: 'Transform', template: 'hi' }]);
folder.write('orchestra.json', '{"mcpServer": {"controlPlaneEnabled": true}}');
folder.write('page/index.html', 'The page');
folder.write('page/app.js', '1');
const started = await startServer({
  project: folder.project,
  cwd: folder.root,
  table,
  portalDir: folder.path('page'),
});
const server = { ...started, ...clientsOf(started) };
const bearer = { authorization: `Bearer ${server.token}` };
afterAll(() => server.close());

const routesOf = (fill) =>
  server.routes.map((route) => {
    const [method, path] = route.split(' ');
    return [method === 'ALL' ? 'POST' : method, path.replace(/:(\w+)(?:\{.*\})?|\*/g, (_, name) => fill(name))];
  });

describe('refusals', () => {
  test('every route but health needs the token, and none answers a foreign Origin or Host', async () => {
    const routes = [...routesOf(() => 'echo'), ['GET', '/'], ['GET', '/app.js']];
    expect(routes.map(([, path]) => path)).toEqual(expect.arrayContaining(['/mcp/data', '/mcp/control', '/metrics']));
    for (const [method, path] of routes) {
      const cases = [
        {},
        { authorization: `Bearer ${server.token}x` },
        { ...bearer, origin: 'https://elsewhere.example' },
        { ...bearer, host: 'elsewhere.example' },
      ];
      const got = await Promise.all(cases.map((headers) => statusOf(server.url + path, method, headers)));
      const bare = path === '/api/health' ? 200 : 401;
      expect(got, `${method} ${path}`).toEqual([bare, bare, 403, 403]);
    }
  });

  test('so does the WebSocket, which alone takes the token in its query', async () => {
    const status = async (query, headers) => {
      const opened = openSocket(`${server.url}/api/ws${query}`, headers);
      const answer = await opened.status;
      opened.socket.terminate();
      return answer;
    };
    const good = `?token=${server.token}`;
    expect(await status('', {})).toBe(401);
    expect(await status(`${good}x`, {})).toBe(401);
    expect(await status(good, { origin: 'https://elsewhere.example' })).toBe(403);
    expect(await status(good, { host: 'elsewhere.example' })).toBe(403);
    expect(await status(`${good}&run=nope`, {})).toBe(404);
    expect(await status(good, { origin: server.url })).toBe(101);
    expect(await status('', bearer)).toBe(101);
    expect(await statusOf(`${server.url}/api/status${good}`, 'GET', {})).toBe(401);
  });

  test("the link's cookie opens the page's files and nothing else", async () => {
    const page = await fetch(server.link);
    expect(await page.text()).toBe('The page');
    expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
    expect(page.headers.get('referrer-policy')).toBe('no-referrer');
    const cookie = page.headers.get('set-cookie').split(';')[0];
    expect(cookie).not.toContain(server.token);
    const status = (path, method = 'GET') => statusOf(server.url + path, method, { cookie });
    expect([await status('/'), await status('/app.js'), await status('/..%2forchestra.json')]).toEqual([200, 200, 404]);
    for (const path of ['/api/status', '/%61pi/status', '/metrics', '/api/ws']) expect(await status(path)).toBe(401);
    expect(await status('/api/commands/status', 'POST')).toBe(401);
    expect((await fetch(`${server.link}x`)).status).toBe(401);
  });

  test("a run's token opens only MCP, and only while the run lasts", async () => {
    const { id } = startRun(folder.project, { kind: 'task', title: 'Work' });
    const status = (path, token = runToken(server.token, id)) =>
      statusOf(server.url + path, 'GET', { authorization: `Bearer ${token}` });
    expect([await status('/mcp/data'), await status('/api/status')]).toEqual([405, 401]);
    expect(await status('/mcp/data', runToken('another token', id))).toBe(401);
    finishRun(folder.project, id, 'succeeded');
    expect(await status('/mcp/data')).toBe(401);
  });

  test('the token is not in the project, and only its owner can read it', () => {
    expect(statSync(join(folder.project.dataDir, 'server-token')).mode & 0o777).toBe(0o600);
    expect(JSON.stringify(folder.project.db.all('SELECT * FROM meta'))).not.toContain(server.token);
  });
});

test('GET changes nothing', async () => {
  const { data: run } = await folder.call('run', 'echo');
  const { data: task } = await folder.call('task', 'add', 'Paint');
  const fill = (name) => ({ run: run.id })[name] ?? 'echo';
  const gets = routesOf(fill).map(([, path]) => path);
  const before = folder.project.db.changes;
  for (const path of [...gets, `/api/runs/${run.id}`, `/api/tasks/${task.id}`, '/api/commands/task/add?title=x']) {
    expect(await statusOf(server.url + path, 'GET', bearer), path).toBeLessThan(500);
    expect(folder.project.db.changes, path).toBe(before);
  }
  const old = await server.request('/api/orchestrations/echo/run?params={}');
  expect([old.status, old.headers.get('allow')]).toEqual([405, 'POST']);
});

test('the OpenAPI document has every route of the API', async () => {
  const shape = (route) => route.replace(/:\w+|\{\w+\}/g, '_');
  const { paths } = await server.client.get('/api/openapi.json');
  const described = Object.entries(paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => shape(`${method.toUpperCase()} ${path}`)),
  );
  // Middleware, the page's own routes, those that hold any command, and the GETs that only say to use POST.
  const apart = /^ALL |\/dashboard\/|\/commands\/|^GET .*\/(?:run|retry|resume\/_)$/;
  const served = server.routes.map(shape).filter((route) => route.includes(' /api/') && !apart.test(route));
  expect(served.filter((route) => !described.includes(route))).toEqual([]);
});

test('a body of unknown length is read, and is cut off at the limit', async () => {
  const send = (text) =>
    server.request('/api/commands/task/list', { method: 'POST', body: new Blob([text]).stream(), duplex: 'half' });
  expect((await send('{}')).status).toBe(200);
  expect((await send(' '.repeat(MAX_BODY_BYTES + 1))).status).toBe(413);
});

describe('uploads', () => {
  const send = (...files) => {
    const body = new FormData();
    for (const file of files) body.append('files', file);
    return server.request('/api/uploads', { method: 'POST', body });
  };
  const ofSize = (bytes) => new File([Buffer.alloc(bytes)], 'a.bin');

  test('stay in their folder, whatever they are called', async () => {
    const names = [
      '../../out.txt',
      '/tmp/out.txt',
      '..\\..\\out.txt',
      '..',
      '-rf',
      'a,b $(c).md',
      '表'.repeat(300),
      'a.txt',
    ];
    const saved = await server.client.upload(names.map((name) => new File([name], name)));
    for (const [index, { path }] of saved.entries()) {
      expect(dirname(dirname(path))).toBe(join(folder.project.dataDir, 'uploads'));
      expect(readFileSync(path, 'utf8')).toBe(names[index]);
    }
    expect(saved.slice(0, 6).map(({ name }) => name)).toEqual([
      'out.txt',
      'out.txt',
      'out.txt',
      'file',
      'rf',
      'a_b_c_.md',
    ]);
    await fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 300 }), (name) => {
        expect(safeName(name)).toMatch(/^[^./\\\0-][^/\\\0]*$/);
        expect(Buffer.byteLength(safeName(name))).toBeLessThan(256);
      }),
    );
  });

  test('too much gets 413 and leaves nothing behind', async () => {
    expect((await send(...Array(5).fill(ofSize(5 * MIB)))).status).toBe(201);
    const kept = () => readdirSync(join(folder.project.dataDir, 'uploads'));
    const before = kept();
    expect((await send(ofSize(1), ofSize(5 * MIB + 1))).status).toBe(413);
    expect((await send(...Array(9).fill(ofSize(1)))).status).toBe(413);
    expect((await send(...Array(5).fill(ofSize(5 * MIB)), ofSize(1))).status).toBe(413);
    expect((await send()).status).toBe(400);
    expect(kept()).toEqual(before);
    for (const [path, length] of [
      ['/api/uploads', 26 * MIB],
      ['/api/commands/status', MAX_BODY_BYTES + 1],
      ['/mcp/data', MAX_BODY_BYTES + 1],
    ]) {
      expect(await statusOf(server.url + path, 'POST', { ...bearer, 'content-length': length }), path).toBe(413);
    }
  });
});

test('a client that stops reading makes the server hold nothing for it, and then gets everything', async () => {
  const { project } = folder;
  const { id } = startRun(project, { kind: 'task', title: 'Loud' });
  const [response] = await once(get(`${server.url}/api/execution/${id}/attach`, { headers: bearer }), 'response');
  const { socket, status, events, closed } = openSocket(`${server.url}/api/ws?run=${id}`, bearer);
  await status;
  socket.pause();

  const lines = 800;
  const write = (mark) => {
    const log = openLog(project, id);
    for (let index = 0; index < lines; index++) log.append('agent_output', mark.repeat(50_000));
    log.close();
  };
  const inUse = () => {
    gc();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  };
  const before = inUse();
  write('a');
  await collect(server.client.follow(`/api/execution/${id}/attach`), ({ event }) => event === 'execution-status');
  // Each stalled client is 40 MB behind.
  await expect.poll(() => inUse() - before, { timeout: 5000 }).toBeLessThan(10 * MIB);
  // A third client has read it all. What the two that stalled have not been sent is changed under them: had the
  // server read ahead and kept it, they would get the old text.
  truncateSync(join(project.dir, 'runs', `${id}.jsonl`));
  write('z');
  finishRun(project, id, 'succeeded');

  socket.resume();
  const text = (await response.toArray()).join('');
  await closed;
  const overSse = [...text.matchAll(/"data":"(.)/g)].map(([, mark]) => mark);
  const overSocket = events.filter(({ event }) => event === 'content-delta').map(({ data }) => data.data[0]);
  for (const marks of [overSse, overSocket]) {
    expect(marks).toHaveLength(lines);
    // The system's own socket buffers take a few megabytes.
    expect(marks.filter((mark) => mark === 'a').length).toBeLessThan(lines / 2);
  }
});
