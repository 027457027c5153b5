// What holds back every call of an agent, whichever kind of run makes it: its provider's quota, and the budgets.
import { mask } from '../base/mask.js';
import { waitFor, watchChanges } from '../project/feed.js';
import type { Project } from '../project/project.js';
import { askToRaise, closeLapsedQuestions, findOverrun, noteUnpriced, type Overrun } from '../runs/budget.js';
import { noteHoldup } from '../runs/holdups.js';
import type { Spender } from '../runs/ledger.js';
import { describePause, pauseOf, pauseProvider } from '../runs/quota.js';
import { type AgentEvent, noUsage, type Outcome } from './contract.js';
import { endpointOf, isProviderType } from './model/providers.js';

/** What an agent runs on. */
export interface Runner {
  adapter: string;
  model?: string;
  command?: string;
  env?: Record<string, string>;
}

/** Whose quota a runner draws on: a vendor, or the server or command that stands for one. */
export function providerOf({ adapter, model, command, env }: Runner): string {
  if (isProviderType(adapter)) {
    const endpoint = endpointOf(adapter, { env });
    return 'kind' in endpoint || endpoint.hosted ? adapter : `${adapter}@${new URL(endpoint.baseUrl).host}`;
  }
  if (adapter === 'opencode' && model?.includes('/')) return `opencode/${model.split('/')[0]}`;
  const own = adapter === 'a2a' ? model : command;
  return own ? mask(`${adapter} ${own}`) : adapter;
}

export const spenderOf = ({ adapter, model }: Runner, agent = adapter): Spender => ({
  agent,
  model: model ?? `${adapter}'s default`,
});

export interface Limited {
  runId?: string;
  runner: Runner;
  signal?: AbortSignal;
}

type Listener = (event: AgentEvent) => void;

/** Runs the agent, with this signal and this listener. */
type Call = (signal: AbortSignal, onEvent: Listener) => Promise<Outcome>;

/**
 * A paused provider is not called, and one that runs out is paused; `resetsAt` is then always set. A used-up budget
 * gives `cancelled` with `cap`, and asks in the inbox. `record` has to charge the run for each `usage` event.
 */
export async function limited(project: Project, limits: Limited, record: Listener, call: Call): Promise<Outcome> {
  const provider = providerOf(limits.runner);
  const pause = pauseOf(project, provider);
  if (pause) return { kind: 'quota', reason: pause.reason, resetsAt: pause.until, usage: noUsage };
  const outcome = await withinBudget(project, limits, record, call);
  if (outcome.usage.output > 0 && !outcome.usage.costUsd) noteUnpriced(project, limits, provider);
  if (outcome.kind !== 'quota') return outcome;
  return { ...outcome, resetsAt: pauseProvider(project, provider, outcome.reason, outcome.resetsAt).until };
}

/**
 * An agent is stopped at a tool call, as its next model call would follow one. A model call in flight is paid for
 * anyway, so it may end: it is then counted, and if it is the answer, the work is finished.
 */
async function withinBudget(project: Project, { runId, signal: given }: Limited, record: Listener, call: Call) {
  const capped = (overrun: Overrun) => ({ ...overrun, itemId: askToRaise(project, overrun)?.id });
  closeLapsedQuestions(project);
  let overrun = findOverrun(project, { runId });
  if (overrun) return { kind: 'cancelled' as const, cap: capped(overrun), usage: noUsage };

  const stopper = new AbortController();
  const tools = new Set<string>();
  let unwatch: (() => void) | undefined;
  const look = () => {
    try {
      if (tools.size > 0) overrun ??= findOverrun(project, { runId });
    } catch {
      // A config.yml that is broken for a moment must not end the agents at work.
    }
    if (overrun) stopper.abort();
  };
  let lookedAt = '';
  const lookIfSpent = () => {
    if (tools.size === 0 || lookedAt === project.db.version) return;
    lookedAt = project.db.version;
    look();
  };
  const observe = (event: AgentEvent) => {
    record(event);
    if (event.type === 'tool_call') {
      tools.add(event.id);
      unwatch ??= watchChanges(project, look);
    }
    if (event.type === 'tool_call' || event.type === 'tool_result' || event.type === 'usage') lookIfSpent();
    if (event.type === 'tool_result') tools.delete(event.id);
  };
  const signal = given ? AbortSignal.any([given, stopper.signal]) : stopper.signal;
  const outcome = await call(signal, observe).finally(() => unwatch?.());
  return overrun && outcome.kind === 'cancelled' && !given?.aborted ? { ...outcome, cap: capped(overrun) } : outcome;
}

/** Makes a limited call again after each pause of its provider, for callers that have no way to be set aside. */
export async function waitingOutQuota(
  project: Project,
  { runId, runner, signal }: Limited,
  tell: (message: string) => void,
  call: () => Promise<Outcome>,
): Promise<Outcome> {
  const provider = providerOf(runner);
  for (;;) {
    const outcome = await call();
    if (outcome.kind !== 'quota') return outcome;
    const until = outcome.resetsAt ?? '';
    tell(`${describePause({ provider, until })}. Waiting.`);
    if (runId) noteHoldup(project, runId, { at: until });
    await waitFor(project, () => !pauseOf(project, provider), { signal });
  }
}
