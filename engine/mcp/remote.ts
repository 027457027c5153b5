import { setTimeout as sleep } from 'node:timers/promises';
import {
  extractWWWAuthenticateParams,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { addUrlSecrets } from '../base/find-secrets.js';
import { checkHeaders } from '../base/headers.js';
import { addSecret, addSecrets } from '../base/mask.js';
import { boundedResponse } from '../base/messages.js';
import { McpFailure, tooLarge, UNANSWERED } from './failure.js';
import type { Link } from './link.js';
import { tokenSource } from './oauth/tokens.js';
import { type Auth, isHttpUrl, type RemoteServer } from './server.js';

const GOODBYE_MS = 500;

export function remoteLink(server: RemoteServer): Link {
  if (!isHttpUrl(server.url)) throw new McpFailure('connect_failed', `"${server.url}" is not an http or https URL.`);
  const url = new URL(server.url);
  addUrlSecrets(server.url);
  addSecrets(server.headers ?? {});
  let fault: McpFailure | undefined;
  let opened = false;
  const fail = (failure: McpFailure) => {
    fault ??= failure;
    void transport.close();
  };
  const options = {
    requestInit: { headers: checkHeaders({ ...server.headers, ...authHeaders(server.auth) }) },
    authProvider: server.auth?.type === 'oauth' ? tokenSource(server.url, server.auth) : undefined,
    async fetch(target: string | URL, init?: RequestInit) {
      const response = await fetch(target, init);
      if (response.status === 401) link.challenge = extractWWWAuthenticateParams(response);
      return boundedResponse(response, () => fail(tooLarge()));
    },
  };
  const transport =
    server.transport === 'sse' ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
  if (transport instanceof StreamableHTTPClientTransport) noticeCutStreams(transport);
  else {
    // An SSE session lives only as long as its stream, which is open once anything has come over it.
    transport.onmessage = () => {
      opened = true;
    };
    transport.onerror = (error) => {
      if (opened && error instanceof SseError)
        fail(new McpFailure('transport_error', 'The server closed its event stream.'));
    };
  }
  const link: Link = {
    transport,
    strays: [],
    fault: () => fault,
    stderr: () => '',
    async end() {
      if (!fault && transport instanceof StreamableHTTPClientTransport) {
        await Promise.race([transport.terminateSession().catch(() => {}), sleep(GOODBYE_MS, null, { ref: false })]);
      }
      fail(new McpFailure('transport_error', 'The connection was closed.'));
    },
  };
  return link;
}

/** The SDK would wait out the whole limit for an answer whose stream has ended. A second answer is ignored. */
function noticeCutStreams(transport: StreamableHTTPClientTransport): void {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    const id = 'method' in message && 'id' in message ? message.id : undefined;
    const onRequestStreamEnd = () => transport.onmessage?.({ jsonrpc: '2.0', id, error: UNANSWERED });
    return send(message, id === undefined ? options : { onRequestStreamEnd, ...options });
  };
}

function authHeaders(auth: Auth | undefined): Record<string, string> {
  const secret = (value: string) => {
    addSecret(value);
    return value;
  };
  switch (auth?.type) {
    case 'bearer':
      return { Authorization: `Bearer ${secret(auth.token)}` };
    case 'api_key':
      return { [auth.header ?? 'X-API-Key']: secret(auth.key) };
    case 'basic':
      return {
        Authorization: `Basic ${secret(Buffer.from(`${auth.username}:${secret(auth.password)}`).toString('base64'))}`,
      };
    default:
      return {};
  }
}
