import type { WorkflowRow } from '../../engine/commands/screen/types.js';
import type { Input } from '../../engine/workflow/format/schema.js';
import { ask, inFull, send } from '../../store/commands.js';
import type { Answers, Field } from '../../store/form.js';
import type { Session } from '../../store/session.js';
import { follow, type Started, showSteps } from '../tabs/runs.js';
import { choiceOptions, openWizard } from './wizard.js';

export async function newWorkflow(session: Session): Promise<void> {
  const templates = await ask<{ name: string; description: string }[]>(session, ['new', '--list']);
  const options = templates.map(({ name, description }) => ({ value: name, label: name, note: description }));
  openWizard(session, {
    title: 'New workflow',
    fields: [
      { name: 'name', label: 'Name', hint: 'Such as nightly-review', required: true },
      { name: 'template', label: 'Start from', options, initial: 'hello' },
    ],
    commands: ({ name = '', template }) => [['new', `--template=${template}`, '--', name]],
    shows: 'Workflows',
  });
}

function inputField(name: string, { type, description, required, enum: values, default: initial }: Input): Field {
  const choices = values ?? (type === 'boolean' ? ['true', 'false'] : undefined);
  return {
    name,
    label: name,
    hint: description || (choices ? undefined : type),
    required,
    initial: required ? undefined : initial,
    options: choices && choiceOptions(choices, required || !!initial),
  };
}

const WAYS = {
  run: { path: ['run'], heading: 'Run' },
  dry: { path: ['run', '--dry-run'], heading: 'Dry run of' },
  fire: { path: ['triggers', 'fire'], heading: 'Fire' },
};

export async function runWorkflow(
  session: Session,
  { file, title }: WorkflowRow,
  way: keyof typeof WAYS = 'run',
): Promise<void> {
  const dry = way === 'dry';
  const { inputs } = await ask<{ inputs: Record<string, Input> }>(session, ['get', file]);
  const fields = Object.entries(inputs).map(([name, input]) => inputField(name, input));
  const argv = (answers: Answers) => [
    ...WAYS[way].path,
    file,
    ...Object.entries(answers).flatMap(([name, value]) => (value ? `--param=${name}=${value}` : [])),
  ];
  if (fields.length === 0) return void (await (dry ? send(session, [argv({})], inFull) : follow(session, argv({}))));
  const heading = `${WAYS[way].heading} ${title}`;
  openWizard<Started>(session, {
    title: heading,
    verb: dry ? 'show' : way,
    fields,
    commands: (answers) => [argv(answers)],
    done: (run, lines) =>
      dry ? session.set({ dialog: { kind: 'viewer', title: heading, lines, top: 0 } }) : showSteps(session, run),
  });
}
