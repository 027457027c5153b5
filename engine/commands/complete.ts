import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { mask } from '../base/mask.js';
import { oneLine } from '../base/text.js';
import type { Project } from '../project/project.js';
import { type Command, offeredOn, type Surface } from './command.js';
import { type CompletionKind, type Field, fieldsOf } from './fields.js';
import { GLOBAL_FLAGS, takeOptions } from './options.js';
import { flagSpellings } from './parse.js';
import { nextWords, route } from './route.js';
import type { CommandTable } from './table.js';

export interface Completion {
  /** Replaces the word being typed. It may hold spaces, and so need quoting. */
  value: string;
  help: string;
}

export interface CompletionScope {
  table: CommandTable;
  surface: Surface;
  project?: Project;
  /** For file names; the project's root when absent. */
  cwd?: string;
}

const MOST = 200;

const typedStart = (column: string) => `lower(substr(${column}, 1, length(?1))) = lower(?1)`;
/** For a long table: the records that are `open`, and as many of the others as could be offered, from its index of ids. */
const openOrLatest = (table: string, open: string) =>
  `${table} WHERE n IN (SELECT n FROM ${table} WHERE ${open}
    UNION ALL SELECT * FROM (SELECT n FROM ${table} WHERE ${typedStart('id')} ORDER BY +n DESC LIMIT ${MOST}))`;

/** Open records come first, then the newest. */
const RECORDS: Record<Exclude<Extract<CompletionKind, string>, 'file' | 'target'>, string> = {
  task: `id AS value, title AS help, n, status IN ('done', 'cancelled') AS closed
    FROM ${openOrLatest('tasks', "status IN ('todo', 'retrying', 'in_progress', 'review', 'failed')")}`,
  goal: "id AS value, title AS help, n, status != 'active' AS closed FROM goals",
  agent: 'name AS value, status AS help, n, 0 AS closed FROM agents UNION ALL SELECT id, name, n, 1 FROM agents',
  team: 'name AS value, status AS help, n, 0 AS closed FROM teams UNION ALL SELECT id, name, n, 1 FROM teams',
  run: `id AS value, title AS help, n, status != 'running' AS closed FROM ${openOrLatest('runs', "status = 'running'")}`,
  workflow: `entry.value->>'$.summary.name' AS value, entry.value->>'$.summary.description' AS help, 0 AS n, 0 AS closed
    FROM meta, json_each(meta.value) AS entry WHERE meta.key = 'workflow-index'`,
  plan: "id AS value, doc->>'$.request.goal' AS help, n, status != 'draft' AS closed FROM plans",
  message: "id AS value, doc->>'$.subject' AS help, n, 0 AS closed FROM messages",
  context: "id AS value, '' AS help, n, 0 AS closed FROM context",
  inbox: "id AS value, doc->>'$.title' AS help, n, 0 AS closed FROM inbox WHERE status = 'open'",
};

/** What the last of `words` could become. That word is empty when a new one is being started. */
export async function complete(words: string[], scope: CompletionScope): Promise<Completion[]> {
  const typed = words.at(-1) ?? '';
  const before = takeOptions(words.slice(0, -1)).words;
  const found = await candidates(before[0] === 'help' ? before.slice(1) : before, typed, scope);
  return found
    .filter(({ value }) => value.toLowerCase().startsWith(typed.toLowerCase()) && value === oneLine(value))
    .slice(0, MOST)
    .map(({ value, help }) => ({ value, help: mask(oneLine(help ?? '')) }));
}

async function candidates(before: string[], typed: string, scope: CompletionScope): Promise<Completion[]> {
  const globals = typed.startsWith('-') ? GLOBAL_FLAGS.map(({ name, help }) => ({ value: `--${name}`, help })) : [];
  const nouns = Object.entries(scope.table).filter(([, noun]) => !noun.hidden);
  if (before.length === 0) return [...nouns.map(([value, { summary }]) => ({ value, help: summary })), ...globals];
  if (!nouns.some(([noun]) => noun === before[0]?.toLowerCase())) return [];

  const found = await route(scope.table, before);
  const below = found.rest.length > 0 ? [] : found.below.filter((command) => offeredOn(command, scope.surface));
  const verbs = [...nextWords({ ...found, below })].map(([value, help]) => ({ value, help }));
  return [...verbs, ...(found.command ? await within(found.command, found.rest, typed, scope) : []), ...globals];
}

async function within(command: Command, rest: string[], typed: string, scope: CompletionScope): Promise<Completion[]> {
  const fields = fieldsOf(command.input);
  const flags = flagSpellings(fields);
  const takingValue = (word = '') => (flags.get(word)?.type === 'boolean' ? undefined : flags.get(word));

  const open = takingValue(rest.at(-1));
  if (open) return valuesOf(open, '', typed, scope);
  const [, name, value = ''] = /^(--[^=]+)=(.*)/.exec(typed) ?? [];
  const inline = takingValue(name);
  if (inline) return valuesOf(inline, `${name}=`, value, scope);
  if (typed.startsWith('-')) {
    return fields
      .filter(({ positional }) => !positional)
      .map(({ name, fallback, help }) => ({ value: `--${fallback === true ? 'no-' : ''}${name}`, help }));
  }

  const given = rest.filter((word, index) => !word.startsWith('-') && !takingValue(rest[index - 1])).length;
  const positionals = fields.filter(({ positional }) => positional);
  const field = positionals[given] ?? positionals.find((each) => each.rest);
  return field ? valuesOf(field, '', typed, scope) : [];
}

async function valuesOf(field: Field, lead: string, typed: string, scope: CompletionScope): Promise<Completion[]> {
  const earlierItems = field.type === 'list' ? typed.slice(0, typed.lastIndexOf(',') + 1) : '';
  const values = await lookUp(field, typed.slice(earlierItems.length), scope);
  return values.map(({ value, help }) => ({ value: lead + earlierItems + value, help }));
}

async function lookUp(
  { complete: kind, choices }: Pick<Field, 'complete' | 'choices'>,
  start: string,
  scope: CompletionScope,
): Promise<Completion[]> {
  if (typeof kind !== 'string') return ((await kind?.()) ?? choices ?? []).map((value) => ({ value, help: '' }));
  if (kind === 'file') return files(scope.cwd ?? scope.project?.root ?? '.', start);
  if (kind === 'target') {
    const kinds = ['task', 'workflow', ...(/[./]/.test(start) ? (['file'] as const) : [])] as const;
    return (await Promise.all(kinds.map((one) => lookUp({ complete: one }, start, scope)))).flat();
  }
  const sql = `SELECT value, help FROM (SELECT ${RECORDS[kind]})
    WHERE ${typedStart('value')} ORDER BY closed, n DESC LIMIT ${MOST}`;
  return scope.project?.db.all<Completion>(sql, start) ?? [];
}

function files(cwd: string, start: string): Completion[] {
  const folder = start.slice(0, start.lastIndexOf('/') + 1);
  try {
    return readdirSync(resolve(cwd, folder), { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.') || start[folder.length] === '.')
      .map((entry) => ({ value: `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`, help: '' }));
  } catch {
    // What has been typed so far is not a folder.
    return [];
  }
}
