import type { Agent } from '../../engine/board/records.js';
import { ask } from '../../store/commands.js';
import type { Answers, Field } from '../../store/form.js';
import type { Session } from '../../store/session.js';
import { selectedRow } from '../../store/state.js';
import type { AdapterChoice } from '../../store/transport.js';
import { agentOptions, changes, flags, openWizard, prefilled } from './wizard.js';

interface Template {
  key: string;
  name: string;
  summary: string;
  agents?: { name: string }[];
}

const POLICIES = [
  { value: '', label: "The project's default" },
  { value: 'suggest', label: 'suggest', note: 'Lands by itself when there are checks and all pass' },
  { value: 'manual', label: 'manual', note: 'Always waits for you' },
  { value: 'auto', label: 'auto', note: 'Lands by itself unless a check fails' },
];

const REQUIRES = { name: 'requires', label: 'Requires', hint: 'MCP collections that must pass first (optional)' };

const MODEL_HINT = 'The default of its program or API';

const isRemote = ({ adapter }: Answers): boolean => adapter === 'a2a';

function describeAdapter({ name, title, installed, takesCommand, install, api }: AdapterChoice): string {
  if (api) return api;
  if (name === 'a2a') return 'A remote agent that speaks A2A';
  if (name === 'plugin') return 'An ES module of your own; its path is the command';
  if (takesCommand) return name === 'shell' ? 'A command of your own' : 'Any command that speaks ACP';
  return installed ? title : `Not installed: ${install}`;
}

/** What runs an agent: the project's usual adapter, with installed ones first, then only the fields that it takes. */
async function runnerFields(session: Session, withModel: boolean): Promise<Field[]> {
  const all = await session.transport.adapters();
  const usual = await ask<{ value: string | null }>(session, ['config', 'get', 'defaults.agent.adapter']);
  const chosen = ({ adapter }: Answers) => all.find(({ name }) => name === adapter);
  const options = all
    .toSorted((a, b) => Number(b.installed) - Number(a.installed))
    .map((adapter) => ({ value: adapter.name, label: adapter.name, note: describeAdapter(adapter) }));
  return [
    { name: 'adapter', label: 'Runs on', options, initial: usual.value ?? undefined },
    { name: 'command', label: 'Command', required: true, when: (answers) => chosen(answers)?.takesCommand ?? false },
    { name: 'url', label: 'URL', hint: '/a2a discover finds those on this machine', required: true, when: isRemote },
    {
      name: 'model',
      label: 'Model',
      hint: MODEL_HINT,
      when: (answers) => !isRemote(answers) && !!(withModel ? chosen(answers)?.takesModel : chosen(answers)?.api),
    },
  ];
}

const agentFields = async (session: Session): Promise<Field[]> => [
  { name: 'name', label: 'Name', hint: 'Backend, QA, Reviewer…', required: true },
  ...(await runnerFields(session, true)),
  { name: 'role', label: 'Role', hint: 'What it is for, and how it should work (optional)' },
  { name: 'approval-policy', label: 'Approval', options: POLICIES },
  { name: 'fallback', label: 'Fallback', hint: 'An agent or adapter to carry on when out of quota (optional)' },
];

export async function newAgent(session: Session): Promise<void> {
  openWizard(session, {
    title: 'New agent',
    fields: await agentFields(session),
    commands: ({ name = '', ...rest }) => [['agent', 'add', ...flags(rest), '--', name]],
    shows: 'Agents',
  });
}

export async function editAgent(session: Session, { id }: { id: string }): Promise<void> {
  const { name, adapter, role = '', config } = await ask<Agent>(session, ['agent', 'status', id]);
  const { command = '', model = '', fallback = '', approval_policy: policy = '' } = config;
  const before = {
    name,
    adapter,
    role,
    command,
    fallback,
    requires: config.requires?.join(',') ?? '',
    [isRemote({ adapter }) ? 'url' : 'model']: model,
    'approval-policy': policy,
  };
  openWizard(session, {
    title: `Edit ${name}`,
    fields: prefilled([...(await agentFields(session)), REQUIRES], before),
    // A change of adapter drops the model and the command, so those that the form shows are sent again.
    commands: (answers) =>
      changes(
        ['agent', 'edit', id],
        answers,
        answers.adapter === adapter ? before : { ...before, command: '', model: '' },
      ),
  });
}

export async function hireAgent(session: Session): Promise<void> {
  const templates = await ask<Template[]>(session, ['agent', 'shop', '--list']);
  const options = templates.map(({ key, name, summary }) => ({ value: key, label: name, note: summary }));
  openWizard(session, {
    title: 'Agent shop',
    verb: 'hire',
    fields: [
      { name: 'template', label: 'Agent', options },
      { name: 'name', label: 'Name', hint: "The template's own" },
      ...(await runnerFields(session, false)),
    ],
    commands: ({ template = '', ...rest }) => [['agent', 'shop', template, ...flags(rest)]],
    shows: 'Agents',
  });
}

export async function deployOrg(session: Session): Promise<void> {
  const options = (await ask<Template[]>(session, ['org', 'list'])).map(({ key, name, summary, agents = [] }) => ({
    value: key,
    label: name,
    note: `${summary}\n${agents.map((agent) => agent.name).join(', ')}`,
  }));
  const staffed = (session.get().screen?.summary.agents ?? 0) > 0;
  openWizard(session, {
    title: 'Deploy a team',
    verb: 'deploy',
    fields: [
      { name: 'template', label: 'Team', options, initial: 'startup-mvp' },
      { name: 'goal', label: 'Goal', hint: 'What to deliver. With a goal, the team starts at once' },
      ...(staffed ? [{ name: 'prefix', label: 'Prefix', hint: 'A word before every name, if some are taken' }] : []),
      ...(await runnerFields(session, false)),
    ],
    commands: ({ template = '', ...rest }) => [['org', 'deploy', template, ...flags(rest)]],
    shows: 'Agents',
  });
}

const selectedAgent = (session: Session): string | undefined => {
  const row = selectedRow(session.get());
  return row?.kind === 'agent' ? row.id : undefined;
};

export async function newTeam(session: Session): Promise<void> {
  const options = await agentOptions(session);
  openWizard(session, {
    title: 'New team',
    fields: [
      { name: 'name', label: 'Name', required: true },
      { name: 'lead', label: 'Lead', options, initial: selectedAgent(session) },
      { name: 'members', label: 'Members', options, several: true },
    ],
    commands: ({ name = '', ...rest }) => [['team', 'create', ...flags(rest), '--', name]],
  });
}

export async function writeMessage(session: Session): Promise<void> {
  const options = [{ value: '', label: 'Everyone' }, ...(await agentOptions(session))];
  openWizard(session, {
    title: 'Message',
    intro: "It goes into the agent's next prompt.",
    verb: 'send',
    fields: [
      { name: 'to', label: 'To', options, initial: selectedAgent(session) },
      { name: 'body', label: 'Message', required: true },
    ],
    commands: ({ to, body = '' }) => [to ? ['msg', 'send', to, '--', body] : ['msg', 'broadcast', '--', body]],
  });
}
