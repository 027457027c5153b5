import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  type ClientContext,
  type ContentBlock,
  client,
  MessageTooLargeError,
  type NewSessionRequest,
  type PromptResponse,
  RequestError,
} from '@agentclientprotocol/sdk';
import { onLines } from '../../base/lines.js';
import { refuseExcess } from '../../base/messages.js';
import {
  type Adapter,
  addUsage,
  type Ending,
  type Launch,
  type McpServer,
  noUsage,
  type Reporter,
  type Usage,
  usageSince,
} from '../contract.js';
import { endingOfExit, endingOfMessage, failed } from '../endings.js';
import { wholePrompt } from '../program.js';
import { adapters } from '../registry.js';
import { connect, greet, LOGIN_REQUIRED } from './connection.js';
import { answer, needsNoPermission, refuseUnsafeConfig } from './permit.js';
import { type Quirks, quirksOf } from './quirks.js';
import { describeCall, isBlank, readUpdates } from './updates.js';

/** Not part of the protocol, but it is where OpenCode and Copilot give a prompt's tokens. */
interface TokensSpent {
  usage?: { inputTokens: number; outputTokens: number; cachedReadTokens?: number | null } | null;
}

const MAX_NUDGES = 5;
const NUDGE = 'That action was refused. Do not try it again: finish the task without it, or say why you cannot.';

/** Any agent that speaks the Agent Client Protocol on stdio. */
export const acp: Adapter = async (given, report) => {
  const name = given.adapter;
  const quirks = quirksOf(name);
  const unsafe = refuseUnsafeConfig(given, quirks);
  if (unsafe) return unsafe;

  const launch = { ...given, mcpServers: given.mcpServers?.map((server) => watched(server, given)) };
  const session = openSession(launch, report, quirks);
  const { child, agent } = connect(session.app, launch, quirks);
  onLines(child.stderr, session.readAside);
  try {
    return await session.converse(agent);
  } catch (error) {
    if (error instanceof RequestError) return endingOfRequest(launch, error);
    if (error instanceof MessageTooLargeError) refuseExcess();
    await child.stop();
    const exit = await child.exited;
    if (exit.code === 127) return failed('missing', `The agent's command was not found: ${child.lastErrors()}`);
    return endingOfExit(name, exit, child.lastErrors());
  } finally {
    session.close();
    await child.stop();
    await child.exited;
  }
};

