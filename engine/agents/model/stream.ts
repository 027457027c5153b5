import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3FinishReason,
  LanguageModelV3ReasoningPart,
  LanguageModelV3ToolCall,
  LanguageModelV3Usage,
} from '@ai-sdk/provider';
import { MAX_MESSAGE_BYTES, refuseExcess } from '../../base/messages.js';

export type Reply = {
  text: string;
  /** Providers want it back with the next request. */
  reasoning: LanguageModelV3ReasoningPart[];
  calls: LanguageModelV3ToolCall[];
  usage: LanguageModelV3Usage;
  finish: LanguageModelV3FinishReason['unified'];
};

/** A stream that began and did not end well. `cause` is the error that came in it, if one did. */
export class BrokenStream extends Error {}

/** Reads one whole reply. `onPart` hears of every piece, with its text if it has any. */
export async function streamReply(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
  onPart: (text?: string) => void,
): Promise<Reply> {
  const { stream } = await model.doStream(options);
  const reasoning = new Map<string, LanguageModelV3ReasoningPart>();
  const calls: LanguageModelV3ToolCall[] = [];
  let text = '';
  let length = 0;
  let reply: Reply | undefined;
  try {
    for await (const part of stream) {
      onPart(part.type === 'text-delta' ? part.delta : undefined);
      length += 'delta' in part ? part.delta.length : 0;
      if (length > MAX_MESSAGE_BYTES) refuseExcess();
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') text += part.delta;
      else if (part.type === 'tool-call') calls.push(part);
      else if (part.type === 'reasoning-start' || part.type === 'reasoning-delta' || part.type === 'reasoning-end') {
        const before = reasoning.get(part.id);
        reasoning.set(part.id, {
          type: 'reasoning',
          text: (before?.text ?? '') + ('delta' in part ? part.delta : ''),
          providerOptions: part.providerMetadata ?? before?.providerOptions,
        });
      } else if (part.type === 'finish') {
        reply = {
          text,
          reasoning: [...reasoning.values()],
          calls,
          usage: part.usage,
          finish: part.finishReason.unified,
        };
      }
    }
  } catch (cause) {
    throw new BrokenStream(`its reply broke off: ${(cause as { message?: string })?.message ?? cause}`, { cause });
  }
  if (!reply) throw new BrokenStream('its reply broke off before the end.');
  return reply;
}
