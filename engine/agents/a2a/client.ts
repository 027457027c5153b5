import * as sdk from '@a2a-js/sdk';
import { type Client, ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import * as z from 'zod';
import { isLoopback } from '../../base/addresses.js';
import { timeLimit } from '../../base/clock.js';
import { describeError, errorCode, OrchError } from '../../base/errors.js';
import { checkHeaders } from '../../base/headers.js';
import { addSecrets } from '../../base/mask.js';
import { boundedResponse } from '../../base/messages.js';
import { checkAgentUrl } from './address.js';
import { CARD_PATH, cardSchema } from './cards.js';
import { agentOver, type Line } from './exchange.js';
import type { Agent, AgentCard } from './types.js';

const CARD_WAIT_MS = 15_000;
const OLD_CARD_PATH = '/.well-known/agent.json';

export interface Remote {
  /** The agent's address, or that of its card. */
  url: string;
  /** Sent only to the origin of `url`, wherever the card points. */
  headers?: Record<string, string>;
  /** Where else to look for the card. */
  fallbackPath?: string;
  /** These two bound the fetching of the card. */
  waitMs?: number;
  signal?: AbortSignal;
}

/** The agent turned the request away: 401, 403 or 429. */
export class Refusal extends OrchError {
  readonly status: number;
  readonly retryAfter: string | null;

  constructor(url: URL, { status, headers }: Response) {
    const fix = status === 429 ? 'Try again later.' : 'Put its token in A2A_TOKEN.';
    super(`The A2A agent at ${url.origin} refused the request (HTTP ${status}).`, { kind: 'adapter', fix });
    this.status = status;
    this.retryAfter = headers.get('retry-after');
  }
}

/** Nothing that speaks A2A answers at the address. */
export class NoAgent extends OrchError {
  constructor(url: URL, why: string) {
    super(`There is no A2A agent at ${url.origin}${url.pathname.replace(/\/$/, '')}: ${why}.`, {
      kind: 'adapter',
      fix: 'Start it, or look for it with `orch a2a discover`.',
    });
  }
}

export const tokenHeaders = (env: Record<string, string | undefined> = process.env): Record<string, string> =>
  env.A2A_TOKEN?.trim() ? { authorization: `Bearer ${env.A2A_TOKEN.trim()}` } : {};

/** Reads a remote agent's card, and talks to it in the newest version of A2A that it offers. */
export async function connectAgent(remote: Remote): Promise<Agent> {
  const problem = checkAgentUrl(remote.url);
  if (problem) throw new OrchError(problem, { kind: 'usage', fix: 'Give one such as http://localhost:3000.' });
  const base = new URL(remote.url);
  addSecrets(remote.headers ?? {});
  const fetchImpl = fetchFor(base, checkHeaders(remote.headers ?? {}));
  const { card, interfaces, streaming } = await readCard(base, remote, fetchImpl);
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
  const client = await new ClientFactory({ transports }).createFromAgentCard(
    sdk.AgentCard.fromJSON({ name: card.name, supportedInterfaces: interfaces, capabilities: { streaming } }),
  );
  const shown: AgentCard = { ...card, url: interfaces[0]?.url, protocolVersion: client.protocolVersion };
  return agentOver(lineOf(client, streaming), () => shown);
}

function lineOf(client: Client, streaming: boolean): Line {
  return {
    async *send(request, signal) {
      if (streaming) return yield* client.sendMessageStream(request, { signal });
      // An early reply gives the task's id, to cancel it by. For a task that exists, it could be the old state.
      const configuration = sdk.SendMessageConfiguration.fromJSON({ returnImmediately: !request.message?.taskId });
      const value = await client.sendMessage({ ...request, configuration }, { signal });
      yield { payload: 'messageId' in value ? { $case: 'message', value } : { $case: 'task', value } };
    },
    getTask: (request, signal) => client.getTask(request, { signal }),
    cancelTask: (request, signal) => client.cancelTask(request, { signal }),
  };
}

const sameServer = (a: URL, b: URL): boolean =>
  a.origin === b.origin || (isLoopback(a.hostname) && isLoopback(b.hostname) && a.port === b.port);

function fetchFor(base: URL, secret: Record<string, string>): typeof fetch {
  // A redirect to another origin drops Authorization, but would take any other header along.
  const redirect = Object.keys(secret).every((name) => /^authorization$/i.test(name)) ? 'follow' : 'error';
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const headers = new Headers(init?.headers);
    if (sameServer(url, base)) for (const [name, value] of Object.entries(secret)) headers.set(name, value);
    const response = await fetch(input, { ...init, headers, redirect }).catch((error: Error) => {
      init?.signal?.throwIfAborted();
      throw new NoAgent(url, errorCode(error.cause) ?? describeError(error.cause ?? error));
    });
    if (![401, 403, 429].includes(response.status)) return boundedResponse(response);
    await response.body?.cancel();
    throw new Refusal(url, response);
  };
}

const address = { url: z.string(), protocolVersion: z.string().optional(), tenant: z.string().optional() };
const addresses = z.object({
  ...address,
  url: address.url.optional(),
  preferredTransport: z.string().default('JSONRPC'),
  additionalInterfaces: z.array(z.object({ ...address, transport: z.string() })).catch([]),
  supportedInterfaces: z.array(z.object({ ...address, protocolBinding: z.string() })).catch([]),
  capabilities: z.object({ streaming: z.boolean() }).catch({ streaming: false }),
});

async function readCard(base: URL, remote: Remote, fetchImpl: typeof fetch) {
  const late = timeLimit(remote.waitMs ?? CARD_WAIT_MS).signal;
  const signal = AbortSignal.any([late, ...(remote.signal ? [remote.signal] : [])]);
  const folder = base.pathname.replace(/\/$/, '');
  const others = [folder + CARD_PATH, CARD_PATH, remote.fallbackPath ?? CARD_PATH, OLD_CARD_PATH];
  for (const path of new Set(folder.endsWith('.json') ? [folder] : others)) {
    const request = { headers: { 'A2A-Version': '1.0' }, signal };
    const response = await fetchImpl(new URL(path, base), request).catch((error) => {
      throw late.aborted ? new NoAgent(base, 'it did not answer in time') : error;
    });
    const json = await response.json().catch(() => undefined);
    const [card, where] = [cardSchema.safeParse(json).data, addresses.safeParse(json).data];
    if (!response.ok || !card || !where) continue;
    const interfaces = interfacesOf(where, base);
    if (interfaces.length === 0) throw new NoAgent(base, 'its card offers neither JSON-RPC nor HTTP+JSON');
    return { card, interfaces, streaming: where.capabilities.streaming };
  }
  throw new NoAgent(base, 'it has no agent card');
}

function interfacesOf(card: z.output<typeof addresses>, base: URL) {
  const old = [
    ...(card.url ? [{ url: card.url, transport: card.preferredTransport }] : []),
    ...card.additionalInterfaces,
  ];
  const listed = card.supportedInterfaces.length
    ? card.supportedInterfaces
    : old.map(({ url, transport }) => ({ url, protocolBinding: transport, protocolVersion: '0.3' }));
  return listed.flatMap((one) => {
    const url = URL.parse(one.url, base.href)?.href;
    return url && !checkAgentUrl(url) && /^(JSONRPC|HTTP\+JSON)$/i.test(one.protocolBinding) ? [{ ...one, url }] : [];
  });
}
