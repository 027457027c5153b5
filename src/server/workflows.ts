import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Hono } from 'hono';
import * as z from 'zod';
import { writeAtomic } from '../../engine/base/files.js';
import { slug } from '../../engine/base/text.js';
import type { Changes } from '../../engine/commands/remote/events.js';
import { entryFor } from '../../engine/commands/workflow/library.js';
import { runs } from '../../engine/runs/runs.js';
import { loadConfig } from '../../engine/workflow/config.js';
import { parseDocument } from '../../engine/workflow/format/document.js';
import { inspectWorkflow, loadWorkflow, needValid } from '../../engine/workflow/format/load.js';
import { workflowRuns } from '../../engine/workflow/run/records.js';
import type { Site } from './part.js';
import { bodyOf, checked, sendJson, withParams } from './request.js';
import { answer, perform } from './rest.js';

const MOST_ROWS = 1000;

const entryOf = ({ cwd, project }: Site, reference: string) => entryFor({ cwd, store: () => project }, reference);

/** Keeps a valid workflow, given as JSON or YAML, in the project's state folder. Gives its file. */
export async function saveWorkflow({ project, cwd }: Site, text: string): Promise<string> {
  const folder = join(project.dir, 'workflows');
  const ending = text.trimStart().startsWith('{') ? 'json' : 'yaml';
  const draft = join(folder, `sent.${ending}`);
  const { workflow } = needValid(inspectWorkflow(await parseDocument(text, draft), draft, await loadConfig(cwd)));
  const file = join(folder, `${slug(workflow.name, 100) || 'workflow'}.${ending}`);
  mkdirSync(folder, { recursive: true });
  writeAtomic(file, text);
  return file;
}

/** The routes for workflows and their runs that are not just one command. */
export function workflowRoutes(site: Site, changes: Changes): Hono {
  const { project } = site;
  const api = new Hono().basePath('/api');

  api.post('/orchestrations', async (c) => {
    const { paths } = checked(z.object({ paths: z.array(z.string()).min(1) }), await bodyOf(c));
    // One bad file refuses them all.
    const config = await loadConfig(site.cwd);
    for (const file of paths) await loadWorkflow(resolve(site.cwd, file), config);
    const added: unknown[] = [];
    for (const file of paths) added.push((await perform(site, c, 'register', { file })).data);
    return sendJson(c, added, 201);
  });
  api.post('/orchestrations/json', async (c) => {
    const file = await saveWorkflow(site, await c.req.text());
    return sendJson(c, (await perform(site, c, 'register', { file })).data, 201);
  });
  api.post('/orchestrations/:workflow/run', async (c) => {
    const input = withParams({ params: c.req.query('params'), ...(await bodyOf(c)) });
    const { file } = await entryOf(site, c.req.param('workflow'));
    return answer(site, changes, c, (await perform(site, c, 'run', { ...input, runFile: file })).data);
  });
  api.get('/orchestrations/:workflow/versions', async (c) => {
    const { name, file } = await entryOf(site, c.req.param('workflow'));
    const versions = project.db.all(
      `SELECT definition AS hash, min(started_at) AS firstRun, max(started_at) AS lastRun, count(*) AS runs
        FROM runs JOIN run_inputs ON run_id = id WHERE kind = 'workflow' AND title = ? AND runs.doc->>'$.source' = ?
        GROUP BY definition ORDER BY firstRun DESC`,
      name,
      file,
    );
    return sendJson(c, versions);
  });

  const paging = z.strictObject({
    query: z.string().default(''),
    limit: z.coerce.number().int().min(1).max(MOST_ROWS).default(100),
    offset: z.coerce.number().int().min(0).default(0),
  });
  api.on('GET', ['/history/all', '/history/search'], (c) => {
    const { query, limit, offset } = checked(paging, c.req.query());
    const found = runs.select(
      project,
      `WHERE instr(lower(concat_ws(' ', id, title, status, doc->>'$.output', doc->>'$.error')), lower(?))
        ORDER BY started_at DESC, n DESC LIMIT ? OFFSET ?`,
      query,
      limit,
      offset,
    );
    return sendJson(
      c,
      found.map(({ prompt: _, ...run }) => run),
    );
  });
  api.get('/checkpoints', (c) => {
    const clause = "WHERE status IN ('waiting', 'failed', 'cancelled') AND +kind = 'workflow' ORDER BY n DESC LIMIT ?";
    return sendJson(c, workflowRuns.select(project, clause, MOST_ROWS));
  });
  api.get('/mcps', async (c) => {
    // Their headers, arguments and environments may hold secrets.
    const { mcps } = await loadConfig(site.cwd);
    return sendJson(
      c,
      mcps.map(({ name, type }) => ({ name, type })),
    );
  });

  const error = 'A GET changes nothing. Use POST.';
  const starters = ['/orchestrations/:id/run', '/orchestrations/:id/resume/:run', '/history/:id/:run/retry'];
  api.on('GET', [...starters, '/commands/*'], (c) => c.json({ error }, 405, { Allow: 'POST' }));
  return api;
}
