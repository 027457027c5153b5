import { OrchError } from './errors.js';

/** The largest single message that orch takes from an agent or a server. */
export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
const BLANK_LINE = /\n\r?\n|\r\r/;

export class TooLarge extends OrchError {}

export function refuseExcess(): never {
  throw new TooLarge(`The reply is larger than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MB.`);
}

/** The same response, cut off at a message past the limit. In an event stream a blank line ends a message. */
export function boundedResponse(response: Response, onExcess: () => void = refuseExcess): Response {
  if (!response.body) return response;
  const isEvents = response.headers.get('content-type')?.includes('text/event-stream');
  let size = 0;
  let tail = '';
  const endsEvent = ({ buffer, byteOffset, length }: Uint8Array) => {
    const text = tail + Buffer.from(buffer, byteOffset, length).toString('latin1');
    tail = text.slice(-2);
    return BLANK_LINE.test(text);
  };
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size = isEvents && endsEvent(chunk) ? 0 : size + chunk.length;
      if (size <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
      onExcess();
      controller.terminate();
    },
  });
  return new Response(response.body.pipeThrough(meter), response);
}
