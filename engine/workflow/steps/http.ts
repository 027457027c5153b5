import { OrchError } from '../../base/errors.js';
import { addUrlSecrets } from '../../base/find-secrets.js';
import { checkHeaders } from '../../base/headers.js';
import { mask, maskEnv } from '../../base/mask.js';
import { clip, printable } from '../../base/text.js';
import type { Scope } from '../expressions/scope.js';
import type { StepOf } from '../format/steps.js';
import { bindBody, bindUrl } from '../quoting/web.js';
import { type PortableContext, type StepType, tooMuchOutput } from './step-type.js';

type Http = StepOf<'Http'>;

const MAX_REDIRECTS = 10;

function partsOf(step: Http, scope: Scope) {
  const method = step.method.trim().toUpperCase();
  const headers = scope.map(step.headers);
  const hasBody = step.body !== undefined && method !== 'GET' && method !== 'HEAD';
  const typeHeader = Object.keys(headers).find((name) => name.toLowerCase() === 'content-type') ?? 'Content-Type';
  if (hasBody) headers[typeHeader] ??= step.contentType;
  return {
    method,
    headers,
    body: hasBody ? scope.segments(step.body ?? '') : undefined,
    contentType: headers[typeHeader] ?? '',
  };
}

export const type: StepType<Http, PortableContext> = {
  slot: 'request',

  preview(step, { scope }) {
    const { method, headers, body } = partsOf(step, scope);
    const lines = Object.entries(maskEnv(headers)).map(([name, value]) => `${name}: ${value}`);
    return {
      request: `${method} ${scope.text(step.url)}`,
      headers: lines.join('\n') || undefined,
      body: body && scope.text(step.body ?? ''),
    };
  },

  async run(step, { scope, signal, log, maxOutputBytes }) {
    const { method, headers, body, contentType } = partsOf(step, scope);
    const address = bindUrl(scope.segments(step.url)).trim();
    addUrlSecrets(address);
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol))
      throw new OrchError(`"${clip(mask(address), 200)}" is not an http or https URL.`);
    checkHeaders(headers);

    // The path is left out of logs and errors, as a webhook's is its secret.
    const label = `${method} ${url.origin}`;
    const response = await send(url, { method, headers, body: body && bindBody(body, contentType), signal }).catch(
      (error) => {
        throw new OrchError(`${label} failed: ${(error.cause?.errors?.[0] ?? error.cause ?? error).message}.`);
      },
    );
    log('note', `${label} answered ${response.status}.`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > maxOutputBytes) return tooMuchOutput(maxOutputBytes);
      chunks.push(chunk);
    }
    const output = new TextDecoder().decode(Buffer.concat(chunks));
    if (response.ok) return { status: 'succeeded', output };
    const said = printable(clip(mask(clip(output, 20_000)), 500)).trim();
    return { status: 'failed', output, error: `${label} answered ${response.status}${said ? `: ${said}` : '.'}` };
  },
};

/** Follows redirects itself, because `fetch` would hand headers such as X-API-Key on to another origin. */
async function send(url: URL, init: RequestInit, redirects = 0): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: 'manual' });
  const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get('location');
  if (!location) return response;
  await response.body?.cancel();
  if (redirects === MAX_REDIRECTS) throw new Error(`it redirected more than ${MAX_REDIRECTS} times`);
  const next = new URL(location, url);
  if (!/^https?:$/.test(next.protocol)) throw new Error('it redirected to something other than http or https');
  const harmless = Object.entries(init.headers ?? {}).filter(([name]) =>
    /^(?:accept|content-type|user-agent)$/i.test(name),
  );
  const headers = next.origin === url.origin ? init.headers : Object.fromEntries(harmless);
  const asGet = response.status === 303 ? init.method !== 'HEAD' : response.status < 303 && init.method === 'POST';
  return send(next, { ...init, headers, ...(asGet && { method: 'GET', body: undefined }) }, redirects + 1);
}
