import { resolve } from 'node:path';
import * as z from 'zod';
import { OrchError } from '../../base/errors.js';
import { loadConfig } from '../../workflow/config.js';
import { arg, type Context, command, flag, text, toggle } from '../command.js';
import { type CollectionFlags, collectionFlags } from '../mcp/flags.js';
import { backendFlag, type WorkflowFlags } from '../workflow/flags.js';
import {
  asFile,
  FILE_KINDS,
  kindOf,
  namesMany,
  type Outcome,
  readTarget,
  refuseOtherFlags,
  showOutcome,
} from './targets.js';

const board = () => import('./board.js');

const usage = (message: string) =>
  new OrchError(message, {
    kind: 'usage',
    fix: 'Use `orch run <task, workflow or file>`, `orch run --all` or `orch run --watch`.',
  });

const run = command({
  path: 'run',
  summary: 'Run a task, a workflow or a file, or all the tasks',
  details: [
    'Tasks: it works until nothing can go on without a person, retries included. Ctrl+C stops the agents and keeps their work, at no cost in attempts.',
    'Exits 1 if a task failed, 5 if an agent is unavailable, and 6 if no workspace could be made.',
    'Workflows: a file needs no project. Exits 1 unless it succeeds, 2 if it waits for a person with no terminal to ask in, and 130 on Ctrl+C.',
  ].join('\n'),
  examples: [
    'orch run tsk_9bQ2mLx',
    'orch run --all',
    'orch run hello --param topic=tides',
    'orch run deploy.yaml --dry-run',
  ],
  input: z.object({
    target: arg(
      text().optional(),
      "A task's id or title, a workflow's name, a file, or a folder or quoted glob of MCP collections",
      { complete: 'target' },
    ),
    all: flag(toggle(), 'Run every task that is ready, and advance the goals'),
    watch: flag(toggle(), 'Keep going: start tasks as they become ready, or run the file again when it changes'),
    runFile: flag(text().optional(), 'The file to run, whatever its name', { complete: 'file' }),
    ...(Object.assign({}, ...FILE_KINDS.map(({ flags }) => flags)) as Record<never, never>),
  }),
  run: (input, ctx) => start(input, ctx, 'auto'),
  ...showOutcome,
});

export const commands = [
  run,
  {
    ...run,
    path: 'exec',
    summary: 'The same as `run`, but it uses a server only when --server or --mode says so',
    run: (input: Input, ctx: Context) => start(input, ctx, 'isolated'),
    details: undefined,
    examples: undefined,
    surfaces: ['cli' as const],
  },
];

type Input = { target?: string; runFile?: string; all: boolean; watch: boolean } & Partial<WorkflowFlags>;

async function start(input: Input, ctx: Context, usual: 'auto' | 'isolated'): Promise<Outcome | undefined> {
  const { target, runFile, all, watch } = input;
  if (target && runFile) throw usage('Give either a target or --run-file.');
  if (all && (target || runFile)) throw usage('--all takes no task.');
  if (target && namesMany(ctx.cwd, target)) return runMany(target, input, ctx);
  const findFile = async () => (runFile ? resolve(ctx.cwd, runFile) : target && fileFor(ctx, target));
  if ((target || runFile) && (await mayUseServer(input, ctx, usual))) {
    const name = target && !asFile(ctx.cwd, target) ? target : undefined;
    const { runOnServer } = await import('../remote/run.js');
    const outcome = await runOnServer(ctx, { name, file: findFile() }, input as WorkflowFlags);
    if (outcome) return outcome;
  }
  const file = await findFile();
  if (file && !watch) return runAsItsKind(file, input, ctx);
  if (file)
    return void (await (await import('./rerun.js')).rerunOnChange(ctx, file, () => runAsItsKind(file, input, ctx)));

  if (target && watch) throw usage('--watch takes no task.');
  if (!target && !all && !watch) throw usage('Say what to run.');
  refuseOtherFlags(input, { backend: backendFlag() }, 'tasks');
  if (input.backend) (await board()).useBackend(ctx, input.backend);
  return target ? (await board()).runTask(ctx, target) : (await board()).runBoard(ctx, watch);
}

/** Only collections are run many at a time. */
async function runMany(word: string, input: Input, ctx: Context): Promise<Outcome | undefined> {
  refuseOtherFlags(input, collectionFlags, 'MCP collections');
  const flags = input as Input & CollectionFlags;
  if (input.watch) return (await import('../mcp/watch.js')).watchPaths(ctx, [word], flags);
  return (await import('../mcp/suite.js')).runPaths(ctx, [word], flags);
}

/** A quick look, so that a run with no server in sight loads no client. */
async function mayUseServer({ target, mode, server, watch }: Input, ctx: Context, usual: string): Promise<boolean> {
  const insists = server !== undefined || mode === 'existing';
  if (watch || ctx.surface !== 'cli') {
    if (insists) throw usage('A run goes to a server only from the command line, and not with --watch.');
    return false;
  }
  if (insists || (mode ?? usual) === 'isolated' || isTaskId(ctx, target)) return insists;
  // A broken orchestra.json is reported by the kinds of run that read it.
  return Boolean(process.env.ORCHESTRA_URL || (await loadConfig(ctx.cwd).catch(() => undefined))?.serverUrl);
}

async function runAsItsKind(file: string, input: Record<string, unknown>, ctx: Context): Promise<Outcome> {
  const target = await readTarget(file);
  const kind = kindOf(target);
  refuseOtherFlags(input, kind.flags, kind.noun);
  return (await kind.load()).run(target, input as never, ctx);
}

/** The file that a target means, or nothing when it means a task. A workflow's name comes before a task's title. */
async function fileFor(ctx: Context, target: string): Promise<string | undefined> {
  if (isTaskId(ctx, target)) return undefined;
  return asFile(ctx.cwd, target) ?? (await import('./name.js')).fileNamed(ctx, target);
}

const isTaskId = ({ cwd }: Context, target = '') => target.startsWith('tsk_') && !asFile(cwd, target);
