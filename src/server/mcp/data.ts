import * as z from 'zod';
import { OrchError } from '../../../engine/base/errors.js';
import { mask } from '../../../engine/base/mask.js';
import { type Command, command, flag, integer, text } from '../../../engine/commands/command.js';
import { execute } from '../../../engine/commands/execute.js';
import { noteDeadRuns } from '../../../engine/commands/runs/dead-runs.js';
import { itemsOf } from '../../../engine/commands/workflow/drive.js';
import { hostOf } from '../../../engine/commands/workflow/host.js';
import { waitFor } from '../../../engine/project/feed.js';
import { type InboxItem, openItems } from '../../../engine/runs/inbox.js';
import { appendLog } from '../../../engine/runs/log.js';
import { isLive } from '../../../engine/runs/runs.js';
import { loadWorkflow } from '../../../engine/workflow/format/load.js';
import { resolveInputs } from '../../../engine/workflow/inputs.js';
import { cleanTags, listWorkflows, needEntry } from '../../../engine/workflow/registry.js';
import { createRun } from '../../../engine/workflow/run/lifecycle.js';
import { prepareRun } from '../../../engine/workflow/run/prepare.js';
import { workflowRuns } from '../../../engine/workflow/run/records.js';
import { runReport } from '../../../engine/workflow/run/report.js';
import type { Site } from '../part.js';
import { commandAt, commandHost, paramsOf } from '../request.js';
import { briefOf, DETAILS, pendingOf, statusOf } from './shapes.js';

const LONGEST_WAIT_SECONDS = 86_400;
const LONGEST_PART = 100_000;
const PARTS = { content: 'output', rawContent: 'rawOutput', error: 'error', prompt: 'prompt' } as const;
const STATUSES = ['running', 'waiting', 'succeeded', 'failed', 'cancelled'] as const;

const tool = <Input extends z.ZodRawShape>(
  path: string,
  summary: string,
  shape: Input,
  run: Command<z.ZodObject<Input>>['run'],
) => command({ path, summary, input: z.object(shape), run, show: () => [] }) as unknown as Command;

const executionId = () => flag(text(), "The run's id");
const detail = () => flag(z.enum(DETAILS).default('compact'), 'No output, 8,000 characters of each step, or all');
const jsonObject = () => z.union([z.string(), z.record(z.string(), z.unknown())]).optional();

/** Whether `name` holds the pattern, in which `*` is any text. */
function fits(name: string, pattern: string): boolean {
  let from = 0;
  return pattern.split('*').every((piece) => {
    const at = name.toLowerCase().indexOf(piece.toLowerCase(), from);
    from = at + piece.length;
    return at >= 0;
  });
}

