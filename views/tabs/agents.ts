import { statusSpan } from '../../engine/commands/blocks.js';
import type { AgentRow } from '../../engine/commands/screen/types.js';
import { onRow, onRows } from '../action.js';
import { compact, spinner } from '../format.js';
import { tab } from '../tab.js';
import { muted, say } from '../text.js';
import { editAgent, newAgent, newTeam } from '../wizards/agents.js';

const GLYPHS = { idle: '○', error: '✗', disabled: '·' };

export const agentsTab = tab<AgentRow>({
  title: 'Agents',
  key: 'A',
  list: 'agents',
  empty: () => 'No agents yet. Press h to hire one from the shop, o to deploy a whole team, or n to make your own.',
  columns: ({ status, title, adapter, autonomous, teams, task, stats, mail }, { now }) => [
    {
      content: [say(`${status === 'running' ? spinner(now) : GLYPHS[status]} ${status}`, statusSpan(status).tone)],
      width: 10,
    },
    {
      content: [say(title), muted(`${autonomous ? ' auto' : ''}${mail ? ` @${mail}` : ''}${task ? `  ${task}` : ''}`)],
    },
    { content: [say(teams.map(({ name, leads }) => (leads ? `★ ${name}` : name)).join(', '))], width: 14, grows: true },
    { content: [muted(adapter)], width: 8, from: 68 },
    {
      content: [
        say(`✓${stats.tasks_completed}`, stats.tasks_completed ? 'good' : 'muted'),
        say(` ✗${stats.tasks_failed}`, stats.tasks_failed ? 'bad' : 'muted'),
      ],
      width: 8,
      align: 'right',
    },
    { content: [muted(`${compact(stats.tokens_used ?? 0)} tok`)], width: 9, from: 84, align: 'right' },
  ],
  panes: [
    { title: 'Info', command: ({ id }) => ['agent', 'status', id] },
    { title: 'Output', reads: 'log' },
    { title: 'Messages', command: ({ id }) => ['msg', 'list', '--agent', id] },
    { title: 'Teams', command: () => ['team', 'list'] },
  ],
  firstPane: ({ status }) => (status === 'running' ? 'Output' : 'Info'),
  actions: [
    { keys: ['n'], label: 'new', help: 'Add an agent', slash: ['agent add'], run: newAgent },
    onRows<AgentRow>({
      keys: ['s'],
      label: 'stop',
      help: 'Stop it now, which fails its task',
      slash: ['agent stop'],
      whyNot: ({ task, title }) => (task ? undefined : `${title} is not running.`),
      confirm: (subject) => `Stop ${subject}? The task fails, and its work is kept.`,
      commands: ({ id }) => [['agent', 'stop', id]],
    }),
    onRow<AgentRow>({ keys: ['e'], label: 'edit', help: 'Edit it', slash: ['agent edit'], run: editAgent }),
    onRows<AgentRow>({
      keys: ['u'],
      label: 'autonomy',
      help: 'Let it find its own work, or stop that',
      slash: ['agent autonomous'],
      commands: ({ id }) => [['agent', 'autonomous', id]],
    }),
    onRows<AgentRow>({
      keys: ['p'],
      label: ({ status }) => (status === 'disabled' ? 'enable' : undefined),
      help: 'Disable it, or enable it',
      commands: ({ id, status }) => [['agent', status === 'disabled' ? 'enable' : 'disable', id]],
    }),
    onRows<AgentRow>({
      keys: ['d'],
      label: 'delete',
      help: 'Remove it; z brings it back',
      slash: ['agent delete', 'agent remove'],
      whyNot: ({ task, title }) => (task ? `${title} is running. Press s to stop it first.` : undefined),
      commands: ({ id }) => [['agent', 'remove', id]],
    }),
    {
      keys: ['t'],
      label: 'team',
      help: 'Make a team',
      slash: ['team create'],
      whyNot: ({ screen }) => (screen?.summary.agents ? undefined : 'A team needs an agent to lead it.'),
      run: newTeam,
    },
  ],
});
