import type { Goal, Task } from '../../engine/board/records.js';
import { ask } from '../../store/commands.js';
import type { Field } from '../../store/form.js';
import type { Session } from '../../store/session.js';
import { agentOptions, changes, flags, openWizard, optionalPick, prefilled } from './wizard.js';

const PRIORITIES = ['urgent', 'high', 'normal', 'low'].map((word, index) => ({
  value: String(index + 1),
  label: `P${index + 1} ${word}`,
}));

const REVIEWERS = [
  { value: 'auto', label: 'An agent of another vendor' },
  { value: 'none', label: 'No agent' },
];

async function taskFields(session: Session, goalId?: string): Promise<Field[]> {
  const goals = (await ask<Goal[]>(session, ['goal', 'list']))
    .filter(({ id, status }) => status === 'active' || status === 'paused' || id === goalId)
    .map(({ id, title }) => ({ value: id, label: title }));
  const staff = await agentOptions(session);
  return [
    { name: 'title', label: 'Title', hint: 'What to do, in a line', required: true },
    { name: 'description', label: 'Description', hint: 'How to tell that it is done (optional)' },
    { name: 'priority', label: 'Priority', options: PRIORITIES },
    ...optionalPick('assignee', 'Agent', 'Whoever fits best', staff),
    ...optionalPick('goal-id', 'Goal', 'None', goals),
    ...optionalPick('review-by', 'Reviewer', "The project's default", staff[1] ? [...REVIEWERS, ...staff] : []),
  ];
}

export async function newTask(session: Session): Promise<void> {
  const usual = await ask<{ value: number }>(session, ['config', 'get', 'defaults.task.priority']);
  openWizard(session, {
    title: 'New task',
    fields: prefilled(await taskFields(session), { priority: String(usual.value) }),
    commands: ({ title = '', ...rest }) => [['task', 'add', ...flags(rest), '--', title]],
    shows: 'Tasks',
  });
}

export async function editTask(session: Session, { id }: { id: string }): Promise<void> {
  const task = await ask<Task>(session, ['task', 'show', id]);
  const { title, description, priority, assignee = '', goalId = '', review_by = '' } = task;
  const before = {
    title,
    description,
    priority: String(priority),
    assignee,
    'goal-id': goalId,
    'review-by': review_by,
  };
  openWizard(session, {
    title: `Edit ${id}`,
    fields: prefilled(await taskFields(session, goalId), before),
    commands: (answers) => changes(['task', 'edit', id], answers, before),
  });
}

export function rejectTask(session: Session, { id, title }: { id: string; title: string }): void {
  openWizard(session, {
    title: `Reject: ${title}`,
    intro: 'The work stays. The agent is told your reason at its next attempt.',
    verb: 'reject',
    fields: [{ name: 'reason', label: 'Reason', hint: 'What to do differently' }],
    commands: (answers) => [['task', 'reject', id, ...flags(answers)]],
  });
}

const goalFields = async (session: Session): Promise<Field[]> => [
  { name: 'title', label: 'Title', hint: 'What to achieve', required: true },
  { name: 'description', label: 'Description', hint: 'What done looks like (optional)' },
  ...optionalPick('assignee', 'Lead', 'Any autonomous agent', await agentOptions(session)),
];

export async function newGoal(session: Session): Promise<void> {
  const teams = await ask<{ lead_agent_id: string; status: string }[]>(session, ['team', 'list']);
  const lead = teams.find(({ status }) => status === 'active')?.lead_agent_id ?? '';
  openWizard(session, {
    title: 'New goal',
    intro: 'Its lead splits it into tasks and reviews them, while orch is watching.',
    fields: prefilled(await goalFields(session), { assignee: lead }),
    commands: ({ title = '', ...rest }) => [['goal', 'add', ...flags(rest), '--', title]],
    shows: 'Goals',
  });
}

export async function editGoal(session: Session, { id }: { id: string }): Promise<void> {
  const { title, description, assignee = '' } = await ask<Goal>(session, ['goal', 'show', id]);
  const before = { title, description, assignee };
  openWizard(session, {
    title: `Edit ${id}`,
    fields: prefilled(await goalFields(session), before),
    commands: (answers) => changes(['goal', 'update', id], answers, before),
  });
}