/** `callerId` is the run whose agent calls. It may stop and answer only the runs below its own. */
export function dataTools(site: Site, callerId: string | undefined): Command[] {
  const { project, cwd } = site;
  const need = (id: string) => {
    noteDeadRuns(project);
    const run = workflowRuns.need(project, id);
    if (run.kind === 'workflow') return run;
    throw new OrchError(`${run.id} is not a workflow run.`);
  };
  const isBelowCaller = (id = ''): boolean => {
    const parent = workflowRuns.get(project, id)?.parent_id;
    return callerId === undefined || (parent !== undefined && (parent === callerId || isBelowCaller(parent)));
  };
  const needOwn = (id: string) => {
    const run = need(id);
    if (isBelowCaller(run.id)) return run;
    throw new OrchError(`Run ${run.id} was not started by yours, so it is not yours to stop or answer.`);
  };
  const library = async () => {
    const host = await hostOf(project, site);
    return { host, entries: await listWorkflows({ project, cwd, config: host.config }) };
  };
  const perform = async (path: string, input: Record<string, unknown>, signal: AbortSignal) =>
    execute(await commandAt(site.table, path), input, commandHost(site, signal));

  return [
    tool(
      'list_orchestrations',
      'List the workflows, with the inputs that each takes',
      {
        tags: flag(z.string().default(''), 'Only those with all of these tags, separated by commas'),
        namePattern: flag(z.string().default(''), 'Only those with this in their name; * is any text'),
      },
      async ({ tags, namePattern }) => {
        const { host, entries } = await library();
        const wanted = cleanTags(tags.split(',')).filter(Boolean);
        const found = entries.filter(
          (one) => fits(one.name, namePattern) && wanted.every((tag) => one.tags.includes(tag)),
        );
        const orchestrations = found.map(({ file, ...entry }) =>
          loadWorkflow(file, host.config).then(
            ({ workflow }) => ({ ...entry, inputs: workflow.inputs }),
            (error) => ({ ...entry, problem: error.message }),
          ),
        );
        return { count: found.length, orchestrations: await Promise.all(orchestrations) };
      },
    ),
    tool(
      'invoke_orchestration',
      'Start a workflow. A sync call returns when the run ends, waits for an answer, or outlasts timeoutSeconds; it is not stopped',
      {
        orchestrationId: flag(text(), "The workflow's id or name"),
        parameters: flag(jsonObject(), 'Its inputs, as a JSON object or as the text of one'),
        mode: flag(z.enum(['async', 'sync']).default('async'), 'Whether to wait for the result'),
        timeoutSeconds: flag(integer(1, LONGEST_WAIT_SECONDS).default(300), 'How long a sync call waits'),
        metadata: flag(jsonObject(), 'Your own notes on the run, as a JSON object or as the text of one'),
        parentExecutionId: flag(text().optional(), "The run to file it under; a workflow's agent need not say"),
        detail: detail(),
      },
      async (input, { signal }) => {
        const { host, entries } = await library();
        const parentId = callerId ?? input.parentExecutionId;
        const parent = parentId === undefined ? undefined : need(parentId);
        if (parent && parent.depth >= host.config.maxNestingDepth) {
          throw new OrchError(`Workflows nest deeper than the limit of ${host.config.maxNestingDepth}.`);
        }
        const { workflow } = await loadWorkflow(needEntry(entries, input.orchestrationId).file, host.config);
        const inputs = { workflow, params: resolveInputs(workflow, paramsOf(input.parameters)) };
        const notes = Object.entries(paramsOf(input.metadata)).map(([name, value]) => [name, mask(value)]);
        const metadata = notes.length > 0 ? Object.fromEntries(notes) : undefined;
        const setup = {
          cwd,
          parent_id: parent?.id,
          depth: parent ? parent.depth + 1 : 0,
          overrides: parent?.overrides,
          metadata,
        };
        await prepareRun(host, inputs, setup);
        const { id } = createRun(project, inputs, setup);
        host.detach(id);
        if (input.mode === 'async') return briefOf(need(id));

        const deadline = performance.now() + input.timeoutSeconds * 1000;
        const settled = () => need(id).status !== 'running' || itemsOf(project, { id }).length > 0;
        await waitFor(project, () => site.signal.aborted || settled() || performance.now() > deadline, {
          signal,
          pollMs: 250,
        });
        return { ...statusOf(project, need(id), input.detail), timedOut: !settled() || undefined };
      },
    ),
    tool(
      'get_orchestration_status',
      "A run's status, result, steps and open questions",
      { executionId: executionId(), detail: detail() },
      (input) => statusOf(project, need(input.executionId), input.detail),
    ),
    tool(
      'get_orchestration_step',
      "Read one step's text, a piece at a time",
      {
        executionId: executionId(),
        stepName: flag(text(), "The step's name"),
        part: flag(z.enum(Object.keys(PARTS) as (keyof typeof PARTS)[]).default('content'), 'Which text'),
        offset: flag(integer().default(0), 'The first character'),
        length: flag(integer(1, LONGEST_PART).default(50_000), 'How many characters'),
      },
      ({ executionId: id, stepName, part, offset, length }) => {
        const { steps } = runReport(project, need(id));
        const step = steps.find(({ name }) => name === stepName);
        if (!step) {
          throw new OrchError(
            `There is no step "${stepName}". The steps are ${steps.map(({ name }) => name).join(', ')}.`,
          );
        }
        const whole = mask(step[PARTS[part]] ?? (part === 'rawContent' ? step.output : ''));
        const content = whole.slice(offset, offset + length);
        const hasMore = offset + length < whole.length;
        return { stepName, status: step.status, part, offset, totalLength: whole.length, hasMore, content };
      },
    ),
    tool(
      'list_child_runs',
      "List the runs that a run started, newest first. A workflow's agent gets those below its own run",
      {
        parentExecutionId: flag(text().optional(), 'Only the children of this run'),
        rootExecutionId: flag(text().optional(), 'Every run below this one'),
        status: flag(z.enum(STATUSES).optional(), 'Only runs in this state'),
        limit: flag(integer(1, 500).default(50), 'How many'),
        offset: flag(integer().default(0), 'How many to pass over'),
      },
      ({ parentExecutionId, rootExecutionId = callerId, status, limit, offset }) => {
        const top = parentExecutionId ?? rootExecutionId;
        if (!top) throw new OrchError('Give parentExecutionId or rootExecutionId.');
        const found = workflowRuns.select(
          project,
          `WHERE id IN (WITH RECURSIVE below(id) AS (SELECT id FROM runs WHERE parent_id = ?1
              UNION SELECT runs.id FROM runs JOIN below ON parent_id = below.id WHERE ?2) SELECT id FROM below)
            AND (?3 IS NULL OR status = ?3) ORDER BY n DESC LIMIT ?4 OFFSET ?5`,
          need(top).id,
          Number(!parentExecutionId),
          status ?? null,
          limit,
          offset,
        );
        return { count: found.length, runs: found.map(briefOf) };
      },
    ),
    tool(
      'cancel_orchestration',
      'Stop a run',
      { executionId: executionId(), reason: flag(text(2000).optional(), 'Why, for its log') },
      async (input, { signal }) => {
        const run = needOwn(input.executionId);
        if (input.reason && isLive(run)) appendLog(project, run.id, 'note', `Cancelled: ${input.reason}`);
        await perform('runs cancel', { id: run.id }, signal);
        return briefOf(need(run.id));
      },
    ),
    tool(
      'list_pending_inputs',
      'List the steps that wait for an answer',
      { orchestrationName: flag(text().optional(), "Only this workflow's") },
      ({ orchestrationName }) => {
        const isWanted = ({ data, runId }: InboxItem) =>
          data?.workflow && fits(String(data.workflow), orchestrationName ?? '') && isBelowCaller(runId);
        const pending = openItems(project).filter(isWanted).map(pendingOf);
        return { count: pending.length, pending };
      },
    ),
    tool(
      'respond_to_input',
      "Answer a waiting step, and carry its run on. A workflow's agent may answer questions, but not approvals or permissions",
      {
        executionId: executionId(),
        stepName: flag(text(), "The step's name"),
        choice: flag(text().optional(), "One of the step's choices"),
        reply: flag(text().optional(), 'Free text, with or without a choice'),
        respondedBy: flag(text(200).optional(), 'The name to record with the answer'),
      },
      async ({ executionId: id, stepName: step, choice, reply, respondedBy: by }, { signal }) => {
        const run = needOwn(id);
        const asked = openItems(project).filter(({ runId, data }) => runId === run.id && data?.step === step);
        if (callerId && asked.some(({ kind }) => kind !== 'question')) {
          throw new OrchError(`Only a person can answer "${step}".`, { fix: 'Say in your reply that it waits.' });
        }
        await perform('respond', { workflow: run.title, run: run.id, step, choice, reply, by }, signal);
        return briefOf(need(run.id));
      },
    ),
  ];
}
