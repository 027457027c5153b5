import * as z from 'zod';
import { listSome } from '../../base/text.js';
import { loadConfig } from '../../workflow/config.js';
import { drawMermaid, drawRows } from '../../workflow/drawing.js';
import { loadWorkflow } from '../../workflow/format/load.js';
import { line, span, table } from '../blocks.js';
import { command, flag, toggle } from '../command.js';
import { toJson } from '../json.js';
import { workflowArg } from './flags.js';
import { fileFor } from './library.js';

export const commands = [
  command({
    path: 'graph',
    summary: "Draw a workflow's steps, as text or Mermaid",
    input: z.object({
      workflow: workflowArg(),
      format: flag(z.enum(['text', 'mermaid', 'json']).default('text'), 'How to draw it'),
      mermaid: flag(toggle(), 'The same as --format mermaid'),
    }),
    async run({ workflow: reference, format, mermaid }, ctx) {
      const { workflow } = await loadWorkflow(await fileFor(ctx, reference), await loadConfig(ctx.cwd));
      const steps = workflow.steps.map((step) => {
        const { name, type, dependsOn } = step;
        return { name, type, dependsOn, loop: step.type === 'Prompt' ? step.loop : undefined };
      });
      return {
        format: mermaid ? 'mermaid' : format,
        graph: { name: workflow.name, steps, mermaid: drawMermaid(steps) },
      };
    },
    show({ format, graph }) {
      if (format !== 'text') return [line(format === 'json' ? toJson(graph, 2) : graph.mermaid)];
      const rows = drawRows(graph.steps).map(({ rails, step: { name, type, dependsOn, loop } }) => {
        const notes = [dependsOn.length > 0 && `after ${listSome(dependsOn)}`, loop && `loops to ${loop.target}`];
        return [[span(rails, 'accent'), span(name)], type, span(notes.filter(Boolean).join('; '), 'muted')];
      });
      return [table(['', '', ''], rows)];
    },
    json: ({ graph }) => graph,
    quiet: ({ graph }) => graph.steps.map(({ name }) => name),
  }),
];
