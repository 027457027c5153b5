import { formatDuration } from '../engine/base/time.js';
import type { Tone } from '../engine/commands/blocks.js';
import type { DraftRow, Line, RunFacts, Standing, StepRow } from '../engine/commands/screen/types.js';
import { compact, elapsed, spinner } from './format.js';
import { type Column, muted, paragraphs, say } from './text.js';

// How runs and their steps look, on every tab that has them.

const STANDINGS: Record<Standing['status'], [glyph: string, word: string, tone?: Tone]> = {
  pending: ['◌', 'pending', 'muted'],
  running: ['', 'running', 'accent'],
  waiting: ['▲', 'waiting', 'warn'],
  succeeded: ['✓', 'done', 'good'],
  failed: ['✗', 'failed', 'bad'],
  cancelled: ['·', 'cancelled', 'muted'],
  skipped: ['·', 'skipped', 'muted'],
  no_action: ['·', 'no action', 'muted'],
};

export const stateColumn = (text: string, tone?: Tone): Column => ({ content: [say(text, tone)], width: 11 });

export function statusColumn(standing: Standing | undefined, now: number, asks?: unknown): Column {
  if (asks) return stateColumn('▲ asks you', 'warn');
  if (!standing) return stateColumn('◌ not run', 'muted');
  const [glyph, word, tone] = STANDINGS[standing.status];
  return stateColumn(`${glyph || spinner(now)} ${word}`, tone);
}

export const isLive = (standing?: Standing): boolean =>
  standing?.status === 'running' || standing?.status === 'waiting';

function took(standing: Standing | undefined, now: number): string {
  const { started_at, finished_at, status } = standing ?? {};
  if (!started_at) return '';
  if (finished_at) return formatDuration(Date.parse(finished_at) - Date.parse(started_at));
  return status === 'running' ? elapsed(started_at, now) : '';
}

export const dollars = (cost: number): string => `$${cost.toFixed(cost < 0.001 ? 4 : cost < 0.1 ? 3 : 2)}`;

/** Time, then money, or tokens where the price is unknown. */
export function costColumns(standing: Standing | undefined, now: number, moneyFrom = 50): Column[] {
  const { cost_usd, tokens } = standing ?? {};
  const spent = cost_usd ? dollars(cost_usd) : tokens ? `${compact(tokens)} tok` : '';
  return [
    { content: [say(took(standing, now))], width: 7, align: 'right' },
    { content: [muted(spent)], width: 8, from: moneyFrom, align: 'right' },
  ];
}

/** A worker in a word or two: a Job's node once it has one. The detail has the whole name. */
export const placeTag = (where?: string) =>
  muted(where ? `  @${where.replace(/^job \S+(?: on (.*))?$/, (_, node) => node ?? 'cluster')}` : '');

export const placeLine = (where?: string): Line[] => (where ? paragraphs(`In ${where}`, 'muted') : []);

export const stepColumns = (
  { state, ask, rails, title, type, attempts = 1, rejected, where }: StepRow,
  now: number,
): Column[] => [
  rejected ? stateColumn('✗ rejected', 'warn') : statusColumn(state, now, ask),
  { content: [say(rails, 'accent'), say(title), muted(attempts > 1 ? `  try ${attempts}` : ''), placeTag(where)] },
  { content: [muted(type)], width: 13, from: 66, grows: true },
  ...costColumns(state, now),
];

export const draftColumns = ({ rails, title, step }: DraftRow): Column[] => [
  { content: [say(rails, 'accent'), say(title)], note: step.description },
  { content: [say(step.agent), muted(step.mcps.length > 0 ? ` +${step.mcps.length}` : '')], width: 16, grows: true },
  {
    content: [muted(step.estimate_usd === undefined ? '' : `~${dollars(step.estimate_usd)}`)],
    width: 8,
    from: 66,
    align: 'right',
  },
];

/** The question that it waits on, or else why it failed. */
export function troubleOf({ ask }: Partial<RunFacts>, standing?: Standing): Line[] {
  if (ask) return paragraphs(`▲ ${ask.title}`, 'warn');
  const { error, status } = standing ?? {};
  if (!error) return [];
  return (status === 'failed' ? paragraphs(`✗ ${error}`, 'bad') : paragraphs(error, 'muted')).slice(0, 3);
}
