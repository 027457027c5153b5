import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import { adapterNames, defaultAdapters } from '../../agents/registry.js';
import { describeError, OrchError } from '../../base/errors.js';
import { writeAtomic } from '../../base/files.js';
import { STATE_DIR } from '../../project/discover.js';
import { Project } from '../../project/project.js';
import { CONFIG_FILE } from '../../workflow/config.js';
import { detectChecks } from '../../workspace/detect.js';
import { ensureRepository, inspectRepository } from '../../workspace/repository.js';
import { fields, heading, hint, success, warning } from '../blocks.js';
import { arg, command, flag, text, toggle } from '../command.js';
import { templates, writeStarter } from '../workflow/starter.js';
import { CONFIG_SCHEMA_FILE, configSchemaText } from './config-schema.js';

export interface Initialised {
  root: string;
  name: string;
  /** False when config.yml was already there. */
  created: boolean;
  createdRepository: boolean;
  adapter?: string;
  checks: Record<string, string>;
  warnings: string[];
}

interface Choices {
  name?: string;
  adapter?: string;
}

/** Makes `dir` a project. Files that exist are kept, and nothing is committed. */
export async function initProject(dir: string, choices: Choices = {}): Promise<Initialised> {
  const root = makeFolder(dir);
  const configFile = join(root, STATE_DIR, 'config.yml');
  const schemaFile = join(root, STATE_DIR, CONFIG_SCHEMA_FILE);
  const created = !existsSync(configFile);
  if (created) writeAtomic(configFile, configText(root, choices));
  if (!existsSync(schemaFile)) writeAtomic(schemaFile, configSchemaText());

  const { createdRepository, warnings } = await prepareRepository(root);
  if (!created && (choices.name || choices.adapter)) {
    warnings.push(
      'config.yml was kept as it is. Change project.name or defaults.agent.adapter with `orch config set`.',
    );
  }
  const project = new Project(root);
  try {
    const { defaults, checks } = project.settings;
    warnings.push(...project.remarks);
    return { root, name: project.name, created, createdRepository, adapter: defaults.agent.adapter, checks, warnings };
  } finally {
    project.close();
  }
}

function makeFolder(dir: string): string {
  try {
    mkdirSync(join(dir, STATE_DIR), { recursive: true });
    return realpathSync(dir);
  } catch (cause) {
    throw new OrchError(`Could not set up ${dir}: ${(cause as Error).message}.`, {
      fix: 'Give `orch init` a folder that you may write to.',
      cause,
    });
  }
}

/** Tasks can be written down without git, so a problem with it is only a warning here. */
async function prepareRepository(root: string): Promise<{ createdRepository: boolean; warnings: string[] }> {
  try {
    const createdRepository = await ensureRepository(root);
    const { hasCommit } = await inspectRepository(root);
    const needsCommit = 'Agents start from a commit, and there is none yet. Make one with `git add` and `git commit`.';
    return { createdRepository, warnings: hasCommit ? [] : [needsCommit] };
  } catch (error) {
    if (!(error instanceof OrchError)) throw error;
    return { createdRepository: false, warnings: [describeError(error)] };
  }
}

function configText(root: string, { name = basename(root), adapter = defaultAdapters()[0] }: Choices): string {
  const yaml = (value: unknown) => stringify(value, { lineWidth: 0 });
  const checks = detectChecks(root);
  return [
    `# yaml-language-server: $schema=${CONFIG_SCHEMA_FILE}\n# \`orch config list\` shows every setting.\n`,
    yaml({ project: { name } }),
    yaml({ defaults: { agent: { adapter, approval_policy: 'suggest' } } }),
    ...(Object.keys(checks).length > 0 ? [`# These must pass before work lands.\n${yaml({ checks })}`] : []),
  ].join('\n');
}

export const commands = [
  command({
    path: 'init',
    summary: 'Set up orch in a repository',
    details:
      'Writes .orchestry/config.yml with the coding agent and the checks that it finds, and runs `git init` if needed.\nIt adds a first workflow in orchestrations/, orchestra.json and editor schemas.\nIt makes no commit and keeps the files that exist.',
    surfaces: ['cli'],
    input: z.object({
      dir: arg(text().optional(), 'The folder; the current one when left out', { complete: 'file' }),
      name: flag(text(200).optional(), "The project's name; its folder's name when left out"),
      adapter: flag(z.enum(adapterNames).optional(), 'The default adapter; detected when left out', {
        short: 'p',
        aliases: ['provider'],
      }),
      template: flag(text().default('hello'), 'The first workflow', { short: 't', complete: () => templates.keys() }),
      model: flag(text().optional(), "The default model of Prompt steps; the agent's own when left out", {
        short: 'm',
      }),
      withSkill: flag(toggle(), 'Add the skill with which agents write workflows'),
      config: flag(z.boolean().default(true), 'Write no orchestra.json'),
      schemas: flag(z.boolean().default(true), 'Write no editor schemas for workflows'),
      force: flag(toggle(), 'Replace those files if they exist; config.yml is always kept', { short: 'f' }),
    }),
    async run({ dir = '.', name, adapter, ...starter }, ctx) {
      const folder = resolve(ctx.cwd, dir);
      const template = templates.need(starter.template, join(folder, STATE_DIR)).key;
      const made = await initProject(folder, { name, adapter });
      const files = writeStarter(made.root, starter);
      if (starter.model && !files.some(({ file, written }) => written && basename(file) === CONFIG_FILE)) {
        made.warnings.push(`--model was not saved. Set defaultModel in ${CONFIG_FILE}.`);
      }
      return { ...made, template, files };
    },
    show: ({ root, name, created, createdRepository, adapter, checks, warnings, template, files }) => [
      success(
        created ? `Set up ${name} in ${join(root, STATE_DIR)}` : `${name} is already set up; its files were kept`,
      ),
      fields([
        ['Git', createdRepository ? 'made a new repository' : undefined],
        ['Agent', adapter ?? 'none found; `orch doctor` says how to install one'],
        ...Object.entries(checks).map(([check, run]): [string, string] => [`Check ${check}`, run]),
        [
          'Wrote',
          files
            .flatMap(({ file, written }) => (written && !file.endsWith('.schema.json') ? relative(root, file) : []))
            .join('\n'),
        ],
      ]),
      ...warnings.map(warning),
      ...(Object.keys(checks).length > 0
        ? []
        : [warning('With no check, all work waits for you. Add one: `orch config set checks.test_pass "<command>"`.')]),
      heading('Next'),
      hint(`  orch agent add Dev\n  orch task add "<what to do>"\n  orch run --all`),
      hint(`  orch run ${template}`),
    ],
    quiet: ({ root }) => [root],
  }),
];
