import { inspectCollection } from '../../mcp/collection/load.js';
import type { Step } from '../../mcp/collection/schema.js';
import { fields, table } from '../blocks.js';
import type { Context } from '../command.js';
import type { Outcome } from '../runs/targets.js';
import { verdict } from '../runs/verdict.js';
import { findSources, isOneFile, type Source } from './files.js';

export async function validatePaths(ctx: Context, words: string[]): Promise<Outcome> {
  const outcomes = (await findSources(ctx.cwd, words)).map(validateSource);
  const data = outcomes.map((outcome) => outcome.data);
  return {
    data: isOneFile(ctx.cwd, words) ? data[0] : data,
    blocks: () => outcomes.flatMap((outcome) => outcome.blocks()),
    exitCode: Math.max(...outcomes.map(({ exitCode }) => exitCode)),
  };
}

export function validateSource(source: Source): Outcome {
  if ('unreadable' in source) return verdict(source.file, [source.unreadable]);
  const { collection, problems } = inspectCollection(source.document, source.file, 'validate');
  if (!collection) return verdict(source.file, problems);
  const steps = [...collection.steps, ...collection.cleanup];
  const about = { name: collection.name, transport: collection.server.transport, steps: steps.length };
  const outcome = verdict(source.file, problems, about);
  const blocks = () => [
    fields([
      ['Name', about.name],
      ['Transport', about.transport],
    ]),
    table(
      ['Step', 'Type', 'What'],
      steps.map((step) => [step.id, step.type, whatItDoes(step)]),
    ),
    ...outcome.blocks(),
  ];
  return { ...outcome, blocks };
}

function whatItDoes(step: Step): string {
  if (step.type === 'assert') return `${step.check.not ? 'not ' : ''}${step.check.op} on ${step.from}`;
  return 'tool' in step ? step.tool : 'uri' in step ? step.uri : 'prompt' in step ? step.prompt : '';
}
