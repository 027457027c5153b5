import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import * as z from 'zod';
import { check, type Located, parseLocated, readLocated } from '../base/documents.js';
import { didYouMean, OrchError } from '../base/errors.js';
import { readText, writeAtomic } from '../base/files.js';

export const APPROVAL_POLICIES = ['suggest', 'auto', 'manual'] as const;
export const WORKSPACE_MODES = ['worktree', 'shared', 'isolated'] as const;
export const ARCHITECTURES = ['cpu', 'gpu', 'tpu'] as const;
export const BACKENDS = ['inprocess', 'subprocess', 'kubernetes'] as const;
export type BackendName = (typeof BACKENDS)[number];
export type ApprovalPolicy = (typeof APPROVAL_POLICIES)[number];
export type WorkspaceMode = (typeof WORKSPACE_MODES)[number];

const lowered = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const asText = (value: unknown) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value);
const asNumber = (value: unknown) => (typeof value === 'string' && value.trim() ? Number(value) : value);
// A key with nothing after it is null in YAML, and means "not set".
const withoutNulls = (value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).filter(([, entry]) => entry !== null))
    : (value ?? {});

const text = z.preprocess(asText, z.string());
const choice = <const T extends readonly string[]>(values: T) => z.preprocess(lowered, z.enum(values));
const between = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  z.preprocess(
    asNumber,
    z.int('expected a whole number').min(least, `must be at least ${least}`).max(most, `must be at most ${most}`),
  );
// Every command builds this table, so the common ranges are built once.
const RANGES_FROM = [between(0), between(1)];
const whole = (fallback: number, help: string, least = 1, most?: number) =>
  ((most === undefined && RANGES_FROM[least]) || between(least, most)).default(fallback).describe(help);
const dollars = (help: string) =>
  z.preprocess(asNumber, z.number('expected a number of dollars').min(0)).default(0).describe(help);
const toggle = (fallback: boolean, help: string) =>
  z
    .preprocess((value) => switchValue(String(value)) ?? value, z.boolean('expected true or false'))
    .default(fallback)
    .describe(help);
const splitAt = (separator: RegExp) => (value: unknown) =>
  typeof value === 'string' ? value.trim().split(separator).filter(Boolean) : value;
const folders = (help: string) =>
  z
    .preprocess(splitAt(new RegExp(`\\s*[,${delimiter}]\\s*`)), z.array(text))
    .default([])
    .describe(help);

/** What a switch such as `1`, `yes` or `off` says; undefined for any other text. */
export function switchValue(typed: string): boolean | undefined {
  if (/^(1|true|yes|on)$/i.test(typed.trim())) return true;
  return /^(0|false|no|off)$/i.test(typed.trim()) ? false : undefined;
}

/** A group of settings. A key that is not in it is an error, as a misspelt one would otherwise do nothing. */
function group<Shape extends z.ZodRawShape>(shape: Shape) {
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `"${key}" is not a setting.${didYouMean(key, Object.keys(shape))}`).join(' ')
      : undefined;
  return z.preprocess(withoutNulls, z.strictObject(shape, { error })).prefault({});
}

