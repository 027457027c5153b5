import { printable } from '../engine/base/text.js';
import type { Span, Tone } from '../engine/commands/blocks.js';
import type { Line } from '../engine/commands/screen/types.js';
import { cutToWidth, widthOf } from '../engine/commands/width.js';

export const say = (text: string, tone?: Tone): Span => ({ text, tone });
export const muted = (text: string): Span => say(text, 'muted');
export const blank = (width: number): Span => say(' '.repeat(Math.max(0, width)));

export const lineWidth = (line: Line): number => line.reduce((sum, { text }) => sum + widthOf(text), 0);

/** Text for one line of cells: a tab or line break would move the terminal's cursor. */
export const flat = (text: string): string =>
  printable(text).replace(/[\t\n]/g, (gap) => (gap === '\t' ? '    ' : ' '));

/** The part of a line that fits in `width`, and the rest. */
function splitAt(line: Line, width: number): [Line, Line] {
  let left = width;
  for (const [index, { text, tone }] of line.entries()) {
    // No character is so long that this start of the text could be narrower than the room for it.
    const start = text.slice(0, left * 16 + 16);
    const size = widthOf(start);
    if (size <= left && start === text) {
      left -= size;
      continue;
    }
    const head = cutToWidth(start, left);
    return [
      [...line.slice(0, index), say(head, tone)],
      [say(text.slice(head.length), tone), ...line.slice(index + 1)],
    ];
  }
  return [line, []];
}

const flatLine = (line: Line): Line => line.map(({ text, tone }) => say(flat(text), tone));

/** At most `width` columns, ending in an ellipsis if anything is left out. */
export function cut(line: Line, width: number): Line {
  if (width <= 0) return [];
  const [head, rest] = splitAt(flatLine(line), width);
  return rest.length === 0 ? head : [...splitAt(head, width - 1)[0], say('…', rest[0]?.tone)];
}

/** Exactly `width` columns. */
export function fit(line: Line, width: number, align: 'left' | 'right' = 'left'): Line {
  const kept = cut(line, width);
  const padding = blank(width - lineWidth(kept));
  return align === 'left' ? [...kept, padding] : [padding, ...kept];
}

/** Breaks at spaces where it can. What follows a label or a time hangs under its own start. */
export function wrap(line: Line, width: number): Line[] {
  const lead = lineWidth(
    line.slice(
      0,
      line.findIndex(({ hang }) => hang),
    ),
  );
  const indent = lead <= width / 2 ? lead : 0;
  const lines: Line[] = [];
  let rest = flatLine(line);
  for (let room = Math.max(2, width); ; room = Math.max(2, width - indent)) {
    const [head, tail] = splitAt(rest, room);
    const last = head.at(-1);
    const next = tail[0];
    if (last && next) {
      const space = next.text.startsWith(' ') ? last.text.length : last.text.lastIndexOf(' ');
      const afterSpace = space === 0 || !!head.at(-2)?.text.endsWith(' ');
      const atSpace = (space > 0 || (afterSpace && head.length > 1)) && last.text.length - space < room / 2;
      if (atSpace) {
        next.text = (last.text + next.text).slice(space + 1);
        last.text = last.text.slice(0, Math.max(0, space));
      } else if (head.length === 1 && !last.text) {
        // A heap of combining marks wider than the line.
        next.text = next.text.slice(1);
      }
    }
    lines.push(lines.length === 0 ? head : [blank(indent), ...head]);
    if (!tail.some(({ text }) => text.trim())) return lines;
    rest = tail;
  }
}

const wrapped = new WeakMap<Line[], { width: number; lines: Line[] }>();

/** Remembered for each array, since a long diff is scrolled far more often than it changes. */
export function wrapAll(lines: Line[], width: number): Line[] {
  const known = wrapped.get(lines);
  if (known?.width === width) return known.lines;
  const result = lines.flatMap((line) => wrap(line, width));
  wrapped.set(lines, { width, lines: result });
  return result;
}

export const paragraphs = (text: string, tone?: Tone): Line[] => text.split('\n').map((part) => [say(part, tone)]);

export interface Column {
  content: Line;
  /** Follows the content of the column that has no width, lined up with those of the other rows. */
  note?: string;
  /** Without one, the column takes what the others leave. */
  width?: number;
  /** The column is left out of a row narrower than this. */
  from?: number;
  /** It takes what it needs of the room that no row has a use for. */
  grows?: true;
  align?: 'right';
}

const NARROWEST_NOTE = 8;

/** One line for each row. All rows have the same columns, or none. One that is blank in every row takes no room. */
export function grid(rows: Column[][], width: number): Line[] {
  const inUse = ({ width }: Column, index: number) =>
    width === undefined || rows.some((row) => row[index]?.content.some(({ text }) => text));
  const shown = rows.map((row) => row.filter((column, index) => width >= (column.from ?? 0) && inUse(column, index)));
  const model = shown.find((row) => row.length > 0) ?? [];
  const needs = (index: number) => Math.max(...shown.map((row) => lineWidth(cut(row[index]?.content ?? [], width))));
  let spare = model.reduce((left, column) => left - (column.width ?? 0) - 1, width + 1);
  const main = model.findIndex((column) => column.width === undefined);
  const named = needs(main);
  const longestNote = Math.max(0, ...shown.map((row) => row[main]?.note?.length ?? 0));
  const kept = named + (longestNote && longestNote + 2);
  const widths = model.map(({ width, grows }, index) => {
    const extra = width && grows ? Math.max(0, Math.min(needs(index) - width, spare - kept)) : 0;
    spare -= extra;
    return width && width + extra;
  });
  const noted = (content: Line, note?: string): Line => {
    const start = Math.max(lineWidth(content), Math.min(named, Math.floor(spare / 2))) + 2;
    return note && spare - start >= NARROWEST_NOTE ? [...fit(content, start), muted(note)] : content;
  };
  return shown.map((row) =>
    row.flatMap(({ content, note, align }, index) => [
      blank(index > 0 ? 1 : 0),
      ...fit(noted(content, note), widths[index] ?? spare, align),
    ]),
  );
}
