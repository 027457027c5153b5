import { OrchError } from '../../base/errors.js';
import type { Segment } from '../expressions/scope.js';

/** Stands for a value while the author's text is scanned. No script or argument can hold one itself. */
export const MARK = '\0';

export type Value = Required<Segment>;

/** The author's text with a mark for each value, and the edits that will turn it into the final text. */
export class Marked {
  readonly text: string = '';
  /** By the position of their marks. */
  readonly values = new Map<number, Value>();
  readonly #edits = new Map<number, { end: number; text: string }>();
  readonly #unclosedUpTo = new Map<RegExp, number>();

  constructor(segments: Segment[]) {
    for (const { text, source } of segments) {
      if (text.includes(MARK))
        throw new OrchError(`${source ?? 'The script'} holds a NUL character. Pass it through "stdin".`);
      if (source) this.values.set(this.text.length, { text, source });
      this.text += source ? MARK : text;
    }
  }

  valueAt(position: number): Value {
    return this.values.get(position) as Value;
  }

  /**
   * What a sticky pattern matches at `position`. One for a string or a comment has a group `unclosed`, which matches
   * where it gives up. That is no match, and nor is any before that place, so no stretch is searched twice in vain.
   */
  read(pattern: RegExp, position: number): RegExpExecArray | null {
    if (position < (this.#unclosedUpTo.get(pattern) ?? 0)) return null;
    pattern.lastIndex = position;
    const match = pattern.exec(this.text);
    if (match?.groups?.unclosed === undefined) return match;
    this.#unclosedUpTo.set(pattern, pattern.lastIndex);
    return null;
  }

  /** What the first of the patterns that matches at `position` matches there. */
  token(patterns: RegExp[], position: number): string {
    for (const pattern of patterns) {
      const match = this.read(pattern, position);
      if (match) return match[0];
    }
    return '';
  }

  replace(start: number, end: number, text: string): void {
    this.#edits.set(start, { end, text });
  }

  /** The text with every edit made. A mark that nobody dealt with is refused, not passed through. */
  result(): string {
    let result = '';
    let from = 0;
    const copyUpTo = (end: number) => {
      const mark = this.text.slice(from, end).indexOf(MARK);
      if (mark >= 0) refuse(this.valueAt(from + mark), 'stands where orch cannot tell how it would be read');
      result += this.text.slice(from, end);
    };
    for (const [start, { end, text }] of [...this.#edits].sort(([a], [b]) => a - b)) {
      if (start < from) continue;
      copyUpTo(start);
      result += text;
      from = end;
    }
    copyUpTo(this.text.length);
    return result;
  }
}

export function refuse({ source }: Value, why: string): never {
  throw new OrchError(`${source} ${why}.`, {
    fix: `Pass it through "environment" and read the variable, or write {{raw ${source.slice(2).trim()} if it is meant to be code.`,
  });
}

/** Whether a value has nothing in it that a language could take for syntax of its own. */
export const isPlain = ({ text }: Value): boolean => !/[^\p{L}\p{N}_.,:@/+-]/u.test(text);

export function plain(value: Value, where: string): string {
  if (isPlain(value)) return value.text;
  return refuse(value, `stands ${where}, where only letters, digits and _ . , : @ / + - can pass`);
}

export function integer(value: Value, where: string): string {
  return /^[+-]?\d+$/.test(value.text) ? value.text : refuse(value, `stands in ${where} and is not a whole number`);
}

export const hasValue = (segments: Segment[]): boolean => segments.some(({ source }) => source);

export const MAX_NESTING = 100;

export const nestsTooDeeply = () => new OrchError(`The script nests deeper than the limit of ${MAX_NESTING} levels.`);
