import { mkdirSync, rmSync } from 'node:fs';
import { addSecret, addSecrets, mask } from '../base/mask.js';
import { endMarked } from '../base/process.js';
import type { Adapter, AgentEvent, AgentRequest, Ending, Launch, Outcome } from './contract.js';
import { endingOfError } from './endings.js';
import { featuresUsed } from './features.js';
import { repositoryInstructions } from './instructions.js';
import { isProviderType, type ProviderType } from './model/providers.js';
import { type AdapterName, checkOptions, supports } from './registry.js';
import { supervise } from './supervise.js';

// Agents start their shell tools in process groups of their own; this variable finds what they leave behind.
const MARK = 'ORCH_AGENT_SCRATCH';

/**
 * Runs an agent to its end. It resolves once every process of the run is gone, and whatever goes
 * wrong with the agent is an outcome, not an exception.
 */
export async function runAgent(
  name: AdapterName,
  request: AgentRequest,
  onEvent: (event: AgentEvent) => void,
): Promise<Outcome> {
  for (const { env } of [request, ...(request.mcpServers ?? [])]) addSecrets(env ?? {});
  addSecret(request.githubToken ?? '');
  const resume = request.resume?.adapter === name && supports(name, 'resume') ? request.resume : undefined;
  const run = supervise(name, { ...request, resume }, onEvent);

  async function converse(): Promise<Ending> {
    const adapter = await loadAdapter(name, request);
    mkdirSync(request.scratchDir, { recursive: true, mode: 0o700 });
    const fresh: Launch = {
      ...request,
      adapter: name,
      prompt: (request.resume && request.freshPrompt) || request.prompt,
      system: [request.system, repositoryInstructions(name, request)].filter(Boolean).join('\n\n'),
      env: { ...request.env, PWD: request.cwd, [MARK]: request.scratchDir },
      resume: undefined,
      signal: run.signal,
    };
    if (run.signal.aborted) return { kind: 'cancelled' };
    if (resume) {
      const ending = await adapter({ ...fresh, resume, prompt: request.prompt }, run.report);
      if (ending.kind !== 'forgotten') return ending;
      if (run.signal.aborted) return { kind: 'cancelled' };
      run.forgetConversation();
    }
    const ending = await adapter(fresh, run.report);
    if (ending.kind === 'forgotten') throw new Error('The agent lost the conversation that it had just begun.');
    return ending;
  }

  const ending = checkOptions(name, request) ?? (await converse().catch((error) => endingOfError(name, error)));
  const outcome = run.finish(ending);
  await endMarked(MARK, request.scratchDir);
  rmSync(request.scratchDir, { recursive: true, force: true });
  if (outcome.kind === 'finished')
    return request.wholeAnswer ? outcome : { ...outcome, summary: mask(outcome.summary) };
  return outcome.kind === 'cancelled' ? outcome : { ...outcome, reason: mask(outcome.reason) };
}

const acp = async () => (await import('./acp/client.js')).acp;

const LOADERS: Record<Exclude<AdapterName, ProviderType>, () => Promise<Adapter>> = {
  acp,
  opencode: acp,
  copilot: acp,
  gemini: acp,
  cursor: acp,
  shell: async () => (await import('./shell.js')).shell,
  plugin: async () => (await import('./plugin.js')).plugin,
  a2a: async () => (await import('./a2a/adapter.js')).a2a,
  claude: async () => (await import('./claude.js')).claude,
  codex: async () => (await import('./codex.js')).codex,
};

async function loadAdapter(name: AdapterName, request: AgentRequest): Promise<Adapter> {
  if (isProviderType(name)) return (await import('./model/adapter.js')).modelAdapter(name);
  if (name === 'copilot' && featuresUsed(request).length > 0)
    return (await import('./copilot-server.js')).copilotServer;
  return LOADERS[name]();
}
