import * as z from 'zod';
import { OrchError } from '../../base/errors.js';
import { goals, tasks } from '../../board/records.js';
import type { Project } from '../../project/project.js';
import { amountLine, amountText, capsOf, parseAmount, setCap, splitAccountId } from '../../runs/budget.js';
import {
  type Amount,
  accountIds,
  accounts,
  dayOf,
  readAccount,
  SCOPES,
  type Scope,
  UNITS,
  type Unit,
} from '../../runs/ledger.js';
import { describePause, liftPauses, livePauses } from '../../runs/quota.js';
import { runs } from '../../runs/runs.js';
import { type Block, type Cell, hint, line, span, success, table, warning } from '../blocks.js';
import { anywhere, arg, command, flag, text } from '../command.js';
import { bar } from './bar.js';

const ACCOUNTS_SHOWN = 10;

const amountFlag = (help: string) => flag(z.coerce.string().optional(), help, { value: 'amount' });

export const commands = [
  command({
    path: 'budget show',
    aliases: ['budget'],
    summary: 'Show the caps, and how much of each is spent',
    input: z.object({}),
    run: (_, ctx) => ({ defaults: ctx.store().settings.budget, accounts: cappedAccounts(ctx.store()) }),
    show({ defaults, accounts: found }) {
      const usual = SCOPES.flatMap((scope) => {
        const caps = UNITS.flatMap((unit) =>
          defaults[`${scope}_${unit}`] ? amountText(unit, defaults[`${scope}_${unit}`]) : [],
        );
        return caps.length > 0 ? `${caps.join(' or ')} a ${scope}` : [];
      });
      return [
        line(usual.length > 0 ? `Caps: ${usual.join('; ')}` : 'There is no standing cap.'),
        budgetsTable(found),
        hint('`orch config set budget.day_usd 20` sets a standing cap; `orch budget set` changes one budget.'),
      ];
    },
  }),
  command({
    path: 'budget set',
    summary: 'Set the cap of today, or of one goal, task or run',
    details:
      'It stands in place of the `budget` settings; 0 is no cap. Work that the old cap had stopped goes on in the background.',
    examples: ['orch budget set day --usd 40', 'orch budget set task k3F9 --tokens 500k'],
    input: z.object({
      scope: arg(z.enum(SCOPES), 'Whose budget'),
      id: arg(text().optional(), 'The goal, task or run'),
      usd: amountFlag('The cap in dollars'),
      tokens: amountFlag('The cap in tokens, such as 500k or 2M'),
    }),
    async run({ scope, id, ...given }, ctx) {
      const project = ctx.store();
      const cap: Partial<Amount> = {};
      for (const unit of UNITS) if (given[unit] !== undefined) cap[unit] = amountIn(unit, given[unit]);
      if (Object.keys(cap).length === 0) throw new OrchError('Give --usd, --tokens or both.', { kind: 'usage' });
      const account = setCap(project, accountOf(project, scope, id), cap);
      const after = (await import('./carry-on.js')).carryOn(project);
      return { budget: budgetOf(project, account.id), after };
    },
    show: ({ budget, after }) => [success(`Set the budget of ${budget.name}`), budgetsTable([budget]), ...after],
    json: ({ budget }) => budget,
  }),
  command({
    path: 'quota list',
    aliases: ['quota'],
    summary: 'List the providers that are out of quota, and until when',
    input: z.object({}),
    run: (_, ctx) => livePauses(ctx.store()),
    show: (pauses) =>
      pauses.length === 0
        ? [hint('No provider is out of quota.')]
        : pauses.flatMap((pause) => [warning(describePause(pause)), hint(`  ${pause.reason}`)]),
    quiet: (pauses) => pauses.map(({ provider }) => provider),
  }),
  command({
    path: 'quota clear',
    summary: 'Try a provider again before its reset time',
    input: z.object({ provider: arg(text().optional(), 'As `orch quota` names it; all of them when left out') }),
    run({ provider }, ctx) {
      const project = ctx.store();
      const lifted = liftPauses(project, provider ? [provider] : livePauses(project).map((pause) => pause.provider));
      if (provider && lifted.length === 0)
        throw new OrchError(`"${provider}" is not paused.`, { fix: 'See `orch quota`.' });
      return lifted;
    },
    show: (lifted) =>
      lifted.length === 0
        ? [hint('No provider is out of quota.')]
        : lifted.map(({ provider }) => success(`Work goes to ${provider} again`)),
  }),
].map(anywhere);

function amountIn(unit: Unit, typed: string): number {
  const [found, value] = parseAmount(typed, unit);
  if (found !== unit) throw new OrchError(`--${unit} cannot be "${typed}".`, { kind: 'usage' });
  return value;
}

function accountOf(project: Project, scope: Scope, reference: string | undefined): string {
  if (scope === 'day' && reference === undefined) return `day:${dayOf()}`;
  if (scope === 'day' || reference === undefined) {
    throw new OrchError(scope === 'day' ? "Only today's budget can be set." : `Which ${scope}?`, {
      kind: 'usage',
      fix: `Run \`orch budget set ${scope}${scope === 'day' ? '' : ' <id>'} --usd <amount>\`.`,
    });
  }
  if (scope !== 'run') return `${scope}:${(scope === 'task' ? tasks : goals).need(project, reference).id}`;
  return accountIds(project, { runId: runs.need(project, reference).id }).at(-1) as string;
}

export function budgetOf(project: Project, id: string) {
  const account = readAccount(project, id);
  const [scope, owner] = splitAccountId(id);
  const title = scope === 'day' ? undefined : { task: tasks, goal: goals, run: runs }[scope].get(project, owner)?.title;
  const name = scope === 'day' ? 'today' : `${scope} ${owner}`;
  return { id, name, title, spent: { usd: account.usd, tokens: account.tokens }, cap: capsOf(project, account) };
}

type Budget = ReturnType<typeof budgetOf>;

/** Today's, then the latest of the others that have a cap. */
function cappedAccounts(project: Project): Budget[] {
  const { budget } = project.settings;
  const standing = SCOPES.filter((scope) => scope !== 'day' && (budget[`${scope}_usd`] || budget[`${scope}_tokens`]));
  const capped = ["doc->'$.cap' IS NOT NULL", ...standing.map((scope) => `id GLOB '${scope}:*'`)]
    .map((test) => `SELECT n FROM accounts WHERE ${test}`)
    .join(' UNION ALL ');
  const clause = `WHERE n IN (${capped}) AND id NOT LIKE 'day:%' ORDER BY n DESC LIMIT ?`;
  const others = accounts.select(project, clause, ACCOUNTS_SHOWN);
  return [`day:${dayOf()}`, ...others.map(({ id }) => id)].map((id) => budgetOf(project, id));
}

export function budgetsTable(budgets: Budget[]): Block {
  const rows = budgets.flatMap(({ name, title, spent, cap }): Cell[][] => {
    const capped = UNITS.filter((unit) => cap[unit] > 0);
    if (capped.length === 0) return [[name, amountLine(spent), span('no cap', 'muted'), title]];
    return capped.map((unit) => [
      name,
      `${unit === 'usd' && spent.tokens && !spent.usd ? 'unknown' : amountText(unit, spent[unit])} of ${amountText(unit, cap[unit])}`,
      bar(spent[unit] / cap[unit], spent[unit] >= cap[unit] ? 'bad' : 'good'),
      title,
    ]);
  });
  return table(['', '', '', ''], rows);
}