/** The settings table: each key's type, default and help. `environmentName` gives its variable. */
export const settingsSchema = group({
  project: group({
    name: text.optional().describe("The project's name; its folder's name when unset"),
    description: text.optional().describe('What the project is; agents are told'),
  }),
  defaults: group({
    agent: group({
      adapter: z.preprocess(lowered, z.string()).optional().describe('The adapter to use; detected when unset'),
      approval_policy: choice(APPROVAL_POLICIES).default('suggest').describe('When work lands by itself'),
      max_turns: whole(50, 'Most model turns in one attempt'),
      timeout_ms: whole(3_600_000, 'Time limit of one attempt; 0 is none', 0),
      stall_timeout_ms: whole(600_000, 'How long an agent may be silent; 0 is no limit', 0),
      workspace_mode: choice(WORKSPACE_MODES).default('worktree').describe('Where agents work'),
    }),
    task: group({
      max_attempts: whole(3, 'Attempts before a task fails'),
      priority: whole(3, 'Priority of a new task; 1 is the highest', 1, 4),
      review_by: text.default('none').describe('The agent that reviews work first; auto picks one of another vendor'),
    }),
  }),
  checks: z
    .preprocess(withoutNulls, z.record(z.string(), z.preprocess(asText, z.string().trim().min(1))))
    .default({})
    .describe(
      'What must pass before work lands, by name: a shell command, or the path of a workflow or MCP collection',
    ),
  landing: group({
    check_timeout_ms: whole(900_000, 'Time limit of one check'),
    hooks: toggle(true, "Run the repository's pre-commit, prepare-commit-msg and commit-msg hooks on what lands"),
    sign_timeout_ms: whole(30_000, 'How long a signing key may take to answer'),
    mode: choice(['merge', 'pull_request']).default('merge').describe('Move the base, or open a pull request with gh'),
    remote: text.default('origin').describe("Where a pull request's branch is pushed"),
  }),
  radar: group({
    interval_ms: whole(3000, "How often agents' live work is compared for conflicts; 0 is never", 0),
    interrupt: toggle(true, 'Stop and resume an agent to tell it of a conflict, once for each other task'),
  }),
  workspace: group({
    copy: z
      .preprocess((value) => (typeof value === 'string' ? value.split(/\s*,\s*/) : value), z.array(text))
      .default(['.env'])
      .describe('Ignored files to copy into a new workspace, besides those in .worktreeinclude'),
    setup: text.optional().describe('Command that prepares a new workspace; from the lockfile when unset, none if ""'),
    setup_timeout_ms: whole(900_000, 'Time limit of the setup command'),
    spares: whole(
      4,
      'Most folders of finished tasks that are kept, cleaned, for new ones; 0 also stops prewarming',
      0,
      64,
    ),
    port_base: whole(20_000, 'The first port handed to workspaces', 1024, 65_000),
    port_count: whole(10, 'Ports for each workspace', 1, 1000),
  }),
  workflows: group({
    max_processes: whole(32, 'Most Command and Script steps at once'),
    max_requests: whole(64, 'Most Http steps at once'),
  }),
  workers: group({
    backend: choice(BACKENDS).default('inprocess').describe("Where steps and tasks' agents run"),
  }),
  kubernetes: group({
    namespace: text.default('agentic-orchestration').describe('Where Jobs are made'),
    image: text.optional().describe('The worker image'),
    claim: text.optional().describe('The ReadWriteMany volume claim that workers share with the coordinator'),
    store: text.default('/run/store').describe('Where that volume is mounted, here and in every pod'),
    env_secret: text.optional().describe("The Secret whose keys become each worker's variables"),
    cpu: text.default('250m').describe('The CPU that a pod requests, unless its step says'),
    memory: text.default('512Mi').describe('The memory that a pod requests, unless its step says'),
    gpu_resource: text.default('nvidia.com/gpu').describe("The resource that a step's gpus count"),
    max_jobs: whole(50, 'Most Jobs in flight'),
    start_timeout_seconds: whole(600, 'How long a Job may wait for a node, an image or quota'),
    job_timeout_seconds: whole(3600, 'When the cluster itself ends a Job; 0 is never', 0),
    job_ttl_seconds: whole(3600, 'How long the cluster keeps a finished Job', 0),
  }),
  planner: group({
    model: text.optional().describe('The planning model, as provider/model or a coding agent; yours when unset'),
    judge_model: text.optional().describe('The model that scores answers; the planning model when unset'),
    max_skill_chars: whole(24_000, 'Most characters of skills attached to one step'),
    max_steps: whole(8, 'Most steps in a plan; the rest are cut', 1, 32),
    step_context_chars: whole(4000, "Most characters of an earlier step's output that a planned step gets"),
    shortlist: whole(12, 'Most agents, MCP servers and skills, each, that the planner is shown'),
    max_cost_usd: z
      .preprocess(asNumber, z.number().positive())
      .optional()
      .describe('A plan stops once it has spent this'),
    disable_suppression: toggle(false, 'Offer generalists even when a specialist fits the goal'),
    match_min: whole(4, "How many of the goal's words a specialist must match to push generalists out", 1, 48),
    session: text.default('default').describe('The session of a plan that names none'),
    kb: toggle(true, 'Keep answers in the knowledge base, and show the planner those that fit'),
    kb_scope: choice(['session', 'all']).default('session').describe("Which sessions' answers the planner may see"),
    learning: toggle(true, 'Keep how each agent did, and tell the planner'),
    learning_eval: toggle(false, 'Have the judge score each step, at one model call a step'),
    answer_cache: toggle(false, "Answer a repeat of a session's last goal with the stored answer"),
    cache_ttl_ms: whole(86_400_000, 'How long a stored answer may be repeated'),
    final_qa: toggle(false, 'Have a model look for unsupported claims in the answer'),
    attachment_chars: whole(4000, 'Most characters that models get of one attachment'),
    attachments_total_chars: whole(28_000, 'Most characters that models get of all attachments'),
    attachments_anywhere: toggle(false, 'Let a manifest list files outside its own folder'),
    crew_dirs: folders('More folders of crew files'),
  }),
  catalog: group({
    agent_dirs: folders('More folders of agents'),
    mcp_dirs: folders('More folders of MCP servers'),
    skill_dirs: folders('More folders of skills'),
    plugin_dirs: folders('Folders of provider plug-ins'),
    harness_dirs: folders('Folders of harness packs'),
    local_only: toggle(false, 'Hide every agent and MCP endpoint that is not on this machine'),
    find_ollama: toggle(true, "Look for Ollama on its default port when OLLAMA_HOST isn't set"),
    disable_hardware_filter: toggle(false, 'Offer agents whatever hardware they ask for'),
    architectures: z
      .preprocess(splitAt(/[\s,]+/), z.array(choice(ARCHITECTURES)))
      .default([])
      .describe('Which of cpu, gpu and tpu this machine has; detected when empty'),
    assume_gpu: toggle(false, 'Count a GPU as present'),
    assume_tpu: toggle(false, 'Count a TPU as present'),
    assume_vram_gb: z
      .preprocess(asNumber, z.number().min(0))
      .optional()
      .describe('GiB for models; detected when unset'),
  }),
  budget: group({
    day_usd: dollars('Most dollars that all runs spend in a calendar day; 0 is no cap'),
    day_tokens: whole(0, 'The same in tokens', 0),
    goal_usd: dollars("Most dollars for one goal's tasks; 0 is no cap"),
    goal_tokens: whole(0, 'The same in tokens', 0),
    task_usd: dollars('Most dollars for one task, over all its attempts; 0 is no cap'),
    task_tokens: whole(0, 'The same in tokens', 0),
    run_usd: dollars('Most dollars for one workflow, plan, question or attempt; 0 is no cap'),
    run_tokens: whole(0, 'The same in tokens', 0),
  }),
  notify: group({
    terminal: toggle(true, 'Have the terminal notify you when something needs you or a task fails'),
    command: text.optional().describe('A shell command to run at the same moments; it gets $ORCH_NOTIFY_TITLE'),
  }),
  scheduling: group({
    poll_interval_ms: whole(10_000, 'How often the scheduler looks when nothing has woken it', 10),
    max_concurrent_agents: whole(6, 'Most agents at work at once'),
    max_waiting_reviews: whole(20, 'No new task starts by itself while so many reviews wait; 0 is no limit', 0),
    retry_base_delay_ms: whole(10_000, 'Wait before the second attempt; it doubles each time', 0),
    retry_max_delay_ms: whole(300_000, 'Longest wait between attempts', 0),
    answer_wait_ms: whole(600_000, 'How long an agent waits for your answer before its task is parked', 0),
    max_goal_cycles: whole(10, "Most turns of a goal's lead before a person is asked"),
  }),
});

