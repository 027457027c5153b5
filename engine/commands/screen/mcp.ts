import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRecord } from '../../base/located.js';
import { maskJson } from '../../base/mask.js';
import { serversIn } from '../../mcp/client-config.js';
import { noteAbandoned, storedReport } from '../../mcp/collection/runs.js';
import type { Project } from '../../project/project.js';
import { runs } from '../../runs/runs.js';
import { type Block, hint } from '../blocks.js';
import { readSource, search } from '../mcp/files.js';
import { CONFIG_FILES } from '../mcp/locate.js';
import { showReport } from '../mcp/results.js';
import { latestRun, runSections } from './runs.js';
import type { ListOptions, ServerRow } from './types.js';
import { mappedSection, type Section, searched } from './window.js';

/** Looking through a large repository is slow, so it is repeated only after this many times as long as it took. */
const REST_FACTOR = 50;
/** A search that takes longer goes on behind the last one's list. */
const PATIENCE_MS = 10;
const LAST_FOUND = 'mcp-found';

const restsUntil = new WeakMap<Project, number>();

async function scan({ root }: Project): Promise<ServerRow[]> {
  const row = (file: string) => ({ kind: 'server' as const, id: relative(root, file), file });
  const collections = (await search(root, '.')).map((source): ServerRow => {
    const base = row(source.file);
    if ('unreadable' in source) return { ...base, title: base.id, problem: source.unreadable };
    const { value } = source.document;
    return { ...base, title: isRecord(value) && value.name ? String(value.name) : base.id };
  });
  const configs = await Promise.all(
    CONFIG_FILES.map((name) => join(root, name))
      .filter(existsSync)
      .map(readSource),
  );
  const configured = configs.flatMap((source) =>
    Object.keys(('document' in source && serversIn(source.document.value)) || {}).map((name) => {
      const base = row(source.file);
      return { ...base, id: `${base.id} ${name}`, title: name, server: name };
    }),
  );
  return [...collections, ...configured];
}

async function serverRows(project: Project, afresh: boolean): Promise<ServerRow[]> {
  const known = project.meta.get<ServerRow[]>(LAST_FOUND);
  const start = performance.now();
  if (known && !afresh && start < (restsUntil.get(project) ?? 0)) return known;
  restsUntil.set(project, Number.POSITIVE_INFINITY);
  const found = scan(project)
    .then((rows): ServerRow[] => {
      const text = JSON.stringify(rows, maskJson);
      // The commit has the dashboard read again.
      if (text !== JSON.stringify(known)) project.meta.set(LAST_FOUND, JSON.parse(text));
      return rows;
    })
    .finally(() => restsUntil.set(project, start + (performance.now() - start) * REST_FACTOR));
  return known ? Promise.race([found, sleep(PATIENCE_MS, known)]) : found;
}

/** The project's collections, then the servers of its mcp.json files. */
export async function serverSections(project: Project, options: ListOptions, afresh: boolean): Promise<Section[]> {
  noteAbandoned(project);
  const found = searched(await serverRows(project, afresh), options.search, ({ id, title }) => `${id} ${title}`);
  return [mappedSection(found, (row) => ({ ...row, ...latestRun(project, 'collection', row.file) }))];
}

export function reportSections(project: Project, options: ListOptions): Section[] {
  noteAbandoned(project);
  return runSections(project, 'collection', options);
}

/** The verdict comes first, where a small pane shows it. */
export function describeReport(project: Project, runId: string): Block[] {
  const report = storedReport(project, runId);
  if (!report) return [hint(runs.get(project, runId)?.finished_at ? 'It left no report.' : 'It has not finished.')];
  const blocks = showReport(report, project.root, { noVerbose: false, showResponses: false });
  return [...blocks.slice(-1), ...blocks.slice(1, -1)];
}
