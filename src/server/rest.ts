import { type Context, Hono } from 'hono';
import { isRecord } from '../../engine/base/located.js';
import { commandPath } from '../../engine/base/server-client.js';
import type { Command } from '../../engine/commands/command.js';
import { execute } from '../../engine/commands/execute.js';
import { fieldsOf } from '../../engine/commands/fields.js';
import { assign } from '../../engine/commands/parse.js';
import { type Changes, runEvents } from '../../engine/commands/remote/events.js';
import { type View, viewOf } from '../../engine/commands/remote/view.js';
import { runs } from '../../engine/runs/runs.js';
import type { Site } from './part.js';
import { bodyOf, commandAt, commandHost, sendJson } from './request.js';
import { ROUTES } from './routes.js';
import { sendEvents } from './streams.js';

/** Runs a command for a request. `yes` in the input answers its confirmations. */
export async function perform(site: Site, c: Context, path: string, { yes, ...input }: Record<string, unknown>) {
  const streamed: View['streamed'] = [];
  const result = await execute(await commandAt(site.table, path), input, {
    ...commandHost(site, c.req.raw.signal),
    yes: yes === true,
    stream: (data, blocks) => streamed.push({ data, blocks }),
  });
  c.header('Orch-Exit-Code', String(result.exitCode));
  const data = result.json();
  return { data: data === undefined ? streamed.map((item) => item.data) : data, view: () => viewOf(result, streamed) };
}

/** Answers with the data, or with its run's events for a POST that started one and accepts them. */
export function answer(site: Site, changes: Changes, c: Context, data: unknown): Response {
  const wantsEvents = c.req.method === 'POST' && c.req.header('accept')?.includes('text/event-stream');
  const run = wantsEvents && isRecord(data) && runs.get(site.project, String(data.id));
  return run ? sendEvents(c, site, (signal) => runEvents(changes, run.id, undefined, signal)) : sendJson(c, data);
}

export function commandRoutes(site: Site, changes: Changes): Hono {
  const api = new Hono();
  api.post(`${commandPath('')}:path{.+}`, async (c) => {
    const done = await perform(site, c, (c.req.param('path') ?? '').replaceAll('/', ' '), await bodyOf(c));
    return c.req.query('view') === undefined ? answer(site, changes, c, done.data) : sendJson(c, done.view());
  });
  for (const [route, path, reshape] of ROUTES) {
    const [method = '', pattern] = route.split(' ');
    api.on(method, `/api${pattern}`, async (c) => {
      const body = method === 'GET' ? {} : await bodyOf(c);
      const input = inputOf(c, await commandAt(site.table, path), reshape?.(body) ?? body);
      return answer(site, changes, c, (await perform(site, c, path, input)).data);
    });
  }
  return api;
}

/** An unknown name is passed on, for the command to refuse with its nearest match. */
function inputOf(c: Context, command: Command, body: Record<string, unknown>): Record<string, unknown> {
  const fields = fieldsOf(command.input);
  const input: Record<string, unknown> = {};
  for (const [name, word] of new URL(c.req.url).searchParams) {
    const field = fields.find((one) => [one.key, one.name, ...(one.aliases ?? [])].includes(name));
    if (field) assign(input, field, word || (field.type === 'boolean' ? 'true' : ''));
    else input[name] = word;
  }
  return { ...input, ...body, ...c.req.param() };
}
