// The model APIs that orch speaks. This file loads no SDK.
import { BAD_HEADER_VALUE, fitsHeader } from '../../base/headers.js';
import { addSecret } from '../../base/mask.js';
import type { Failure } from '../contract.js';

export const providerTypes = ['anthropic', 'openai', 'ollama', 'huggingface', 'vllm', 'jetstream'] as const;

export type ProviderType = (typeof providerTypes)[number];

export type Provider = {
  title: string;
  /** The first of these that is set holds the key. */
  keyVariables: readonly string[];
  urlVariables: readonly string[];
  /** Absent when the user has to say where the server is. */
  defaultUrl?: string;
  /** `hosted`: only at `defaultUrl`. */
  needsKey: 'always' | 'hosted' | 'never';
  /** Absent for a server of the user's own, whose first model is taken. */
  defaultModel?: string;
};

export const providers: Record<ProviderType, Provider> = {
  anthropic: {
    title: 'The Anthropic API',
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariables: ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_URL'],
    defaultUrl: 'https://api.anthropic.com/v1',
    needsKey: 'always',
    defaultModel: 'claude-sonnet-4-6',
  },
  openai: {
    title: 'The OpenAI API',
    keyVariables: ['OPENAI_API_KEY'],
    urlVariables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    defaultUrl: 'https://api.openai.com/v1',
    needsKey: 'hosted',
    defaultModel: 'gpt-4o-mini',
  },
  ollama: {
    title: 'Ollama',
    keyVariables: [],
    urlVariables: ['OLLAMA_HOST'],
    defaultUrl: 'http://127.0.0.1:11434/v1',
    needsKey: 'never',
  },
  huggingface: {
    title: 'Hugging Face',
    keyVariables: ['HF_TOKEN', 'HUGGINGFACE_API_KEY'],
    urlVariables: ['HUGGINGFACE_API_BASE'],
    defaultUrl: 'https://router.huggingface.co/v1',
    needsKey: 'always',
    defaultModel: 'openai/gpt-oss-120b',
  },
  vllm: { title: 'vLLM', keyVariables: ['VLLM_API_KEY'], urlVariables: ['VLLM_BASE_URL'], needsKey: 'never' },
  jetstream: {
    title: 'JetStream',
    keyVariables: ['JETSTREAM_API_KEY'],
    urlVariables: ['JETSTREAM_BASE_URL'],
    needsKey: 'never',
  },
};

/** Laid over the environment of the commands and servers that a model agent starts. */
export const NO_PROVIDER_KEYS = Object.fromEntries(
  Object.values(providers).flatMap(({ keyVariables }) => keyVariables.map((name) => [name, undefined])),
);

export const isProviderType = (name: string): name is ProviderType => Object.hasOwn(providers, name);

/** `env` is laid over orch's own environment; `baseUrl` and `apiKey` replace the variables. */
export type Access = { env?: Record<string, string | undefined>; baseUrl?: string; apiKey?: string };

/** `hosted`: it is the type's default address. */
export type Endpoint = { type: ProviderType; baseUrl: string; apiKey?: string; hosted: boolean };

const firstSet = (names: readonly string[], env: Access['env']): string | undefined =>
  names.map((name) => env?.[name]?.trim()).find(Boolean);

const variable = (names: readonly string[], env?: Access['env']) =>
  firstSet(names, env) ?? firstSet(names, process.env);

/**
 * Where requests go and with which key, or what is missing. It makes no request. A type only ever gets its own key.
 * Since `openai` also stands for any compatible server, orch's own `OPENAI_API_KEY` does not follow `access` to
 * another server than orch's environment names.
 */
export function endpointOf(type: ProviderType, access: Access = {}): Endpoint | Failure {
  const { title, keyVariables, urlVariables, defaultUrl, needsKey } = providers[type];
  const lacks = (cause: Failure['cause'], reason: string, fix: string): Failure => ({
    kind: 'failed',
    cause,
    reason: `${title} ${reason}`,
    fix,
  });
  const address = access.baseUrl?.trim() || (variable(urlVariables, access.env) ?? defaultUrl);
  const setUrl = `Set ${urlVariables[0]} to the server's URL.`;
  if (!address) return lacks('missing', 'has no address.', setUrl);
  const url = apiRoot(type, address);
  if (!url) return lacks('missing', `has an address that is not an HTTP URL: "${address}".`, setUrl);

  const atHome = apiRoot(type, variable(urlVariables) ?? defaultUrl ?? '')?.origin === url.origin;
  const own = type !== 'openai' || atHome ? variable(keyVariables) : undefined;
  const apiKey = access.apiKey || (firstSet(keyVariables, access.env) ?? own);
  const hosted = url.href === defaultUrl;
  if (!apiKey && (needsKey === 'always' || (needsKey === 'hosted' && hosted))) {
    return lacks('auth', 'has no key.', `Set ${keyVariables[0]}.`);
  }
  if (apiKey) addSecret(apiKey);
  if (apiKey && !fitsHeader(apiKey)) {
    return lacks('auth', `has a key that cannot be sent: it holds ${BAD_HEADER_VALUE}.`, `Check ${keyVariables[0]}.`);
  }
  return { type, baseUrl: url.href, apiKey, hosted };
}

/** Adds a missing `http://` and `/v1`. As in Ollama itself, a bare host means Ollama's port. */
function apiRoot(type: ProviderType, address: string): URL | undefined {
  const bare = !address.includes('://');
  const text = bare ? `http://${address.replace(/^:/, '127.0.0.1:')}` : address;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  if (type === 'ollama' && bare && !/:\d+(\/|$)/.test(address)) url.port = '11434';
  const path = url.pathname.replace(/\/+$/, '');
  url.pathname = /\/v\d+\w*(\/|$)/.test(path) ? path : `${path}/v1`;
  return url;
}

/** The types that the environment names a key or an address for, and that lack nothing. The preferred one is first. */
export function configuredProviders(env?: Access['env']): ProviderType[] {
  return providerTypes.filter((type) => {
    const { keyVariables, urlVariables } = providers[type];
    return variable([...keyVariables, ...urlVariables], env) && !('kind' in endpointOf(type, { env }));
  });
}

/** The id that the server knows: without a `<type>/` prefix, and Hugging Face's `host/org/name` as `org/name:host`. */
export function modelId(
  { type, hosted }: Endpoint,
  model: string | undefined,
  env?: Access['env'],
): string | undefined {
  const named = model?.trim() || (type === 'openai' ? variable(['OPENAI_MODEL_NAME'], env) : undefined);
  const id = named?.replace(new RegExp(`^${type}/`, 'i'), '') ?? providers[type].defaultModel;
  return type === 'huggingface' && hosted ? id?.replace(/^([^/]+)\/([^/]+\/[^/]+)$/, '$2:$1') : id;
}
