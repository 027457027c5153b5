import { withParams } from './request.js';

type Body = Record<string, unknown>;

/** `reshape` takes a body that has other names than the command's own. */
export type Route = [route: `${'GET' | 'POST' | 'DELETE'} /${string}`, command: string, reshape?: (body: Body) => Body];

/**
 * Routes under /api that are one command each. A path's parameters, the query and the body together are its input.
 * A GET may name only a command that reads. The first match wins.
 */
export const ROUTES: Route[] = [
  ['GET /orchestrations', 'list'],
  ['POST /orchestrations/scan', 'scan'],
  ['GET /orchestrations/:workflow', 'get'],
  ['DELETE /orchestrations/:workflow', 'remove'],
  ['POST /orchestrations/:workflow/enable', 'enable'],
  ['POST /orchestrations/:workflow/disable', 'disable'],
  ['GET /orchestrations/:workflow/tags', 'tags get'],
  ['POST /orchestrations/:workflow/tags', 'tags add'],
  ['DELETE /orchestrations/:workflow/tags', 'tags remove'],
  ['POST /orchestrations/:id/resume/:run', 'runs resume'],
  [
    'POST /orchestrations/:workflow/runs/:run/respond',
    'respond',
    ({ respondedBy: by, ...body }) => (by ? { by, ...body } : body),
  ],
  ['GET /history', 'runs list'],
  ['GET /history/:id/:run', 'runs get'],
  ['DELETE /history/:id/:run', 'runs delete'],
  ['POST /history/:id/:run/retry', 'runs retry'],
  ['GET /active', 'active'],
  ['POST /active/:id/cancel', 'runs cancel'],
  ['GET /runs/pending', 'pending'],
  ['GET /runs/:id', 'runs get'],
  ['GET /triggers', 'triggers list'],
  ['GET /triggers/:workflow', 'triggers get'],
  ['POST /triggers/:workflow/enable', 'triggers enable'],
  ['POST /triggers/:workflow/disable', 'triggers disable'],
  ['POST /triggers/:workflow/fire', 'triggers fire', withParams],
  ['GET /profiles', 'profiles list'],
  ['GET /profiles/:profile', 'profiles get'],
  ['DELETE /profiles/:profile', 'profiles delete'],
  ['POST /profiles/:profile/activate', 'profiles activate'],
  ['POST /profiles/:profile/deactivate', 'profiles deactivate'],
  ['POST /profiles/:profile/auto', 'profiles auto'],
  ['GET /tags', 'tags list'],
  ['GET /tasks', 'task list'],
  ['GET /tasks/:id', 'task show'],
  ['GET /inbox', 'inbox'],
  ['POST /inbox/:id/answer', 'inbox answer'],
];
