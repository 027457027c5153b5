import type { LanguageModelV3, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { boundedResponse } from '../../base/messages.js';
import type { Endpoint } from './providers.js';

// A redirect would carry `x-api-key` to another server.
const fetchHere: typeof fetch = async (url, options) =>
  boundedResponse(await fetch(url, { ...options, redirect: 'manual' }));

/** The AI SDK's client for a model: Anthropic's messages, or else chat completions. */
export async function languageModel(endpoint: Endpoint, id: string): Promise<LanguageModelV3> {
  const { type, baseUrl: baseURL, apiKey } = endpoint;
  if (type === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return createAnthropic({ baseURL, apiKey, fetch: fetchHere })(id);
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const settings = { baseURL, apiKey, fetch: fetchHere, includeUsage: true, supportsStructuredOutputs: true };
  return createOpenAICompatible({
    ...settings,
    name: type,
    // OpenAI's reasoning models refuse the older name, and other servers may not know the newer.
    transformRequestBody: ({ max_tokens, ...body }) => ({
      ...body,
      [type === 'openai' && endpoint.hosted ? 'max_completion_tokens' : 'max_tokens']: max_tokens,
    }),
  }).chatModel(id);
}

/** Settings that each wire format spells in its own way. */
export function providerOptions({ type }: Endpoint, effort: string | undefined): SharedV3ProviderOptions {
  return type === 'anthropic'
    ? { anthropic: { effort, cacheControl: { type: 'ephemeral' } } }
    : { [type]: { reasoningEffort: effort, strictJsonSchema: false } };
}
