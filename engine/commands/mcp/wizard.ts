import { existsSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { describeError, OrchError } from '../../base/errors.js';
import { writeAtomic } from '../../base/files.js';
import { clip, oneLine } from '../../base/text.js';
import { resultText, type Tool } from '../../mcp/client.js';
import { newCollection, type RecordedCall } from '../../mcp/collection/author.js';
import { fill } from '../../mcp/collection/references.js';
import type { ServerEntry } from '../../mcp/collection/schema.js';
import { parametersOf, typedInput } from '../../mcp/parameters.js';
import { isHttpUrl } from '../../mcp/server.js';
import { hint, line, success, warning } from '../blocks.js';
import type { Context } from '../command.js';
import type { Outcome } from '../runs/targets.js';
import { splitWords } from '../split.js';
import type { ServerFlags } from './flags.js';
import { showParameters } from './inspect.js';
import { type Located, locateServer, visit } from './locate.js';

interface NewInput extends Partial<ServerFlags> {
  file: string;
  from?: string;
  name?: string;
}

const choices = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }));

/** Writes a collection: by asking, or with `from` without a question. */
export async function create(input: NewInput, ctx: Context): Promise<Outcome> {
  const file = resolve(ctx.cwd, input.file);
  if (!input.from && !(ctx.interactive && ctx.surface === 'cli')) {
    throw new OrchError(
      ctx.surface === 'tui'
        ? 'In the dashboard, press M and then n to connect to a server.'
        : 'The wizard needs a terminal to ask in.',
      {
        kind: 'usage',
        fix: `Name the server: \`orch mcp new ${input.file} --from "<command or URL>"\`.`,
      },
    );
  }
  const declined = { data: { file, saved: false }, blocks: () => [line('Nothing was saved.')], exitCode: 0 };
  if (existsSync(file) && !(await ctx.confirm(`${input.file} exists. Replace it?`))) return declined;

  const name = input.name ?? (input.from ? parse(file).name : await askOr(ctx, 'Name', parse(file).name));
  const located = input.from ? await locateServer(ctx.cwd, [input.from], input) : { server: await askServer(ctx) };
  const text = newCollection(file, { ...located, name }, input.from ? undefined : await askCall(ctx, located, input));
  if (!input.from) {
    ctx.live([line(''), line(text)]);
    if (!(await ctx.confirm(`Save it as ${input.file}?`))) return declined;
  }
  writeAtomic(file, text);
  return {
    data: { file, saved: true },
    blocks: () => [success(`Wrote ${input.file}.`), hint(`Run it with \`orch mcp run ${input.file}\`.`)],
    exitCode: 0,
  };
}

const askOr = async (ctx: Context, question: string, fallback: string) =>
  (await ctx.ask(`${question} [${fallback}]`)) || fallback;

async function askUntil(ctx: Context, question: string, accepts: (answer: string) => boolean): Promise<string> {
  for (;;) {
    const answer = await ctx.ask(question);
    if (accepts(answer)) return answer;
  }
}

async function askServer(ctx: Context): Promise<ServerEntry> {
  const transport = await ctx.choose(
    'How is the server reached?',
    choices({
      stdio: 'stdio: a command that orch starts',
      http: 'http: Streamable HTTP',
      sse: 'sse: the older HTTP+SSE',
    }),
  );
  if (transport === 'stdio') {
    const [command = '', ...args] = splitWords(await askUntil(ctx, 'Command, with its arguments', Boolean));
    return { transport, command, args };
  }
  const url = await askUntil(ctx, 'URL, starting with http:// or https://', isHttpUrl);
  return { transport: transport === 'sse' ? 'sse' : 'http', url, auth: await askAuth(ctx) };
}

async function askAuth(ctx: Context): Promise<Extract<ServerEntry, { url: string }>['auth']> {
  const variable = async (what: string, fallback: string) => {
    const question = `Name of the environment variable that holds the ${what} [${fallback}]`;
    return `{{env.${(await askUntil(ctx, question, (answer) => /^\w*$/.test(answer))) || fallback}}}`;
  };
  const type = await ctx.choose(
    'How does it know who you are?',
    choices({ none: 'none', bearer: 'bearer', api_key: 'api_key', basic: 'basic', oauth: 'oauth' }),
  );
  switch (type) {
    case 'bearer':
      return { type, token: await variable('token', 'MCP_TOKEN') };
    case 'api_key':
      return { type, header: await askOr(ctx, 'Header', 'X-API-Key'), key: await variable('key', 'MCP_API_KEY') };
    case 'basic':
      return { type, username: await ctx.ask('User name'), password: await variable('password', 'MCP_PASSWORD') };
    case 'oauth':
      return { type, oauth_profile: (await ctx.ask('Profile, if you signed in with one')) || undefined };
    default:
      return undefined;
  }
}

/** A first call, chosen from the live tools if the server can be reached, and otherwise typed. */
async function askCall(ctx: Context, located: Located, flags: NewInput): Promise<RecordedCall | undefined> {
  const tried = <T>(work: Promise<T>) =>
    work.catch((error) => {
      if (!(error instanceof OrchError)) throw error;
      ctx.live([warning(describeError(error))]);
    });
  const tools = await tried(visit(ctx, located, flags, (server, limits) => server.listTools(limits)));
  if (!tools) {
    const tool = await ctx.ask('A tool to call first, or nothing');
    return tool ? { tool, input: {} } : undefined;
  }
  const offered = tools.map(({ name, description = '' }) => ({
    value: name,
    label: `${name}  ${oneLine(description)}`,
  }));
  const chosen = await ctx.choose('Which tool should the first test call?', [
    ...offered,
    { value: '-', label: 'none' },
  ]);
  const tool = tools.find(({ name }) => name === chosen);
  if (!tool) return undefined;
  const call = { tool: tool.name, input: await askInput(ctx, tool) };
  if (!(await ctx.confirm('Call it now, and expect the same result in future?'))) return call;
  const result = await tried(
    visit(ctx, located, flags, (server, limits) => server.callTool(call.tool, fill(call.input, { env: {} }), limits)),
  );
  if (result) ctx.live([hint(clip(resultText(result), 2000))]);
  return { ...call, result: result ?? undefined };
}

async function askInput(ctx: Context, tool: Tool): Promise<Record<string, unknown>> {
  ctx.live(showParameters(tool));
  const words: [string, string][] = [];
  for (const { name, required } of parametersOf(tool)) {
    const word = await ctx.ask(name);
    if (word || required) words.push([name, word]);
  }
  return typedInput(tool, Object.fromEntries(words));
}
