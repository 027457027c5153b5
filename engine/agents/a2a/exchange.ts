import { setTimeout as sleep } from 'node:timers/promises';
import type * as sdk from '@a2a-js/sdk';
import { timeLimit } from '../../base/clock.js';
import { OrchError } from '../../base/errors.js';
import { applyUpdate, isSettled, messageOf } from './messages.js';
import { fromStream, fromTask, toRequest } from './translate.js';
import type { Agent, AgentCard, Message, SendOptions, Task, Update } from './types.js';

const CANCEL_WAIT_MS = 5000;
const LONGEST_POLL_MS = 2000;

/** The SDK's client and its request handler both fit this, with little help. */
export interface Line {
  send(request: sdk.SendMessageRequest, signal: AbortSignal): AsyncIterable<sdk.StreamResponse>;
  getTask(request: sdk.GetTaskRequest, signal?: AbortSignal): Promise<sdk.Task>;
  cancelTask(request: sdk.CancelTaskRequest, signal?: AbortSignal): Promise<sdk.Task>;
}

export function agentOver(line: Line, card: () => AgentCard): Agent {
  const open = new Map<AbortController, Promise<unknown>>();
  return {
    get agentCard() {
      return card();
    },
    getAgentCard: async () => card(),
    async sendMessage(input, { abortSignal, onUpdate } = {}) {
      const stopper = new AbortController();
      const signal = AbortSignal.any([stopper.signal, ...(abortSignal ? [abortSignal] : [])]);
      const exchanged = exchange(line, messageOf(input), signal, onUpdate);
      open.set(stopper, exchanged);
      return exchanged.finally(() => open.delete(stopper));
    },
    getTask: async ({ id, historyLength }, signal) =>
      fromTask(await line.getTask({ id, historyLength, tenant: '' }, signal)),
    cancelTask: async ({ id }) => fromTask(await cancel(line, id)),
    async stop() {
      for (const stopper of open.keys()) stopper.abort(new Error(`${card().name} was stopped.`));
      await Promise.allSettled(open.values());
    },
  };
}

const cancel = (line: Line, id: string) =>
  line.cancelTask({ id, tenant: '', metadata: undefined }, timeLimit(CANCEL_WAIT_MS).signal);

/** Sends a message and follows its task until it settles: by its stream and, if that ends too soon, by asking. */
async function exchange(line: Line, message: Message, signal: AbortSignal, onUpdate: SendOptions['onUpdate']) {
  let result = undefined as Task | Message | undefined;
  let cancelling: Promise<unknown> | undefined;
  const withdraw = () => {
    const id = result?.kind === 'task' ? result.id : message.taskId;
    // The task may have ended meanwhile, or the agent be gone. The caller has stopped caring either way.
    if (id) cancelling ??= cancel(line, id).catch(() => {});
  };
  const take = (update: Update) => {
    result = applyUpdate(result, update);
    if (signal.aborted) withdraw();
    else onUpdate?.(result, update);
  };

  signal.throwIfAborted();
  signal.addEventListener('abort', withdraw);
  try {
    for await (const event of untilCut(line.send(toRequest(message), signal))) {
      const update = fromStream(event);
      if (update) take(update);
      if (update?.kind === 'message' || (update?.kind === 'status-update' && update.final)) break;
    }
    for (let wait = 50; result?.kind === 'task' && !isSettled(result.status.state); wait *= 1.5) {
      await sleep(Math.min(wait, LONGEST_POLL_MS), undefined, { signal });
      const task = fromTask(await line.getTask({ id: result.id, tenant: '' }, signal));
      if (JSON.stringify(task) !== JSON.stringify(result)) take(task);
    }
    signal.throwIfAborted();
    if (!result) throw new Error('The agent closed the connection without a reply.');
    return result;
  } catch (error) {
    withdraw();
    throw signal.aborted ? signal.reason : explained(error);
  } finally {
    signal.removeEventListener('abort', withdraw);
    await cancelling;
  }
}

/** The SDK checks no shapes before it reads them, and its advice on a large event is for its own callers. */
function explained(cause: unknown): unknown {
  if (cause instanceof TypeError)
    return new OrchError(`The agent's reply could not be read: ${cause.message}`, { cause });
  const large = cause instanceof Error && cause.message.includes('maxEventSizeBytes');
  return large ? new OrchError('The first event of the reply is larger than the limit of 4 MB.', { cause }) : cause;
}

/** Once the task is known, a broken stream is no failure of the task. */
async function* untilCut<Event>(events: AsyncIterable<Event>): AsyncIterable<Event> {
  let begun = false;
  try {
    for await (const event of events) {
      begun = true;
      yield event;
    }
  } catch (error) {
    if (!begun) throw error;
  }
}