export type Settings = z.output<typeof settingsSchema>;

/** The variable that overrides a key: `ORCH_SCHEDULING_POLL_INTERVAL_MS`. */
export const environmentName = (key: string): string => `ORCH_${key.replaceAll('.', '_').toUpperCase()}`;

/** Agentic Orchestration's names for some keys. orch's own variable wins. */
export const UPSTREAM_VARIABLES: Record<string, string> = {
  'workers.backend': 'AGENTIC_EXECUTION_BACKEND',
  'kubernetes.namespace': 'AGENTIC_K8S_NAMESPACE',
  'kubernetes.image': 'AGENTIC_K8S_WORKER_IMAGE',
  'kubernetes.claim': 'AGENTIC_K8S_RUN_STORE_PVC',
  'kubernetes.store': 'AGENTIC_K8S_RUN_STORE_MOUNT',
  'kubernetes.env_secret': 'AGENTIC_K8S_ENV_SECRET',
  'kubernetes.job_timeout_seconds': 'AGENTIC_K8S_JOB_TIMEOUT_SECONDS',
  'kubernetes.job_ttl_seconds': 'AGENTIC_K8S_JOB_TTL_SECONDS',
  'planner.model': 'AGENTIC_PLANNER_MODEL',
  'planner.max_skill_chars': 'AGENTIC_SKILLS_MAX_CHARS_PER_TASK',
  'planner.max_steps': 'AGENTIC_PLANNER_MAX_STEPS',
  'planner.step_context_chars': 'AGENTIC_STEP_CONTEXT_CHARS',
  'planner.disable_suppression': 'AGENTIC_DISABLE_DOMAIN_PROVIDER_SUPPRESSION',
  'planner.match_min': 'AGENTIC_DOMAIN_PROVIDER_MATCH_MIN',
  'planner.session': 'AGENTIC_ORCHESTRATOR_SESSION',
  'planner.kb': 'AGENTIC_KB',
  'planner.learning': 'AGENTIC_LEARNING',
  'planner.learning_eval': 'AGENTIC_LEARNING_EVAL',
  'planner.answer_cache': 'AGENTIC_ANSWER_CACHE',
  'planner.final_qa': 'AGENTIC_FINAL_QA',
  'planner.attachments_anywhere': 'AGENTIC_ATTACHMENTS_ALLOW_ABSOLUTE',
  'catalog.agent_dirs': 'AGENTIC_EXTRA_AGENT_PROVIDERS_CATALOG_DIRS',
  'catalog.mcp_dirs': 'AGENTIC_EXTRA_MCP_PROVIDERS_PATH',
  'catalog.skill_dirs': 'AGENTIC_EXTRA_AGENT_SKILLS_PATH',
  'catalog.plugin_dirs': 'AGENTIC_EXTRA_AGENT_PROVIDERS_PATH',
  'catalog.harness_dirs': 'AGENTIC_EXTRA_AGENT_HARNESS_DIRS',
  'catalog.disable_hardware_filter': 'AGENTIC_DISABLE_HARDWARE_FILTER',
  'catalog.architectures': 'AGENTIC_AVAILABLE_ARCHITECTURES',
  'catalog.assume_gpu': 'AGENTIC_ASSUME_GPU',
  'catalog.assume_tpu': 'AGENTIC_ASSUME_TPU',
  'catalog.assume_vram_gb': 'AGENTIC_ASSUME_VRAM_GB',
};

