import * as z from 'zod';
import {
  amount,
  choice,
  count,
  listOf,
  mapOf,
  name,
  number,
  object,
  oneOf,
  text,
  textMap,
  texts,
  toggle,
} from '../../base/schema.js';
import { BACKENDS } from '../../project/settings.js';

export const retryPolicy = object({
  maxRetries: count(0, 1000).default(3).describe('Attempts after the first'),
  backoffSeconds: amount.default(1),
  backoffMultiplier: amount.default(2),
  retryOnTimeout: toggle.default(true),
  maxDelaySeconds: amount.optional(),
  jitterSeconds: amount.default(0),
});

export const reasoningLevel = choice('low', 'medium', 'high', 'xhigh', 'max');
export const systemPromptMode = choice('append', 'replace', 'customize');
export const enableTools = listOf(choice('request_user_input'));

export const permissionPolicy = object({
  mode: choice('approveAll', 'denyList', 'requireHumanApproval').default('approveAll'),
  deny: texts.default([]).describe("Globs on a request's kind (read, write, shell, url, mcp) or its target"),
});

export const sandboxPolicy = object({
  enabled: toggle.default(true),
  filesystem: object({ readonly: texts.optional(), readwrite: texts.optional(), denied: texts.optional() }).optional(),
  network: object({
    allowedHosts: texts.optional(),
    blockedHosts: texts.optional(),
    allowOutbound: toggle.optional(),
    allowLocalNetwork: toggle.optional(),
  }).optional(),
});

/** What Command steps, Script steps and hook actions share. */
export const processFields = {
  arguments: texts.default([]),
  workingDirectory: text.optional(),
  environment: textMap.default({}),
  includeStdErr: toggle.default(false),
};

const common = {
  name,
  description: text.optional(),
  dependsOn: listOf(name).default([]).describe('Steps that must end first'),
  parameters: listOf(name).default([]).describe('Inputs that this step uses'),
  enabled: toggle.default(true).describe('When false, the step succeeds with no output'),
  when: text.optional().describe('A condition; when false the step is skipped, but not its dependents'),
  timeoutSeconds: amount.optional().describe('Limit for each attempt; 0 is none'),
  retry: retryPolicy.optional(),
  requires: texts.optional().describe('MCP collection files that must pass before it starts'),
  maxOutputBytes: count(1, 2 ** 28)
    .optional()
    .describe('A longer output fails the step; 10 MiB when unset'),
  responseSchema: z.unknown().optional().describe('A JSON Schema that the output must match'),
};

/** For the step types that a worker can do. */
const placeFields = {
  backend: choice(...BACKENDS)
    .optional()
    .describe('Where it runs, whatever the run or the settings say'),
  kubernetes: object({
    image: text.optional(),
    resources: object({ requests: textMap.optional(), limits: textMap.optional() }).optional(),
    nodeSelector: textMap.optional(),
    gpus: count(0, 1000).optional(),
  })
    .optional()
    .describe('What its pod needs, when it runs as a Job'),
};

/** The fields in which expressions are filled. `fixed` ones may not read a step's results. */
type Templated<Key> = { open: Key[]; fixed?: Key[] };

export const TEMPLATED = new Map<string, Templated<string>>();

function step<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
  templated: Templated<NoInfer<keyof Shape & string>>,
) {
  TEMPLATED.set(type, templated);
  return z.object({ type: z.literal(type), ...common }).extend(shape);
}

const fraction = number(z.number().min(0).max(1));

const PROMPT_SECTIONS = [
  'identity',
  'tone',
  'tool_efficiency',
  'environment_context',
  'code_change_rules',
  'guidelines',
  'safety',
  'tool_instructions',
  'custom_instructions',
  'last_instructions',
] as const;

const section = object({
  action: choice('replace', 'remove', 'append', 'prepend'),
  content: text.optional(),
}).optional();

const prompt = {
  ...placeFields,
  systemPrompt: text.optional(),
  systemPromptFile: text.optional(),
  userPrompt: text.optional(),
  userPromptFile: text.optional(),
  inputHandlerPrompt: text.optional().describe("Put before the dependencies' outputs; costs no extra call"),
  inputHandlerPromptFile: text.optional(),
  contextChars: count(1).optional().describe("Most characters that it gets of each dependency's output"),
  outputHandlerPrompt: text.optional().describe('A second call that rewrites the answer'),
  outputHandlerPromptFile: text.optional(),
  agent: name.optional().describe("One of the project's agents, whose adapter, model, role and skills apply"),
  reassignTo: text.optional().describe('An expression; the agent that it names, if any, answers in place of `agent`'),
  provider: name.optional(),
  model: name.optional(),
  maxTurns: count(1).optional().describe("Most model turns; its agent's limit or defaults.agent.max_turns when unset"),
  mcps: listOf(name).default([]),
  workingDirectory: text.optional(),
  githubToken: text.optional(),
  reasoningLevel: reasoningLevel.optional(),
  reasoningSummary: choice('none', 'concise', 'detailed').optional(),
  contextTier: choice('default', 'longContext').optional(),
  systemPromptMode: systemPromptMode.optional(),
  systemPromptSections: object(
    Object.fromEntries(PROMPT_SECTIONS.map((key) => [key, section])) as Record<
      (typeof PROMPT_SECTIONS)[number],
      typeof section
    >,
  ).optional(),
  infiniteSessions: object({
    enabled: toggle.default(true),
    backgroundCompactionThreshold: fraction.optional(),
    bufferExhaustionThreshold: fraction.optional(),
  }).optional(),
  attachments: listOf(
    oneOf([
      z.object({ type: z.literal('file'), path: text, displayName: text.optional() }),
      z.object({ type: z.literal('blob'), data: text, mimeType: text, displayName: text.optional() }),
    ]),
  ).default([]),
  skillDirectories: texts.default([]),
  subagents: listOf(
    object({
      name,
      prompt: text.optional(),
      promptFile: text.optional(),
      displayName: text.optional(),
      description: text.optional(),
      tools: texts.optional(),
      mcps: listOf(name).default([]),
      infer: toggle.default(true),
    }),
  ).default([]),
  enableTools: enableTools.optional(),
  humanInput: toggle.default(false),
  permissionPolicy: permissionPolicy.optional(),
  sandbox: sandboxPolicy.optional(),
  failOnToolError: toggle.optional(),
  loop: object({ target: name, maxIterations: count(1, 1000), exitPattern: name })
    .optional()
    .describe("Reruns `target` with this step's output as feedback until that holds `exitPattern`"),
};

