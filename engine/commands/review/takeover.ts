import { existsSync } from 'node:fs';
import * as z from 'zod';
import { ownCommand } from '../../agents/own-cli.js';
import { envOf } from '../../board/agent-env.js';
import { agents, type Task, tasks } from '../../board/records.js';
import { handBack, takeOver } from '../../board/review/steering.js';
import { RUN_ID_VARIABLE } from '../../runs/children.js';
import type { Workspace } from '../../workspace/types.js';
import { fields, hint, success } from '../blocks.js';
import { untilStopped } from '../board/task-decide.js';
import { taskArg } from '../board/task-write.js';
import { arg, type Context, command, flag, text, toggle } from '../command.js';
import type { Outcome } from '../runs/targets.js';

const AFTERWARDS = [
  { value: 'agent', label: 'Hand it back to its agent' },
  { value: 'checks', label: 'It is finished: run its checks' },
  { value: 'keep', label: 'Keep it for now' },
];

/** A workspace that was cleaned up, or won in a race, has no folder until it is opened. */
async function withFolder(ctx: Context, { id, title }: Task, previous: Workspace): Promise<Workspace> {
  if (existsSync(previous.cwd)) return previous;
  const { openWorkspace } = await import('../../workspace/index.js');
  const { workspace } = await openWorkspace(ctx.project(), { id: previous.id, title, mode: previous.mode, previous });
  tasks.patch(ctx.project(), id, { work: workspace, workspace: workspace.path });
  return workspace;
}

async function carryOn(ctx: Context, task: Task, how: { note?: string; finished: boolean }): Promise<Outcome> {
  handBack(ctx.project(), task, how);
  return (await import('../runs/board.js')).runTask(ctx, task.id);
}

const shown = {
  show: ({ blocks }: Outcome) => blocks(),
  json: ({ data }: Outcome) => data,
  exitCode: ({ exitCode }: Outcome) => exitCode ?? 0,
};

export const commands = [
  command({
    path: 'task takeover',
    summary: "Stop a task's agent, and go on with its conversation yourself",
    details:
      "It opens the conversation in the agent's own program, or a shell if it has none, in the task's workspace. Nothing else touches the task until it is handed back. With no terminal it prints the folder and the command.",
    input: z.object({ id: taskArg(), shell: flag(toggle(), "Open a shell, not the agent's program") }),
    async run({ id, shell }, ctx): Promise<Outcome> {
      const project = ctx.project();
      const taken = takeOver(project, tasks.need(project, id));
      await untilStopped(ctx, taken);
      ctx.signal.throwIfAborted();
      const task = tasks.need(project, taken.id);
      const workspace = await withFolder(ctx, task, task.work as Workspace);
      const { cwd } = workspace;
      const own = !shell && task.conversation && ownCommand(task.conversation);
      const argv = own || [process.env.SHELL || '/bin/sh'];
      if (ctx.lendTerminal) {
        const { workspaceEnv } = await import('../../workspace/ports.js');
        const agent = agents.get(project, task.assignee ?? '');
        const env = { ...workspaceEnv(workspace), ...(agent && envOf(agent)), PWD: cwd, ORCH_PROJECT: project.root };
        const greeting = `You have ${task.id} in ${cwd}. Leave ${own ? 'the program' : 'this shell'} to hand it back.`;
        await ctx.lendTerminal({ argv, cwd, greeting, env: { ...env, [RUN_ID_VARIABLE]: undefined } });
        const kept = tasks.get(project, task.id)?.taken_over;
        const next = kept && (await ctx.choose(`What now for "${task.title}"?`, AFTERWARDS));
        if (!kept) return { data: { id: task.id }, blocks: () => [], exitCode: 0 };
        if (next !== 'keep') return carryOn(ctx, task, { finished: next === 'checks' });
      }
      const blocks = () => [
        success(`${task.id} is yours: ${task.title}`),
        fields([
          ['Folder', cwd],
          ['Resume', own ? own.join(' ') : undefined],
        ]),
        hint(`\`orch task handback ${task.id}\` gives it back.`),
      ];
      return { data: { id: task.id, cwd, command: own || null }, blocks, exitCode: 0 };
    },
    ...shown,
  }),
  command({
    path: 'task handback',
    summary: 'Give back a task that you took over, and run it',
    details: 'Its agent goes on with the conversation and the files as you left them.',
    examples: ["orch task handback k3F9 'I fixed the query; finish the tests'", 'orch task handback k3F9 --finished'],
    input: z
      .object({
        id: taskArg(),
        note: arg(text(20_000).optional(), 'What to tell the agent', { rest: true }),
        finished: flag(toggle(), 'Skip the agent: check the work, and land or hold it as usual'),
      })
      .refine(({ note, finished }) => !(note && finished), 'With --finished no agent reads a note.'),
    run: ({ id, ...how }, ctx) => carryOn(ctx, tasks.need(ctx.project(), id), how),
    ...shown,
  }),
];
