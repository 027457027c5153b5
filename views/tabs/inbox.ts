import type { InboxRow, Row, RunFacts } from '../../engine/commands/screen/types.js';
import { begin, send } from '../../store/commands.js';
import type { Session } from '../../store/session.js';
import { type Action, onRow, onRows } from '../action.js';
import { clock } from '../format.js';
import { START_OF_DIFF, tab } from '../tab.js';
import { muted, paragraphs, say } from '../text.js';
import { rejectTask } from '../wizards/tasks.js';
import { openWizard, plainOptions } from '../wizards/wizard.js';
import { openReview } from './review.js';

const YES = ['approve', 'allow', 'retry', 'continue', 'yes'];
const NO = ['reject', 'deny', 'stop', 'no'];

/** An Approval that names no choices reads the first word of any reply. */
const choicesOf = ({ asks, choices }: InboxRow) =>
  asks === 'approval' && !choices[0] ? ['approve', 'reject'] : choices;
const among = (words: string[]) => (item: InboxRow) =>
  choicesOf(item).find((choice) => words.includes(choice.toLowerCase()));
const unlessAmong = (words: string[]) => (item: InboxRow) =>
  among(words)(item) ? undefined : 'This needs more than a yes or a no. Press r to reply.';
const answer = ({ id }: InboxRow, text = '') => ['inbox', 'answer', id, '--', text];
const hasWork = ({ asks }: InboxRow) => asks === 'review';

export function reply(session: Session, item: InboxRow): void {
  const closed = ['review', 'permission', 'blocked', 'plan'].includes(item.asks);
  const commented = item.asks === 'approval' && item.choices.length > 0;
  const free = closed || commented ? [] : [{ value: '', label: 'In my own words' }];
  openWizard(session, {
    title: item.title,
    intro: item.detail,
    verb: 'send',
    fields: [
      {
        name: 'choice',
        label: 'Answer',
        options: [...plainOptions(item.choices), ...free],
        when: () => !!item.choices[0],
      },
      { name: 'text', label: 'Reply', required: true, when: ({ choice }) => !choice },
      {
        name: 'comment',
        label: 'Comment',
        hint: 'Optional; later steps get it in place of the answer',
        when: () => commented,
      },
    ],
    commands: ({ choice, text, comment }) => [answer(item, comment ? `${choice}: ${comment}` : choice || text)],
  });
}

const answerWith = (key: string, words: string[], help: string) =>
  onRow<Row & Partial<RunFacts>>({
    keys: [key],
    label: ({ ask }) => ask && among(words)(ask),
    help,
    whyNot({ ask }) {
      if (!ask) return 'It is not waiting for an answer.';
      return among(words)(ask) ? undefined : 'This needs more than a yes or a no. Press I, then r to reply.';
    },
    run: (session, { ask }) => ask && begin(session, answer(ask, among(words)(ask))),
  });

/** The inbox's yes and no, for a row whose run waits for one. */
export const answering: Action[] = [
  answerWith('a', YES, 'Say yes to what it asks'),
  answerWith('x', NO, 'Say no to what it asks'),
];

export const inboxTab = tab<InboxRow>({
  title: 'Inbox',
  key: 'I',
  list: 'inbox',
  empty: () =>
    'Nothing needs you. Reviews, approvals, questions and permission requests arrive here. Press esc to go back.',
  columns: ({ asks, title, at }) => [
    { content: [say(`▲ ${asks}`, 'warn')], width: 12 },
    { content: [say(title)] },
    { content: [muted(clock(at, 5))], width: 5 },
  ],
  panes: [
    {
      title: 'Request',
      lines: ({ title, detail, choices }) => [
        ...paragraphs(title, 'strong'),
        ...(detail && detail !== title ? paragraphs(detail) : []),
        ...(choices.length > 0 ? [[muted(`Answers: ${choices.join(', ')}`)]] : []),
      ],
    },
    {
      title: 'Diff',
      for: hasWork,
      command: ({ taskId = '' }) => ['task', 'diff', taskId],
      glance: START_OF_DIFF,
      preview: ({ asks }) => (asks === 'review' ? ['--saved'] : undefined),
    },
    { title: 'Checks', for: hasWork, reads: 'checks' },
    { title: 'Task', for: hasWork, command: ({ taskId = '' }) => ['task', 'show', taskId] },
    { title: 'Graph', for: ({ step, planId }) => !!(step ?? planId), reads: 'steps' },
    { title: 'Plan', for: ({ planId }) => !!planId, command: ({ planId = '' }) => ['plan', 'show', planId] },
    { title: 'Output', for: ({ runId }) => runId !== undefined, reads: 'log' },
  ],
  firstPane: ({ planId }) => (planId ? 'Plan' : 'Request'),
  opens: ({ planId }) => (planId ? { list: 'Draft', of: planId, title: 'Inbox' } : undefined),
  actions: [
    onRows<InboxRow>({
      keys: ['a'],
      label: among(YES),
      help: 'Say yes: approve, allow once, retry or continue',
      whyNot: unlessAmong(YES),
      commands: (item) => [answer(item, among(YES)(item))],
    }),
    onRow<InboxRow>({
      keys: ['x'],
      label: among(NO),
      help: 'Say no: reject, deny or stop',
      whyNot: unlessAmong(NO),
      run: (session, item) =>
        hasWork(item) && item.taskId
          ? rejectTask(session, { id: item.taskId, title: item.title })
          : send(session, [answer(item, among(NO)(item))]),
    }),
    onRow<InboxRow>({
      keys: ['v'],
      label: 'review',
      help: 'Review its diff line by line, and comment',
      whyNot: (item) => (hasWork(item) ? undefined : 'This has no work to review.'),
      run: (session, { taskId = '', title }) => openReview(session, { id: taskId, title }),
    }),
    onRow<InboxRow>({
      keys: ['r'],
      label: ({ asks }) => (asks === 'review' ? undefined : asks === 'permission' ? 'always…' : 'reply'),
      help: 'Reply with any of its answers, such as always, or in your own words',
      run: reply,
    }),
  ],
});
