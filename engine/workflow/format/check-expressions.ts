import { didYouMean } from '../../base/errors.js';
import type { Path } from '../../base/located.js';
import type { Report } from '../../base/problems.js';
import { parseCondition } from '../expressions/condition.js';
import { CHILD_PROPERTIES, type Expression, expressionsIn, type Names, parseTemplate } from '../expressions/parse.js';
import { type Graph, unreachable } from '../graph.js';
import type { Workflow } from './schema.js';
import { type Step, TEMPLATED } from './steps.js';

interface Use extends Expression {
  path: Path;
  /** The position of the step that may read results here; absent where only fixed values are allowed. */
  reader?: number;
}

const MAX_VARIABLE_DEPTH = 100;

const found = new WeakMap<Workflow, Use[]>();

/** Every expression in a workflow, with its place. */
export function usesOf(workflow: Workflow, names: Names): Use[] {
  const known = found.get(workflow);
  if (known) return known;
  const uses: Use[] = [];
  found.set(workflow, uses);
  const visit = (value: unknown, path: Path, reader?: number) => {
    if (typeof value === 'string') {
      for (const { source, raw, reference } of expressionsIn(parseTemplate(value, names))) {
        uses.push({ source, raw, reference, path, reader });
      }
    } else if (value && typeof value === 'object') {
      for (const [key, entry] of Object.entries(value)) {
        visit(entry, [...path, Array.isArray(value) ? Number(key) : key], reader);
      }
    }
  };
  visit(workflow.variables, ['variables']);
  visit(workflow.mcps, ['mcps']);
  visit(workflow.defaultModel, ['defaultModel']);
  for (const [position, hook] of workflow.hooks.entries()) visit(hook.action, ['hooks', position, 'action']);
  for (const [position, step] of workflow.steps.entries()) {
    const { open = [], fixed = [] } = TEMPLATED.get(step.type) ?? {};
    for (const key of ['when', 'requires', ...open]) visit(step[key as keyof Step], ['steps', position, key], position);
    for (const key of fixed) visit(step[key as keyof Step], ['steps', position, key]);
  }
  return uses;
}

/** `order` is absent when the graph has a cycle, and what depends on what has no answer. */
export function checkExpressions(workflow: Workflow, graph: Graph, order: number[] | undefined, report: Report): void {
  const names = { steps: graph.index, inputs: workflow.inputs };
  const uses = usesOf(workflow, names);
  const reads: { step: number; needs: number; use: Use }[] = [];
  for (const use of uses) {
    const fault = faultOf(use, workflow, graph);
    if (fault) report(use.path, `${use.source}: ${fault}`);
    else if (use.reference.kind === 'result' && use.reader !== undefined) {
      reads.push({ step: use.reader, needs: graph.index.get(use.reference.step) ?? 0, use });
    }
  }
  for (const { use, needs } of order ? unreachable(graph, order, reads) : []) {
    report(
      use.path,
      `${use.source}: this step does not depend on "${workflow.steps[needs]?.name}". Add it to dependsOn.`,
    );
  }
  checkVariableCycles(uses, report);
  for (const [position, { when }] of workflow.steps.entries()) {
    try {
      if (when !== undefined) parseCondition(parseTemplate(when, names));
    } catch (error) {
      report(['steps', position, 'when'], (error as Error).message);
    }
  }
}

function faultOf({ reference, reader }: Use, workflow: Workflow, graph: Graph): string | undefined {
  const undeclared = (name: string, known: object, where: string) =>
    Object.hasOwn(known, name) ? undefined : `"${name}" is not in ${where}.${didYouMean(name, Object.keys(known))}`;
  switch (reference.kind) {
    case 'invalid':
      return reference.message;
    case 'param':
      return undeclared(reference.name, workflow.inputs, 'inputs');
    case 'vars':
      return undeclared(reference.name, workflow.variables, 'variables');
    case 'result': {
      if (reader === undefined) return "a step's results cannot be used here.";
      const type = workflow.steps[graph.index.get(reference.step) ?? 0]?.type;
      const ofChild = reference.child || CHILD_PROPERTIES.some((property) => property === reference.property);
      return ofChild && type !== 'Orchestration' ? 'only an Orchestration step has this.' : undefined;
    }
    default:
      return undefined;
  }
}

function checkVariableCycles(uses: Use[], report: Report): void {
  const needs = new Map<string, string[]>();
  for (const { path, reference } of uses) {
    const [section, name] = path as string[];
    if (section !== 'variables' || reference.kind !== 'vars' || !name) continue;
    if (!needs.get(name)?.push(reference.name)) needs.set(name, [reference.name]);
  }
  const depths = new Map<string, number>();
  const depthOf = (name: string, trail: string[]): number => {
    if (trail.includes(name)) {
      report(
        ['variables', name],
        `variables form a cycle: ${[...trail.slice(trail.indexOf(name)), name].join(' → ')}.`,
      );
      return 0;
    }
    if (!depths.has(name) && trail.length <= MAX_VARIABLE_DEPTH) {
      const deeper = [...trail, name];
      depths.set(name, 1 + (needs.get(name) ?? []).reduce((most, next) => Math.max(most, depthOf(next, deeper)), 0));
    }
    return depths.get(name) ?? 0;
  };
  const deep = [...needs.keys()].find((name) => depthOf(name, []) > MAX_VARIABLE_DEPTH);
  if (deep) report(['variables', deep], `variables nest deeper than the limit of ${MAX_VARIABLE_DEPTH}.`);
}
