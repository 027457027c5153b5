import { APICallError } from '@ai-sdk/provider';
import { describeError, errorCode } from '../../base/errors.js';
import { mask } from '../../base/mask.js';
import { TooLarge } from '../../base/messages.js';
import { clip, oneLine } from '../../base/text.js';
import { now } from '../../base/time.js';
import type { Ending } from '../contract.js';
import { failed } from '../endings.js';
import { unreachable } from './health.js';
import { type Endpoint, providers } from './providers.js';
import { BrokenStream } from './stream.js';

/** A longer `Retry-After` is a spent quota: the run ends, and says when to come back. */
const LONGEST_WAIT_MS = 60_000;
const YEAR_MS = 365 * 86_400_000;

const OVERFLOW = /context[ _](?:length|window|size)|(?:prompt|input) is too long|too many tokens|maximum model length/i;
const NO_CREDIT = /insufficient_quota|exceeded your current quota|credit balance|usage[ _]limit/i;
const NO_TOOLS = /does not support tools|enable-auto-tool-choice/i;

export type Stop = Extract<Ending, { reason: string }>;

/** Ends a model agent's run. */
export class Stopped extends Error {
  constructor(readonly ending: Stop) {
    super(ending.reason);
  }
}

/** What may cure a failed request, and how the run ends if it does not. */
export type Fault = { cure?: 'retry' | 'shorten' | 'no tools'; waitMs?: number; ending: Stop };

/** The SDK wraps what a body throws. */
const excessIn = (error: unknown): TooLarge | undefined =>
  error instanceof TooLarge ? error : error instanceof Error ? excessIn(error.cause) : undefined;

export function faultOf(error: unknown, endpoint: Endpoint, model: string): Fault {
  const { title, keyVariables, urlVariables } = providers[endpoint.type];
  const excess = excessIn(error);
  if (excess) return { ending: failed('error', `${title} failed. ${excess.message}`) };
  const http = APICallError.isInstance(error) ? error : undefined;
  const status = http?.statusCode ?? 0;
  const body = http?.responseBody ?? '';
  const message = clip(oneLine(mask(http && !http.data && body ? body : describeError(error))), 500);
  const said = `${message} ${body}`;
  const waitMs = retryAfter(http?.responseHeaders);
  const broke = status === 402 || NO_CREDIT.test(said);
  const soon = (waitMs ?? 0) <= LONGEST_WAIT_MS;

  if (broke || status === 429) {
    const resetsAt = waitMs === undefined ? undefined : now(waitMs);
    const ending: Stop = { kind: 'quota', reason: `${title} is out of quota: ${message}`, resetsAt };
    return { cure: !broke && soon ? 'retry' : undefined, waitMs, ending };
  }
  if (status === 401 || status === 403) {
    const [key] = keyVariables;
    const fix = key && (endpoint.apiKey ? `Check ${key}.` : `Set ${key}, and ${urlVariables[0]} to this server.`);
    return { ending: failed('auth', `${title} refused ${endpoint.apiKey ? 'the key' : 'access'}: ${message}`, fix) };
  }
  if (status === 413 || OVERFLOW.test(said)) {
    const reason = `The conversation does not fit the context window of ${model}: ${message}`;
    return { cure: 'shorten', ending: failed('error', reason, 'Shorten the prompt, or choose a larger model.') };
  }
  if (status === 404) {
    const fix = endpoint.type === 'ollama' ? `Run \`ollama pull ${model}\`.` : 'Check the model and the address.';
    return { ending: failed('missing', `${title} has no model ${model} at ${endpoint.baseUrl}: ${message}`, fix) };
  }
  if (NO_TOOLS.test(said)) {
    return {
      cure: 'no tools',
      ending: failed('unsupported', `${model} cannot call tools: ${message}`, 'Choose one that can.'),
    };
  }
  if (http && ['ECONNREFUSED', 'ENOTFOUND'].includes(errorCode(http.cause) ?? '')) {
    return { cure: 'retry', ending: unreachable(endpoint, describeError(http.cause) || message) };
  }
  const passing = soon && (error instanceof BrokenStream || http?.isRetryable);
  const ending = failed('error', `${title} failed${status >= 300 ? ` with ${status}` : ''}: ${message}`);
  return { cure: passing ? 'retry' : undefined, waitMs, ending };
}

/** `Retry-After` is seconds or a date. */
function retryAfter(headers: Record<string, string> = {}): number | undefined {
  const { 'retry-after': after, 'retry-after-ms': exact } = headers;
  const waits = [Number(exact), Number(after) * 1000, Date.parse(after ?? '') - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.min(Math.max(0, wait), YEAR_MS);
}
