import type { DraftRow, ListedRow, PlanRow, Row } from '../../engine/commands/screen/types.js';
import type { KbHit } from '../../engine/planner/memory/kb.js';
import { begin } from '../../store/commands.js';
import { reveal } from '../../store/navigation.js';
import type { Session } from '../../store/session.js';
import { type Action, onRow, onRows } from '../action.js';
import { day, elapsed, spinner } from '../format.js';
import { costColumns, dollars, draftColumns, stateColumn, statusColumn, troubleOf } from '../run-row.js';
import { list, tab, unchanging } from '../tab.js';
import { type Column, muted, paragraphs, say } from '../text.js';
import { answering } from './inbox.js';
import { cancelRun, hasRun, outputPane, resumeRun, stepsOf } from './runs.js';

const wizards = () => import('../wizards/planner.js');

const isDraft = ({ status }: PlanRow) => status === 'draft';
const isAnswered = ({ run }: PlanRow) => run?.status === 'succeeded';
const unlessDraft = (plan: PlanRow) =>
  isDraft(plan) ? undefined : 'Only a draft can take that. Press n for a new plan.';

function planStatus({ status, run, ask }: PlanRow, now: number): Column {
  if (run) return statusColumn(run, now, ask);
  return {
    planning: stateColumn(`${spinner(now)} planning`, 'accent'),
    draft: stateColumn('▲ draft', 'warn'),
    started: stateColumn('· deleted', 'muted'),
    on_board: stateColumn('→ on board', 'muted'),
    failed: stateColumn('✗ failed', 'bad'),
  }[status];
}

function planCost({ status, run, since, estimate }: PlanRow, now: number): Column[] {
  const [time, money] = costColumns(run, now) as [Column, Column];
  if (run) return [time, money];
  return [
    { ...time, content: [say(status === 'planning' ? elapsed(since, now) : '')] },
    { ...money, content: [muted(estimate === undefined ? '' : `~${dollars(estimate)}`)] },
  ];
}

/** The plan's own row shows its graph as it runs, and then its answer. */
const runPlan = (session: Session, id: string) =>
  begin(session, ['plan', 'run', id], () => reveal(session, 'Planner', id));

const browsing = (slash: string, help: string): Action => ({
  keys: [],
  help,
  slash: [slash],
  run: async (session) => (await wizards()).browse(session, slash),
});

export const plannerTab = tab<PlanRow>({
  title: 'Planner',
  key: 'P',
  list: 'plans',
  empty: () => 'No plans yet. Press n and type a goal. You see the plan, and can change it, before any of it runs.',
  columns: (plan, { now }) => [
    planStatus(plan, now),
    { content: [say(plan.title)] },
    { content: [muted(plan.session)], width: 10, from: 90, grows: true },
    ...planCost(plan, now),
  ],
  opens(plan) {
    if (plan.runId) return stepsOf(plan.runId, plan.title);
    return isDraft(plan) ? { list: 'Draft', of: plan.id, title: plan.title } : undefined;
  },
  panes: [
    { title: 'Answer', for: isAnswered, reads: 'answer' },
    { title: 'Plan', reads: 'steps' },
    { title: 'Rounds', for: ({ iterative }) => iterative, reads: 'rounds' },
    outputPane,
    { title: 'Info', command: ({ id }) => ['plan', 'show', id] },
  ],
  banner: (plan) => troubleOf(plan, plan.run),
  actions: [
    {
      keys: ['n'],
      label: 'new',
      help: 'Type a goal, for a model to plan',
      slash: ['plan'],
      run: async (session) => (await wizards()).newPlan(session),
    },
    ...answering,
    onRow<PlanRow>({
      keys: ['r'],
      label: 'run',
      help: 'Run the draft',
      slash: ['plan run'],
      whyNot: unlessDraft,
      run: (session, { id }) => runPlan(session, id),
    }),
    onRow<PlanRow>({
      keys: ['v'],
      label: 'rate',
      help: 'Rate the answer, so that later plans know which agents did well',
      slash: ['runs rate'],
      whyNot: ({ run }) => (run?.finished_at ? undefined : 'A plan is rated once it has run.'),
      run: async (session, plan) => (await wizards()).ratePlan(session, plan),
    }),
    resumeRun,
    cancelRun,
    {
      keys: ['b'],
      label: 'browse',
      help: 'Browse the sessions, the catalog or the knowledge base',
      run: async (session) => (await wizards()).chooseWhatToBrowse(session),
    },
    onRow<PlanRow>({
      keys: ['e'],
      label: 'edit',
      help: 'Edit the whole draft in $EDITOR; enter leads to its steps',
      slash: ['plan edit'],
      whyNot: unlessDraft,
      run: (session, { id }) => begin(session, ['plan', 'edit', id]),
    }),
    onRow<PlanRow>({
      keys: ['s'],
      help: 'Save it as a workflow',
      slash: ['plan save'],
      whyNot: (plan) => (isDraft(plan) || hasRun(plan) ? undefined : 'It has no steps to save.'),
      run: async (session, plan) => (await wizards()).savePlan(session, plan),
    }),
    onRows<PlanRow>({
      keys: ['g'],
      help: 'Turn the draft into a goal with tasks',
      slash: ['plan to-board'],
      whyNot: unlessDraft,
      commands: ({ id }) => [['plan', 'to-board', id]],
    }),
    browsing('session', 'Browse the sessions'),
    browsing('catalog', 'Browse the catalog'),
    browsing('kb', 'Browse the knowledge base'),
  ],
});