const transform = { template: text, contentType: text.default('text/plain') };

const http = {
  ...placeFields,
  url: text,
  method: text.default('GET'),
  headers: textMap.default({}),
  body: text.optional(),
  contentType: text.default('application/json'),
};

const command = { ...placeFields, command: name, stdin: text.optional(), ...processFields };

const script = {
  ...placeFields,
  shell: name,
  script: text.optional(),
  scriptFile: text.optional(),
  strictMode: toggle.optional(),
  stdin: text.optional(),
  ...processFields,
};

const approval = {
  prompt: text,
  choices: listOf(name).default([]),
  onTimeout: choice('fail', 'defaultResponse', 'cancel').default('fail'),
  defaultResponse: text.optional(),
};

const asJsonText = z.unknown().transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)));

const orchestration = {
  orchestration: name.describe("The child workflow's name, id or file"),
  parameters: mapOf(asJsonText).default({}).describe("The child's inputs"),
  paramRefs: listOf(name).default([]),
  mode: choice('sync', 'async').default('sync'),
  inputHandlerPrompt: text.optional(),
  inputHandlerModel: name.optional(),
  forEach: text.optional().describe('A JSON array; the child runs once for each item'),
  forEachPath: text.optional(),
  itemParameter: name.optional(),
  maxConcurrency: count(1).optional(),
  continueOnItemFailure: toggle.default(true),
};

const continueOnFailure = (what: string) =>
  toggle.default(false).describe(`The step succeeds when ${what}, and its output says so`);

const task = {
  title: text,
  prompt: text.optional().describe("The task's description"),
  agent: name.optional().describe("One of the project's agents; any free one when unset"),
  priority: count(1, 4).optional(),
  labels: texts.optional(),
  scope: texts.optional().describe('Globs of the files that it may change'),
  checks: listOf(name).optional().describe("Names of the project's checks; all of them when unset"),
  maxAttempts: count(1, 1000).optional(),
  reportOnly: toggle.default(false).describe('It may finish with no diff'),
  continueOnFailure: continueOnFailure('the task does not land'),
};

const plan = {
  goal: text,
  agents: listOf(name).default([]).describe('The only catalog agents that the plan may use'),
  plannerModel: name.optional(),
  session: name.optional().describe("The planner's memory; one for each workflow when unset"),
  toBoard: toggle.default(false).describe('Make a task of each step of the plan, and wait until they land'),
  continueOnFailure: continueOnFailure('a part of the plan fails'),
};

const mcp = {
  mcp: name.describe('A server in `mcps` or orchestra.mcp.json'),
  tool: name,
  input: mapOf(z.unknown()).default({}),
};

const mcpTest = {
  collection: name.describe("An MCP collection's file"),
  continueOnFailure: continueOnFailure('the collection fails'),
};

export const stepSchema = oneOf([
  step('Prompt', prompt, {
    open: [
      'reassignTo',
      'systemPrompt',
      'userPrompt',
      'outputHandlerPrompt',
      'systemPromptSections',
      'attachments',
      'skillDirectories',
    ],
    fixed: ['model', 'workingDirectory', 'githubToken'],
  }),
  step('Transform', transform, { open: ['template'] }),
  step('Http', http, { open: ['url', 'headers', 'body'] }),
  step('Command', command, { open: ['command', 'arguments', 'workingDirectory', 'environment', 'stdin'] }),
  step('Script', script, { open: ['script', 'scriptFile', 'arguments', 'workingDirectory', 'environment', 'stdin'] }),
  step('Approval', approval, { open: ['prompt', 'defaultResponse'] }),
  step('Orchestration', orchestration, {
    open: ['orchestration', 'parameters', 'forEach'],
    fixed: ['inputHandlerModel'],
  }),
  step('Task', task, { open: ['title', 'prompt', 'scope'] }),
  step('Plan', plan, { open: ['goal'] }),
  step('Mcp', mcp, { open: ['tool', 'input'] }),
  step('McpTest', mcpTest, { open: ['collection'] }),
]);

export type Step = z.output<typeof stepSchema>;
export type StepOf<Type extends Step['type']> = Extract<Step, { type: Type }>;

/** The inputs that a step says it uses. */
export const declaredInputs = (step: Step): string[] =>
  step.type === 'Orchestration' ? step.paramRefs : step.parameters;
