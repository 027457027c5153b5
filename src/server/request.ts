import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import { describeError, didYouMean, OrchError } from '../../engine/base/errors.js';
import { isRecord } from '../../engine/base/located.js';
import { type Command, offeredOn } from '../../engine/commands/command.js';
import type { Host } from '../../engine/commands/execute.js';
import { toJson } from '../../engine/commands/json.js';
import { type CommandTable, commandsOf } from '../../engine/commands/table.js';
import type { Site } from './part.js';

/** The body as a JSON object. An empty body is an empty object. */
export async function bodyOf(c: Context): Promise<Record<string, unknown>> {
  const text = (await c.req.text()).trim();
  let body: unknown;
  try {
    body = JSON.parse(text || '{}');
  } catch (error) {
    throw new OrchError(`The body is not JSON: ${describeError(error)}.`, { kind: 'usage' });
  }
  if (isRecord(body)) return body;
  throw new OrchError('The body must be a JSON object.', { kind: 'usage' });
}

export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new OrchError(z.prettifyError(result.error), { kind: 'usage' });
}

/** A run's inputs from a JSON object, or from JSON text. A value that is not a string is given as its JSON. */
export function paramsOf(given: unknown = {}): Record<string, string> {
  let value = given;
  try {
    if (typeof given === 'string') value = JSON.parse(given.trim() || '{}');
  } catch {
    // Refused below, like anything else that is not an object.
  }
  return Object.fromEntries(
    Object.entries(checked(z.record(z.string(), z.unknown(), 'The parameters must be a JSON object.'), value))
      .filter(([, one]) => one !== null)
      .map(([name, one]) => [name, typeof one === 'string' ? one : JSON.stringify(one)]),
  );
}

/** Turns a body's `params` object into the `param` words that commands take. */
export function withParams({ params, ...body }: Record<string, unknown>): Record<string, unknown> {
  if (params === undefined) return body;
  return { param: Object.entries(paramsOf(params)).map(([name, value]) => `${name}=${value}`), ...body };
}

/** Answers with JSON in which secrets are masked. */
export const sendJson = (c: Context, data: unknown, status: ContentfulStatusCode = 200): Response =>
  c.body(toJson(data), status, { 'Content-Type': 'application/json' });

/** Whoever holds the token is a person. As on MCP, nothing can be asked, and long work is detached. */
export const commandHost = ({ project, cwd, table }: Site, signal: AbortSignal): Host => ({
  project,
  cwd,
  table,
  signal,
  surface: 'mcp',
  caller: { kind: 'person' },
});

export async function commandAt(table: CommandTable, path: string): Promise<Command> {
  const offered = (await commandsOf(table, path.split(' ')[0] ?? '')).filter(
    (command) => !command.hidden && offeredOn(command, 'mcp'),
  );
  const found = offered.find((command) => command.path === path || command.aliases?.includes(path));
  if (found) return found;
  const near = offered.map((command) => command.path);
  throw new OrchError(`There is no command "${path}" here.${didYouMean(path, near)}`, {
    fix: 'See /api/openapi.json.',
  });
}