/** The variable that is overriding a key right now. A blank `AGENTIC_` one counts as unset. */
export function overridingVariable(key: string): string | undefined {
  if (key === 'checks') return undefined;
  if (environmentName(key) in process.env) return environmentName(key);
  const upstream = UPSTREAM_VARIABLES[key];
  return upstream && process.env[upstream]?.trim() ? upstream : undefined;
}

/** Every dotted key that holds a value, with its schema. `checks` is one key. */
export function settingKeys(schema: z.ZodType = settingsSchema, prefix = ''): [key: string, schema: z.ZodType][] {
  if (!(schema instanceof z.ZodPrefault)) return [[prefix, schema]];
  const { shape } = (schema.unwrap() as z.ZodPipe<z.ZodType, z.ZodObject>).out;
  return Object.entries(shape).flatMap(([name, child]) => settingKeys(child, prefix ? `${prefix}.${name}` : name));
}

/** Sections of an ORCH config.yml that orch does not act on, and why. They are reported, not refused. */
export const UNUSED_SECTIONS: Record<string, string> = {
  prompt: 'Liquid prompt templates are not supported; put instructions in AGENTS.md or in an agent’s role',
  execution: 'permissions are set for each agent; see `orch agent edit --help`',
};

const FIX = 'Correct it with `orch config edit`.';

/** Validates a parsed config.yml. */
export function checkSettings(document: Located): Settings {
  const { value } = document;
  const used =
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).filter(([key]) => !Object.hasOwn(UNUSED_SECTIONS, key)))
      : value;
  return check({ ...document, value: used }, settingsSchema, FIX);
}

/** Defaults, then the file if there is one, then the environment. */
export function loadSettings(file: string): Settings {
  const settings = checkSettings(existsSync(file) ? readConfig(file) : parseLocated('', file));
  for (const [key, schema] of settingKeys()) {
    const name = overridingVariable(key);
    if (!name) continue;
    const value = process.env[name];
    const result = schema.safeParse(value);
    if (!result.success) throw new OrchError(`${name}=${value}: ${result.error.issues[0]?.message}.`);
    const path = key.split('.');
    const parent = valueAt(settings, path.slice(0, -1)) as Record<string, unknown>;
    parent[path.at(-1) as string] = result.data;
  }
  return settings;
}

function readConfig(file: string): Located {
  try {
    return readLocated(file);
  } catch (cause) {
    throw new OrchError((cause as Error).message, { fix: FIX, cause });
  }
}

/** The value at a path of keys, if there is one. */
export const valueAt = (root: unknown, path: readonly string[]): unknown =>
  path.reduce<unknown>(
    (value, key) => (Object.hasOwn(Object(value), key) ? (value as Record<string, unknown>)[key] : undefined),
    root,
  );

/** Sets a key in the file, or removes it when `value` is undefined. Comments stay; an invalid result is not written. */
export function saveSetting(file: string, path: readonly string[], value: unknown): void {
  const before = existsSync(file) ? readText(file) : '';
  const { tree } = parseLocated(before, file);
  if (value !== undefined) {
    const empty = path.findIndex((_, length) => length > 0 && tree.getIn(path.slice(0, length)) == null);
    const at = empty < 0 ? path.length : empty;
    const nested = path.slice(at).reduceRight((inner, key) => ({ [key]: inner }), value);
    tree.setIn(path.slice(0, at), tree.createNode(nested));
  } else if (tree.hasIn(path)) tree.deleteIn(path);
  const updated = tree.toString({ lineWidth: 0 });
  try {
    checkSettings(parseLocated(updated, file));
  } catch (cause) {
    throw new OrchError(`${(cause as Error).message}\nNothing was changed.`, { kind: 'usage', cause });
  }
  writeAtomic(file, before.includes('\r\n') ? updated.replaceAll('\n', '\r\n') : updated);
}
