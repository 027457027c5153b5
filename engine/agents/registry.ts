import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { checkAgentUrl } from './a2a/address.js';
import type { AgentRequest, Capability, Failure } from './contract.js';
import { FEATURES, type Features, featuresUsed } from './features.js';
import { configuredProviders, type ProviderType, providers, providerTypes } from './model/providers.js';

export type AdapterInfo = {
  title: string;
  capabilities: readonly Capability[];
  /** Absent for the adapters that run the user's own command. */
  program?: {
    binary: string;
    install: string;
    login: string;
    /** Makes `login` show a code to type on another device. */
    deviceCodeFlag?: string;
  };
};

const COMMON_FEATURES = ['replaceSystem', 'images', 'askAlways', 'noCompaction'] as const;

const modelAdapters = Object.fromEntries(
  providerTypes.map((type): [ProviderType, AdapterInfo] => [
    type,
    {
      title: providers[type].title,
      capabilities: ['model', 'effort', 'mcp', 'resume', 'ask', 'turns', ...COMMON_FEATURES],
    },
  ]),
) as Record<ProviderType, AdapterInfo>;

/** In the order in which a default agent is chosen. */
const ADAPTERS = {
  claude: {
    title: 'Claude Code',
    capabilities: ['model', 'effort', 'mcp', 'resume', 'ask', 'turns', ...COMMON_FEATURES],
    program: {
      binary: 'claude',
      install: 'npm install -g @anthropic-ai/claude-code',
      login: 'claude auth login',
    },
  },
  codex: {
    title: 'Codex',
    capabilities: ['model', 'effort', 'mcp', 'resume', 'images'],
    program: {
      binary: 'codex',
      install: 'npm install -g @openai/codex',
      login: 'codex login',
      deviceCodeFlag: '--device-auth',
    },
  },
  opencode: {
    title: 'OpenCode',
    capabilities: ['model', 'effort', 'mcp', 'resume', 'ask', ...COMMON_FEATURES],
    program: {
      binary: 'opencode',
      install: 'npm install -g opencode-ai',
      login: 'opencode auth login',
    },
  },
  copilot: {
    title: 'GitHub Copilot',
    capabilities: ['model', 'effort', 'mcp', 'resume', 'ask', ...FEATURES],
    program: {
      binary: 'copilot',
      install: 'npm install -g @github/copilot',
      login: 'copilot login',
      deviceCodeFlag: '--device-code',
    },
  },
  gemini: {
    title: 'Gemini CLI',
    capabilities: ['model', 'mcp', 'resume', 'ask', 'replaceSystem', 'images'],
    program: { binary: 'gemini', install: 'npm install -g @google/gemini-cli', login: 'gemini' },
  },
  cursor: {
    title: 'Cursor',
    capabilities: ['model', 'mcp', 'resume', 'ask'],
    // Cursor also installs itself as `agent`, a name too common to take for Cursor.
    program: {
      binary: 'cursor-agent',
      install: 'install the Cursor CLI from https://cursor.com/cli',
      login: 'cursor-agent login',
    },
  },
  ...modelAdapters,
  a2a: { title: 'The A2A agent', capabilities: ['model', 'resume', 'replaceSystem', 'images'] },
  acp: { title: 'The ACP agent', capabilities: ['command', 'mcp', 'resume', 'ask'] },
  shell: { title: 'The command', capabilities: ['command', 'replaceSystem'] },
  plugin: { title: 'The plug-in', capabilities: ['command', 'model', 'replaceSystem'] },
} satisfies Record<string, AdapterInfo>;

export type AdapterName = keyof typeof ADAPTERS;

export const adapters: Record<AdapterName, AdapterInfo> = ADAPTERS;
export const adapterNames = Object.keys(ADAPTERS) as AdapterName[];

export function isAdapterName(name: string): name is AdapterName {
  return Object.hasOwn(adapters, name);
}

export function supports(name: AdapterName, capability: Capability): boolean {
  return adapters[name].capabilities.includes(capability);
}

const PATH_VARIABLES: Record<string, string> = {
  copilot: 'ORCHESTRA_COPILOT_CLI_PATH',
  opencode: 'ORCHESTRA_OPENCODE_PATH',
};

/** A program's name, or the path that a variable gives for it. */
export const programPath = (binary: string): string => process.env[PATH_VARIABLES[binary] ?? ''] || binary;

/** Where the adapter's program is on the PATH. Starts nothing. */
export function findProgram(name: AdapterName, path = process.env.PATH ?? ''): string | undefined {
  const binary = adapters[name].program?.binary;
  if (!binary) return undefined;
  return path
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder, programPath(binary)))
    .find(isExecutable);
}

/** The coding agents on the PATH, the preferred one first. */
export function installedAdapters(path?: string): AdapterName[] {
  return adapterNames.filter((name) => findProgram(name, path));
}

/** What an agent can run on here, the preferred one first: coding agents, then the model APIs that are set up. */
export const defaultAdapters = (): AdapterName[] => [...installedAdapters(), ...configuredProviders()];

type Options = Features & Pick<AgentRequest, 'model' | 'effort' | 'command'>;

/** Why this adapter cannot run with these options, if it cannot. */
export function checkOptions(name: AdapterName, options: Options): Failure | undefined {
  const unsupported = (reason: string, fix: string): Failure => ({
    kind: 'failed',
    cause: 'unsupported',
    reason,
    fix,
  });
  for (const option of ['model', 'effort', 'command'] as const) {
    if (!options[option] || supports(name, option)) continue;
    const able = adapterNames.filter((other) => supports(other, option));
    return unsupported(
      `The ${name} adapter does not support "${option}".`,
      `Leave out --${option}, or use one of: ${able.join(', ')}.`,
    );
  }
  const lacking = featuresUsed(options).find((feature) => !supports(name, feature));
  if (lacking) return unsupported(`The ${name} adapter does not support "${lacking}".`, 'Use another agent.');
  if (name === 'a2a') {
    const problem = options.model ? checkAgentUrl(options.model) : "The a2a adapter needs the agent's URL.";
    if (problem) return unsupported(problem, 'Give it with --url, or as the `model` of a step.');
  }
  if (supports(name, 'command') && !options.command?.trim()) {
    return unsupported(`The ${name} adapter needs a command to run.`, 'Give it one with --command.');
  }
  return undefined;
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