function openSession(launch: Launch, report: Reporter, quirks: Quirks) {
  const updates = readUpdates(report, quirks);
  // Loading a session replays its history, which is no part of this run.
  let live = false;
  let refused = false;
  let usage = noUsage;

  /** Reads a thought or a line of stderr, where some agents alone say that they are rate limited. */
  function readAside(text: string) {
    const why = quirks.retryPattern?.exec(text)?.[1];
    if (!why) return;
    report.emit({ type: 'notice', text: `The model request failed: ${why}` });
    const ending = endingOfMessage(launch.adapter, why);
    if (ending.kind === 'quota') report.stop(ending);
  }

  const app = client({ name: 'orch' })
    .onNotification('session/update', ({ params: { update } }) => {
      report.alive();
      if (!live) return;
      updates.read(update);
      if (update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text') {
        readAside(update.content.text);
      } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
        spend({ ...usage, costUsd: usageSince(launch.resume, { ...noUsage, costUsd: update.cost.amount }).costUsd });
      }
    })
    .onRequest('session/request_permission', async ({ params }) => {
      const call = updates.asked(params.toolCall);
      // No policy can judge a call that does not say what it acts on.
      const blind = launch.askAlways && isBlank(call.locations) && isBlank(call.rawInput);
      const allowed = !blind && (needsNoPermission(call, launch) || (await report.permit(describeCall(call))));
      refused ||= !allowed;
      return answer(params, allowed && !launch.signal.aborted);
    });

  async function begin(agent: ClientContext): Promise<string | undefined> {
    const { loadSession } = await greet(agent, quirks);
    const mcpServers = (quirks.configured ? [] : (launch.mcpServers ?? [])).map((server) => ({
      ...server,
      env: Object.entries(server.env).map(([name, value]) => ({ name, value })),
    }));
    const place: NewSessionRequest = { cwd: launch.cwd, mcpServers };
    if (!launch.resume) return (await agent.request('session/new', place)).sessionId;
    if (!loadSession) return undefined;
    try {
      await agent.request('session/load', { ...place, sessionId: launch.resume.id });
      return launch.resume.id;
    } catch (error) {
      if (error instanceof RequestError && error.code !== LOGIN_REQUIRED) return undefined;
      throw error;
    }
  }

  function spend(total: Usage) {
    usage = total;
    report.emit({ type: 'usage', usage });
  }

  async function count(sessionId: string, { usage: tokens }: PromptResponse & TokensSpent) {
    // Totals that cannot be read are no reason to fail finished work.
    const totals = await quirks.readTotals?.(launch, sessionId).catch(() => undefined);
    if (totals) return spend(usageSince(launch.resume, totals));
    if (!tokens) return;
    const { inputTokens: input, outputTokens: output, cachedReadTokens } = tokens;
    const reported = { input, output, cached: cachedReadTokens ?? 0, costUsd: 0 };
    spend(quirks.usageAddsUp ? { ...reported, costUsd: usage.costUsd } : addUsage(usage, reported));
  }

  async function converse(agent: ClientContext): ReturnType<Adapter> {
    const sessionId = await begin(agent);
    if (!sessionId) return { kind: 'forgotten' };
    report.conversation(sessionId);
    live = true;
    let text = quirks.configured || launch.replaceSystem ? launch.prompt : wholePrompt(launch);
    const images = (launch.images ?? []).map(({ mimeType, base64 }) => ({
      type: 'image' as const,
      mimeType,
      data: base64,
    }));
    for (let nudges = 0; nudges <= MAX_NUDGES; nudges++) {
      refused = false;
      const prompt: ContentBlock[] = [{ type: 'text', text }, ...images.splice(0)];
      const response = await agent.request('session/prompt', { sessionId, prompt });
      const { lastMessage, spokenError } = updates.endTurn();
      await count(sessionId, response);
      if (spokenError) return endingOfMessage(launch.adapter, spokenError);
      if (response.stopReason !== 'end_turn') {
        const cause = response.stopReason === 'max_turn_requests' ? 'turns' : 'error';
        return failed(cause, `${adapters[launch.adapter].title} stopped early (${response.stopReason}).`);
      }
      if (!(refused && quirks.refusalEndsTurn && !lastMessage)) {
        return checkServers(launch, report, quirks) ?? { kind: 'finished', summary: lastMessage };
      }
      text = NUDGE;
    }
    return failed('denied', 'The agent kept asking for what it had been refused.');
  }

  function close() {
    live = false;
    updates.endTurn();
  }

  return { app, readAside, converse, close };
}

function endingOfRequest({ adapter }: Launch, { code, message, data }: RequestError): Ending {
  const details = (data as { details?: unknown } | undefined)?.details;
  const text = typeof details === 'string' ? `${message}: ${details}` : message;
  return endingOfMessage(adapter, text, code === LOGIN_REQUIRED ? 401 : code);
}

const signOfLife = (server: McpServer, launch: Launch) => join(launch.scratchDir, `${server.name}.running`);

/** ACP does not say whether a server started, so each keeps a file in being for as long as it runs. */
function watched(server: McpServer, launch: Launch): McpServer {
  const file = signOfLife(server, launch);
  rmSync(file, { force: true });
  const args = ['-c', ': > "$0"; "$@"; rm -f "$0"', file, server.command, ...server.args];
  return { ...server, command: '/bin/sh', args };
}

function checkServers(launch: Launch, report: Reporter, quirks: Quirks): Ending | undefined {
  const down = launch.mcpServers?.find((server) => !existsSync(signOfLife(server, launch)));
  if (!down) return undefined;
  const text = `${adapters[launch.adapter].title} worked without the MCP server "${down.name}", which was not running.`;
  if (quirks.startsServers) return failed('error', text);
  report.emit({ type: 'notice', text });
  return undefined;
}
