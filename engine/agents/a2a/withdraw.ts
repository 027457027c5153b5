import { timeLimit } from '../../base/clock.js';
import { describeError } from '../../base/errors.js';
import type { Conversation } from '../contract.js';
import { connectAgent, tokenHeaders } from './client.js';
import type { Thread } from './types.js';

const PATIENCE_MS = 5000;

/**
 * Cancels the remote task of work that was given up while it waited for an answer. The adapter leaves such a task open,
 * as it cannot tell a cancel from a run that is only parked. Gives a warning if the task may still wait.
 */
export async function withdraw(
  { id: thread }: Conversation,
  env?: Record<string, string>,
): Promise<string | undefined> {
  const { url, taskId: id }: Thread = JSON.parse(thread);
  if (!url || !id) return undefined;
  const signal = timeLimit(PATIENCE_MS).signal;
  try {
    const agent = await connectAgent({ url, headers: tokenHeaders({ ...process.env, ...env }), signal });
    if ((await agent.getTask({ id }, signal)).status.state === 'input-required') await agent.cancelTask({ id });
    return undefined;
  } catch (error) {
    return `The remote task ${id} may still be waiting for an answer. ${describeError(error)}`;
  }
}
