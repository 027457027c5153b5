import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, IssuerMismatchError } from '@modelcontextprotocol/client';
import { whenDue } from '../../base/clock.js';
import { describeError, OrchError } from '../../base/errors.js';
import { formatDuration } from '../../base/time.js';
import { withConnection } from '../client.js';
import { McpFailure } from '../failure.js';
import { isHttpUrl, transportOf } from '../server.js';
import { oauthFetch, providerFor } from './provider.js';
import { type Session, saveSession, sessionKey } from './sessions.js';
import { credentialsSession, renewed } from './tokens.js';

export interface LoginOptions {
  profile?: string;
  scopes?: string;
  clientCredentials?: boolean;
  /** The token endpoint of an identity provider that has signed the user in already. */
  identityProvider?: string;
  /** An HTTPS address that describes the client, for servers that take one in place of registration. */
  clientMetadataUrl?: string;
  /** Accept an authority whose metadata names another issuer than its address implies, against RFC 8414. */
  skipIssuerCheck?: boolean;
  /** The callback's port; any free one by default. */
  port?: number;
  timeoutMs: number;
  signal: AbortSignal;
  /** Shows the consent page to the user. */
  open(url: URL): void;
}

const PROBE_MS = 30_000;

const setting = (name: string) =>
  process.env[`ORCH_OAUTH_${name}`] || process.env[`ORCHESTRA_OAUTH_${name}`] || undefined;

/** Signs in to a server and stores the session. */
export async function login(url: string, options: LoginOptions): Promise<Session> {
  const challenge = await challengeOf(url, options.signal);
  const scope = options.scopes ?? challenge?.scope;
  const flow = {
    serverUrl: url,
    resourceMetadataUrl: challenge?.resourceMetadataUrl,
    scope,
    fetchFn: oauthFetch,
    skipIssuerMetadataValidation: options.skipIssuerCheck,
  };
  try {
    const session =
      options.clientCredentials || options.identityProvider
        ? await renewed(
            { ...headlessSession(url, scope), identity: identityAt(options.identityProvider) },
            challenge,
            options.skipIssuerCheck,
          )
        : await withConsent(url, flow, options);
    saveSession(options.profile ?? sessionKey(url), session);
    return session;
  } catch (cause) {
    options.signal.throwIfAborted();
    if (cause instanceof OrchError) throw cause;
    throw new OrchError(`Could not sign in to ${url}: ${describeError(cause)}`, {
      fix:
        cause instanceof IssuerMismatchError
          ? 'If the server is yours, correct its issuer. If you trust it as it is, add --skip-issuer-check.'
          : 'If the server does not register clients by itself, set ORCH_OAUTH_CLIENT_ID and ORCH_OAUTH_CLIENT_SECRET.',
      cause,
    });
  }
}

/** A server names its authority and scopes when it refuses. Some let anyone shake hands, so a list is asked for too. */
async function challengeOf(url: string, signal: AbortSignal) {
  try {
    const limits = { signal, timeoutMs: PROBE_MS };
    await withConnection({ transport: transportOf(url), url }, limits, (connection) => connection.listTools(limits));
  } catch (error) {
    if (!(error instanceof McpFailure)) throw error;
    return error.details.challenge;
  }
}

function headlessSession(url: string, scopes?: string): Session {
  const [client_id, client_secret, private_key] = ['CLIENT_ID', 'CLIENT_SECRET', 'PRIVATE_KEY'].map(setting);
  if (!client_id || !(client_secret || private_key)) {
    throw new OrchError('Signing in with no person needs the id and secret of a client.', {
      fix: 'Set ORCH_OAUTH_CLIENT_ID, and ORCH_OAUTH_CLIENT_SECRET or ORCH_OAUTH_PRIVATE_KEY.',
    });
  }
  return credentialsSession(url, { client_id, client_secret, private_key, algorithm: setting('ALGORITHM'), scopes });
}

function identityAt(tokenEndpoint?: string): Session['identity'] {
  if (!tokenEndpoint) return undefined;
  const [idToken, clientId, clientSecret] = ['ID_TOKEN', 'IDP_CLIENT_ID', 'IDP_CLIENT_SECRET'].map(setting);
  if (idToken && clientId) return { tokenEndpoint, idToken, clientId, clientSecret };
  throw new OrchError('--identity-provider needs your ID token, and the id of the client that it was issued to.', {
    fix: 'Set ORCH_OAUTH_ID_TOKEN and ORCH_OAUTH_IDP_CLIENT_ID.',
  });
}

async function withConsent(url: string, flow: Parameters<typeof auth>[1], options: LoginOptions): Promise<Session> {
  const state = randomUUID();
  const callback = await listenForCallback(state, options.port);
  try {
    const session: Session = { url, grant: 'authorization_code' };
    const provider = providerFor(session, {
      redirectUrl: callback.url,
      state,
      clientMetadataUrl: options.clientMetadataUrl,
      open(page) {
        if (!isHttpUrl(page.href)) throw new OrchError(`The server's consent page is not a web address: ${page.href}`);
        options.open(page);
      },
    });
    await auth(provider, flow).catch((error) => {
      const client_id = setting('CLIENT_ID');
      if (session.client || !client_id) throw error;
      session.client = { client_id, client_secret: setting('CLIENT_SECRET') };
      return auth(provider, flow);
    });
    const answer = await callback.answer(options);
    const code = answer.get('code');
    if (!code) {
      throw new OrchError(`The sign-in was refused: ${answer.get('error_description') ?? answer.get('error')}.`);
    }
    await auth(provider, { ...flow, authorizationCode: code, iss: answer.get('iss') ?? undefined });
    return session;
  } finally {
    callback.close();
  }
}

/** Takes the one request that carries `state`, on loopback. */
async function listenForCallback(state: string, port = 0) {
  let received: URLSearchParams | undefined;
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const ours = query.get('state') === state;
    response.writeHead(ours ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
    response.end(
      ours ? 'You can close this page and go back to orch.\n' : 'This is not the sign-in that orch began.\n',
    );
    if (!ours) return;
    received ??= query;
    server.emit('answered');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`,
    async answer({ signal, timeoutMs }: LoginOptions): Promise<URLSearchParams> {
      const late = () => server.emit('answered');
      if (!received) await once(server, 'answered', { signal }).finally(whenDue((awake) => timeoutMs - awake, late));
      if (received) return received;
      throw new OrchError(`Nobody signed in within ${formatDuration(timeoutMs)}.`, {
        fix: 'Run the command again. Where there is no person, use --client-credentials.',
      });
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