export const draftList = list<DraftRow>({
  title: 'Draft',
  list: 'draft',
  empty: () => 'This plan has no steps. Press esc to go back.',
  columns: draftColumns,
  panes: [
    {
      title: 'Step',
      lines: ({ step }) => [
        ...paragraphs(step.description),
        ...Object.entries({
          agent: step.agent,
          gives: step.expected_output,
          tools: step.mcps.join(', '),
          skills: step.skills.join(', '),
          why: step.rationale,
        }).flatMap(([label, text]) => (text ? [[say(label.padEnd(7), 'accent'), say(text)]] : [])),
      ],
    },
  ],
  actions: [
    onRow<DraftRow>({
      keys: ['e'],
      label: 'edit',
      help: "Change the step's wording, agent, tools or skills",
      run: async (session, row) => (await wizards()).editStep(session, row),
    }),
    onRow<DraftRow>({
      keys: ['r'],
      label: 'run plan',
      help: 'Run the whole plan',
      run: (session, { planId }) => runPlan(session, planId),
    }),
    onRow<DraftRow>({
      keys: ['d'],
      label: 'remove',
      help: 'Take the step out',
      run: async (session, row) => (await wizards()).removeStep(session, row),
    }),
  ],
});

type SessionRow = ListedRow<{ turns: number; updated_at: string; last_user_goal?: string }>;

export const sessionsList = list<SessionRow>({
  title: 'Sessions',
  list: '/session list',
  empty: () => 'No sessions yet. One begins with the first plan that is answered.',
  columns: ({ id, item }) => [
    { content: [say(id)], note: item.last_user_goal ?? '' },
    { content: [muted(`${item.turns} asked`)], width: 9, align: 'right' },
    { content: [muted(item.updated_at && day(item.updated_at))], width: 12, from: 66 },
  ],
  panes: [{ title: 'History', command: ({ id }) => ['session', 'show', id] }],
  actions: [
    onRow<Row>({
      keys: ['n'],
      label: 'new plan',
      help: 'Plan a goal in this session',
      run: async (session, { id }) => (await wizards()).newPlan(session, id),
    }),
    onRows<SessionRow>({
      keys: ['d'],
      label: 'clear',
      help: 'Clear its history',
      confirm: (subject) => `Clear the history of ${subject}? That is final.`,
      commands: ({ id }) => [['session', 'reset', id]],
    }),
  ],
});

export interface CatalogItem {
  id: string;
  sort: 'agent' | 'tool' | 'skill';
  about: string;
  hidden?: string;
}

export const catalogList = list<ListedRow<CatalogItem>>({
  title: 'Catalog',
  list: 'given',
  empty: () => 'The catalog is empty. Press esc to go back.',
  columns: ({ id, item: { sort, about, hidden } }) => [
    { content: [hidden ? muted(`· ${sort}`) : say(`✓ ${sort}`, 'good')], width: 7 },
    { content: [say(id)], note: hidden ? `hidden: ${hidden}` : about },
  ],
  panes: [
    { title: 'Info', command: ({ id }) => ['catalog', 'show', id], live: unchanging },
    { title: 'Harness', command: () => ['harness', 'report'] },
  ],
  actions: [
    onRow<ListedRow<CatalogItem>>({
      keys: ['t'],
      label: 'harness',
      help: 'Test this agent, or compare the marked ones, with the harness',
      whyNot: ({ item }) => (item.sort === 'agent' ? undefined : 'The harness tests agents.'),
      run: async (session, row) => (await wizards()).runHarness(session, row),
    }),
  ],
});

export const knowledgeList = list<ListedRow<KbHit>>({
  title: 'Knowledge',
  list: 'knowledge',
  empty: () => 'Nothing is known yet. The answer of each plan is kept here.',
  caption: () => '\\ searches',
  columns: ({ title, item }) => [
    { content: [say(title)], note: item.snippet },
    { content: [muted(day(item.ts))], width: 12, from: 66 },
  ],
  panes: [{ title: 'Answer', reads: 'entry' }],
  actions: [
    onRows<Row>({
      keys: ['d'],
      label: 'forget',
      help: 'Forget it',
      confirm: (subject) => `Forget ${subject}? That is final.`,
      commands: ({ id }) => [['kb', 'forget', id]],
    }),
  ],
});
