import { timeLimit } from '../../base/clock.js';
import { describeError } from '../../base/errors.js';
import type { Failure } from '../contract.js';
import { type Access, type Endpoint, endpointOf, type ProviderType, providers } from './providers.js';

/** `models` is what a server of the user's own says that it has. */
export type Health = { kind: 'healthy'; endpoint: Endpoint; models: string[] } | Failure;

type Listing = { data?: { id?: string }[]; models?: { name?: string }[] };

/** A vendor's API is healthy when its key is set. Any other server has to answer, if only by refusing the key. */
export async function checkHealth(type: ProviderType, access?: Access): Promise<Health> {
  const endpoint = endpointOf(type, access);
  if ('kind' in endpoint) return endpoint;
  if (providers[type].needsKey === 'always' || (type === 'openai' && endpoint.hosted)) {
    return { kind: 'healthy', endpoint, models: [] };
  }
  const { baseUrl, apiKey } = endpoint;
  const url = type === 'ollama' ? baseUrl.replace(/\/v1$/, '/api/tags') : `${baseUrl}/models`;
  try {
    const response = await fetch(url, {
      headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
      redirect: 'manual',
      signal: timeLimit(type === 'ollama' ? 2000 : 4000).signal,
    });
    const listing = (await response.json().catch(() => null)) as Listing | null;
    if (!response.ok && response.status !== 401 && response.status !== 403) {
      return unreachable(endpoint, `${url} answered ${response.status}`);
    }
    const names = [...(listing?.data ?? []).map(({ id }) => id), ...(listing?.models ?? []).map(({ name }) => name)];
    return { kind: 'healthy', endpoint, models: names.filter((name) => typeof name === 'string') };
  } catch (error) {
    return unreachable(endpoint, describeError((error as Error).cause ?? error));
  }
}

export function unreachable({ type, baseUrl }: Endpoint, why: string): Failure {
  const { title, urlVariables } = providers[type];
  const start = type === 'ollama' ? 'Start it with `ollama serve`' : 'Check that it is up';
  return {
    kind: 'failed',
    cause: 'missing',
    reason: `${title} cannot be reached at ${baseUrl}: ${why}`,
    fix: `${start}, or set ${urlVariables[0]}.`,
  };
}
