import { rmSync } from 'node:fs';
import * as z from 'zod';
import { OrchError } from '../../base/errors.js';
import { listWorkflows } from '../../workflow/registry.js';
import { forgetVersion } from '../../workflow/triggers/last-good.js';
import { covers, listProfiles, needProfile, switchProfile } from '../../workflow/triggers/profiles.js';
import { type Block, fields, heading, hint, span, statusSpan, success, table, warning } from '../blocks.js';
import { anywhere, arg, type Context, command, text } from '../command.js';
import { withFormat } from '../format.js';
import { withServer } from '../remote/verb.js';
import { libraryOf } from './library.js';

async function profilesOf(ctx: Context) {
  const library = await libraryOf(ctx);
  const entries = await listWorkflows(library);
  return (await listProfiles(library)).map((profile) => ({
    ...profile,
    workflows: entries.filter((entry) => covers(profile, entry)).map(({ name }) => name),
  }));
}

type Shown = Awaited<ReturnType<typeof profilesOf>>[number];

const profileFor = async (ctx: Context, reference: string) => needProfile(await profilesOf(ctx), reference);

const named = () => z.object({ profile: arg(text(), 'A profile, by name or id') });

const stateSpan = ({ active, by }: Shown) => [
  statusSpan(active ? 'active' : 'inactive'),
  span(by === 'file' ? '' : ` by ${by}`, 'muted'),
];

const scheduleText = ({ schedule }: Shown) =>
  schedule &&
  `${schedule.windows.map(({ days, startTime, endTime }) => `${days} ${startTime}-${endTime}`).join('; ')} ${schedule.timezone ?? ''}`;

const remarks = ({ name, problem, warnings }: Shown): Block[] => [
  ...(problem ? [warning(`${name} is broken; its last good version, if any, is in use. ${problem}`)] : []),
  ...warnings.map(warning),
];

const switching = (verb: string, active: boolean | undefined, summary: string) =>
  command({
    path: `profiles ${verb}`,
    summary,
    input: named(),
    async run({ profile }, ctx) {
      const { id } = needProfile(await listProfiles(await libraryOf(ctx)), profile);
      switchProfile(ctx.store(), id, active);
      return profileFor(ctx, id);
    },
    show: ({ id, name, active: now, by, schedule }) => [
      success(`${name} is ${now ? 'active' : 'inactive'}.`),
      ...(schedule && by === 'hand' ? [hint(`It stays so until \`orch profiles auto ${id}\`.`)] : []),
    ],
  });

export const commands = [
  command({
    path: 'profiles list',
    aliases: ['profiles'],
    summary: 'List the profiles, which say whose triggers are live',
    input: z.object({}),
    run: (_, ctx) => profilesOf(ctx),
    show: (profiles) => [
      table(
        ['Id', 'Name', 'State', 'Workflows', 'Schedule'],
        profiles.map((one) => [one.id, one.name, stateSpan(one), one.workflows.length, scheduleText(one)]),
      ),
      ...profiles.flatMap(remarks),
    ],
  }),
  command({
    path: 'profiles get',
    summary: 'Show a profile and the workflows that it covers',
    input: named(),
    run: ({ profile }, ctx) => profileFor(ctx, profile),
    show: (profile) => [
      heading(profile.name),
      fields([
        ['Id', profile.id],
        ['About', profile.description],
        ['File', profile.file],
        ['State', stateSpan(profile)],
        ['Schedule', scheduleText(profile)],
        ['Tags', profile.filter.tags.join(', ')],
        ['Also', profile.filter.orchestrationIds.join(', ')],
        ['Except', profile.filter.excludeOrchestrationIds.join(', ')],
        ['Workflows', profile.workflows.join(', ') || 'none'],
      ]),
      ...remarks(profile),
    ],
  }),
  switching('activate', true, 'Turn a profile on, whatever its schedule says'),
  switching('deactivate', false, 'Turn a profile off, whatever its schedule says'),
  switching('auto', undefined, 'Hand a profile back to its schedule'),
  command({
    path: 'profiles delete',
    summary: "Delete a profile's file",
    input: named(),
    async run({ profile: reference }, ctx) {
      const profile = await profileFor(ctx, reference);
      const { id, name, file } = profile;
      if (!file) throw new OrchError(`${name} has no file.`, { fix: `Use \`orch profiles deactivate ${id}\`.` });
      const deleted = await ctx.confirm(`Delete ${file}?`);
      if (deleted) {
        rmSync(file);
        forgetVersion(ctx.store(), file);
        switchProfile(ctx.store(), id, undefined);
      }
      return { ...profile, deleted };
    },
    show: ({ name, deleted }) => [deleted ? success(`Deleted ${name}.`) : hint('Nothing was deleted.')],
  }),
]
  .map(withServer)
  .map(withFormat)
  .map(anywhere);
