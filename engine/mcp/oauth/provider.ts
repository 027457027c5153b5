import {
  createPrivateKeyJwtAuth,
  type OAuthClientProvider,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import { timeLimit } from '../../base/clock.js';
import { now } from '../../base/time.js';
import { hideSecrets, type Session } from './sessions.js';

/** The part of a login that needs a person. */
export interface Consent {
  redirectUrl: string;
  state?: string;
  clientMetadataUrl?: string;
  open(url: URL): void;
}

const RENEW_EARLY_MS = 60_000;
const TOKEN_REQUEST_MS = 30_000;

export const oauthFetch = (target: string | URL, init?: RequestInit) =>
  fetch(target, { ...init, signal: timeLimit(TOKEN_REQUEST_MS).signal });

/** What a client with no person shows to get a token: itself, or a grant from the user's identity provider. */
async function grantFor({ identity, discovery, url }: Session, scope?: string): Promise<Record<string, string>> {
  if (!identity) return { grant_type: 'client_credentials' };
  const { jwtAuthGrant } = await requestJwtAuthorizationGrant({
    ...identity,
    audience: discovery?.authorizationServerMetadata?.issuer ?? url,
    resource: discovery?.resourceMetadata?.resource ?? url,
    scope,
    fetchFn: oauthFetch,
  });
  return { grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion: jwtAuthGrant };
}

/** Lets the SDK's OAuth flow read and fill in `session`. */
export function providerFor(session: Session, consent: Consent): OAuthClientProvider {
  const headless = session.grant === 'client_credentials';
  const id = session.client?.client_id ?? '';
  const { key } = session;
  let verifier = '';
  const save = (change: Partial<Session>) => hideSecrets(Object.assign(session, change));
  hideSecrets(session);
  return {
    sdkLogger: {},
    redirectUrl: headless ? undefined : consent.redirectUrl,
    clientMetadataUrl: consent.clientMetadataUrl,
    clientMetadata: {
      client_name: 'orch',
      redirect_uris: headless ? [] : [consent.redirectUrl],
      grant_types: headless ? ['client_credentials'] : ['authorization_code', 'refresh_token'],
    },
    state: () => consent.state ?? '',
    clientInformation: () => session.client,
    saveClientInformation: (client) => save({ client }),
    discoveryState: () => session.discovery,
    saveDiscoveryState: (discovery) => save({ discovery }),
    tokens: () => session.tokens,
    saveTokens(tokens) {
      const lifetime = (tokens.expires_in ?? 0) * 1000;
      save({ tokens, renew_at: lifetime ? now(lifetime - Math.min(RENEW_EARLY_MS, lifetime / 4)) : undefined });
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    redirectToAuthorization: consent.open,
    prepareTokenRequest: headless
      ? async (scope) => new URLSearchParams({ ...(await grantFor(session, scope)), ...(scope && { scope }) })
      : undefined,
    addClientAuthentication:
      key && createPrivateKeyJwtAuth({ issuer: id, subject: id, privateKey: key.pem, alg: key.algorithm }),
  };
}
