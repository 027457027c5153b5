import { Client, type RequestOptions } from '@modelcontextprotocol/client';
import manifest from '../../package.json' with { type: 'json' };
import { whenDue } from '../base/clock.js';
import { MAX_TIMER_MS } from '../base/time.js';
import type { CallOptions, Connection, ConnectOptions } from './client.js';
import { explain, timedOut } from './explain.js';
import type { Link } from './link.js';
import { type McpServer, PROTOCOLS } from './server.js';

const CONNECT_MS = 30_000;
const MAX_PAGES = 10_000;

/** Shakes hands over a link. */
export async function openSession(server: McpServer, link: Link, options: ConnectOptions): Promise<Connection> {
  const client = clientFor(server, options);
  const limit = options.timeoutMs ?? CONNECT_MS;
  try {
    await within(limit, options.signal, () => client.connect(link.transport, { timeout: MAX_TIMER_MS }));
  } catch (error) {
    options.signal?.throwIfAborted();
    throw explain(error, server, link, { connecting: true, timeoutMs: limit });
  }

  async function ask<T>(
    { signal, timeoutMs = 0, onProgress }: CallOptions = {},
    send: (options: RequestOptions & { cacheMode: 'bypass' }) => Promise<T>,
  ): Promise<T> {
    try {
      return await within(timeoutMs, signal, (stop) =>
        send({ signal: stop, timeout: MAX_TIMER_MS, onprogress: onProgress, cacheMode: 'bypass' }),
      );
    } catch (error) {
      signal?.throwIfAborted();
      throw explain(error, server, link, { connecting: false, timeoutMs });
    }
  }
  const { name = '', version = '' } = client.getServerVersion() ?? {};
  return {
    info: {
      name,
      version,
      protocol: client.getNegotiatedProtocolVersion() ?? '',
      instructions: client.getInstructions(),
      capabilities: client.getServerCapabilities() ?? {},
    },
    listTools: (call) => ask(call, async (sent) => (await client.listTools(undefined, sent)).tools),
    listResources: (call) => ask(call, async (sent) => (await client.listResources(undefined, sent)).resources),
    listResourceTemplates: (call) =>
      ask(call, async (sent) => (await client.listResourceTemplates(undefined, sent)).resourceTemplates),
    listPrompts: (call) => ask(call, async (sent) => (await client.listPrompts(undefined, sent)).prompts),
    callTool: (tool, input, call) => ask(call, (sent) => client.callTool({ name: tool, arguments: input }, sent)),
    readResource: (uri, call) => ask(call, (sent) => client.readResource({ uri }, sent)),
    getPrompt: (prompt, input, call) => ask(call, (sent) => client.getPrompt({ name: prompt, arguments: input }, sent)),
    stderr: link.stderr,
    strays: link.strays,
    broken: () => link.fault() !== undefined,
    close: link.end,
  };
}

function clientFor({ protocol }: McpServer, { elicit, sample, roots }: ConnectOptions): Client {
  const modern = protocol !== undefined && protocol >= PROTOCOLS[0];
  const client = new Client(
    { name: 'orch', version: manifest.version },
    {
      capabilities: {
        ...(elicit && { elicitation: { form: { applyDefaults: true } } }),
        ...(sample && { sampling: {} }),
        ...(roots && { roots: {} }),
      },
      versionNegotiation: modern ? { mode: { pin: protocol } } : undefined,
      supportedProtocolVersions: protocol && !modern ? [protocol] : undefined,
      // A result is passed on as it came. Whether it fits its schema is for an assertion to say.
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
      listMaxPages: MAX_PAGES,
      // The SDK would otherwise write to the console.
      logger: {},
    },
  );
  if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params));
  if (sample) client.setRequestHandler('sampling/createMessage', ({ params }) => sample(params));
  if (roots) client.setRequestHandler('roots/list', () => ({ roots }));
  return client;
}

/** The SDK's own limit counts a sleep, and covers one request; connecting also opens streams and fetches tokens. */
function within<T>(
  limitMs: number,
  signal: AbortSignal | undefined,
  work: (stop: AbortSignal) => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const stop = (reason: unknown) => {
      release();
      reject(reason);
      controller.abort(reason);
    };
    const onAbort = () => stop(signal?.reason);
    const stopClock = whenDue(
      (awake) => (limitMs || Infinity) - awake,
      () => stop(timedOut()),
    );
    const release = () => {
      stopClock();
      signal?.removeEventListener('abort', onAbort);
    };
    signal?.addEventListener('abort', onAbort);
    work(controller.signal).then(resolve, reject).finally(release);
  });
}
