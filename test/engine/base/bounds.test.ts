import { expect, test, vi } from 'vitest';
import { boundedResponse, MAX_MESSAGE_BYTES } from '../../../engine/base/messages.js';
import { tryPattern } from '../../../engine/base/patterns.js';

test('a pattern that backtracks without end is stopped, and the next one works', () => {
  expect(() => tryPattern(() => /^(a+)+$/.test(`${'a'.repeat(60)}!`))).toThrow('limit of 2 s');
  expect(tryPattern(() => /^a+$/.test('aaa'))).toBe(true);
});

test.each(['application/json', 'text/event-stream'])('an endless message in %s is cut at the limit', async (type) => {
  const chunk = Buffer.alloc(2 ** 20, 'data: a\n');
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(chunk) });
  const onExcess = vi.fn();
  const response = boundedResponse(new Response(endless, { headers: { 'content-type': type } }), onExcess);
  expect((await response.arrayBuffer()).byteLength).toBe(MAX_MESSAGE_BYTES);
  expect(onExcess).toHaveBeenCalledOnce();
});
