import { mask } from '../base/mask.js';
import { clip, listSome } from '../base/text.js';
import { startClocks } from './clocks.js';
import {
  type AgentEvent,
  type AgentRequest,
  addUsage,
  type Conversation,
  type Ending,
  noUsage,
  type Outcome,
  type Reporter,
} from './contract.js';
import { failed, outOfTurns } from './endings.js';
import { isAllowed, ruleFor } from './permissions.js';
import { type AdapterName, supports } from './registry.js';

const MAX_OUTPUT = 64_000;
const MAX_DETAIL = 4000;

/** The part of a run that is the same for every adapter: limits, permissions, usage and the conversation. */
export function supervise(adapter: AdapterName, request: AgentRequest, onEvent: (event: AgentEvent) => void) {
  const stopper = new AbortController();
  const refusals: string[] = [];
  const maxTurns = supports(adapter, 'turns') ? 0 : (request.limits?.maxTurns ?? 0);
  let stopped: Ending | undefined;
  let earlier = request.resume;
  let conversationId: string | undefined;
  let usage = noUsage;
  let asking = 0;
  let turns = 0;
  let replying = false;

  function stop(ending: Ending) {
    stopped ??= ending;
    stopper.abort();
  }
  const cancel = () => stop({ kind: 'cancelled' });
  request.signal?.addEventListener('abort', cancel);
  if (request.signal?.aborted) cancel();
  const clocks = startClocks(request.limits ?? {}, () => asking > 0 || Boolean(request.waiting?.()), stop);

  // A conversation that the model never answered may not hold the prompt, so it is not worth resuming.
  function conversation(): Conversation | undefined {
    const id = (turns > 0 && conversationId) || earlier?.id;
    return id ? { adapter, id, spent: addUsage(earlier?.spent ?? noUsage, usage) } : undefined;
  }

  function beginReply() {
    replying = true;
    turns += 1;
    const begun = turns === 1 && conversation();
    if (begun) onEvent({ type: 'conversation', conversation: begun });
    if (maxTurns && turns > maxTurns) stop(outOfTurns(maxTurns));
  }

  async function withClocksStopped<Answer>(answer: Answer): Promise<Awaited<Answer>> {
    asking += 1;
    try {
      return await answer;
    } finally {
      asking -= 1;
      clocks.alive();
    }
  }

  const report: Reporter = {
    emit(reported) {
      const event = bounded(reported);
      if (event.type !== 'notice') clocks.alive();
      if (event.type === 'usage') usage = event.usage;
      if (event.type === 'tool_result') replying = false;
      if ((event.type === 'output' || event.type === 'tool_call') && !replying) beginReply();
      onEvent(event);
    },
    conversation(id) {
      if (typeof id === 'string') conversationId = id;
    },
    alive: clocks.alive,
    async permit(permission) {
      if (request.bypassPermissions || isAllowed(permission, request)) return true;
      if (!request.ask) {
        refusals.push(ruleFor(permission));
        return false;
      }
      return withClocksStopped(request.ask(permission, stopper.signal));
    },
    question: (text) => withClocksStopped(request.question?.(text, stopper.signal)),
    refused: (what) => void refusals.push(what),
    stop,
  };

  return {
    report,
    signal: stopper.signal,
    forgetConversation() {
      earlier = undefined;
      report.emit({ type: 'notice', text: 'The agent no longer knows the earlier conversation; starting a new one.' });
    },
    finish(ending: Ending): Outcome {
      clocks.stop();
      request.signal?.removeEventListener('abort', cancel);
      const blocked = ending.kind === 'finished' && refusals.length > 0 && !request.expectsRefusals;
      stop(blocked ? failed('denied', `Nobody could be asked to allow ${listSome(refusals)}.`) : ending);
      return { ...(stopped ?? ending), usage, conversation: conversation() };
    },
  };
}

/** A program may report anything, and a sum that holds NaN would never reach a budget's cap. */
const amount = (value: number): number => (Number.isFinite(value) && value > 0 ? value : 0);

function bounded(event: AgentEvent): AgentEvent {
  if (event.type === 'usage') {
    const { input, output, cached, costUsd } = event.usage;
    const amounts = { input: amount(input), output: amount(output), cached: amount(cached), costUsd: amount(costUsd) };
    return { ...event, usage: { ...event.usage, ...amounts } };
  }
  if (event.type === 'tool_call')
    return { ...event, name: String(event.name), detail: clip(mask(event.detail), MAX_DETAIL) };
  if (!('text' in event)) return event;
  return { ...event, text: clip(mask(event.text), event.type === 'output' ? MAX_OUTPUT : MAX_DETAIL) };
}
