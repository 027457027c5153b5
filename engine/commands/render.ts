import { mask } from '../base/mask.js';
import { oneLine, printable } from '../base/text.js';
import { inAscii } from './ascii.js';
import type { Block, Cell, Span } from './blocks.js';
import { cutToWidth, widthOf } from './width.js';

export interface Layout {
  /** Tables are cut to this many columns. Nothing is cut when it is absent. */
  width?: number;
  ascii?: boolean;
}

const GAP = '  ';
/** Wide enough for any id, which is of no use once cut. */
const NARROWEST_COLUMN = 12;
/** One long cell does not push every other row's later columns this far out. */
const WIDEST_PADDING = 100;

const WIDER_ASCII = { '…': '...', '→': '->', '±': '+/-' };

/** Lines of styled text, safe for any terminal: secrets are masked and control sequences removed. */
export function renderBlocks(blocks: Block[], layout: Layout = {}): Span[][] {
  return blocks.flatMap((block, index): Span[][] => {
    switch (block.kind) {
      case 'text':
        return linesOf(block.content, layout);
      case 'heading':
        return [...(index > 0 ? [[]] : []), ...linesOf({ text: block.text, tone: 'strong' }, layout)];
      case 'fields':
        return renderFields(block.entries, layout);
      case 'table':
        if (block.rows.length > 0) return renderTable(block.columns, block.rows, layout);
        return linesOf(block.empty && { text: block.empty, tone: 'muted' }, layout);
      default:
        return block.lines.map((spans) =>
          spans.map((part) => ({ ...part, text: printable(part.text).replaceAll('\n', ' ') })),
        );
    }
  });
}

/** Blocks as the text of a file. */
export const plainText = (blocks: Block[]): string =>
  renderBlocks(blocks)
    .map((spans) => `${spans.map(({ text }) => text).join('')}\n`)
    .join('');

function spansOf(cell: Cell, { ascii }: Layout, clean: (text: string) => string): Span[] {
  if (cell === undefined || cell === null) return [];
  const spans = typeof cell === 'object' ? [cell].flat() : [{ text: String(cell) }];
  return spans.map(({ text, tone }) => {
    const safe = mask(clean(text));
    return { text: ascii ? inAscii(safe, WIDER_ASCII) : safe, tone };
  });
}

function linesOf(cell: Cell, layout: Layout): Span[][] {
  const spans = spansOf(cell, layout, printable);
  const lines: Span[][] = spans.length > 0 ? [[]] : [];
  for (const { text, tone } of spans) {
    text.split('\n').forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, tone });
    });
  }
  return lines;
}

function renderFields(entries: [string, Cell][], layout: Layout): Span[][] {
  const shown = entries
    .map(([label, value]) => ({ label: mask(printable(label)), lines: linesOf(value, layout) }))
    .filter(({ lines }) => lines.some((line) => line.length > 0));
  const width = shown.reduce((most, { label }) => Math.max(most, widthOf(label)), 0);
  return shown.flatMap(({ label, lines }) =>
    lines.map((line, index): Span[] => {
      const text = index === 0 ? label : '';
      return [{ text, tone: 'accent' }, { text: ' '.repeat(width - widthOf(text)) + GAP }, ...line];
    }),
  );
}

function renderTable(columns: string[], rows: Cell[][], layout: Layout): Span[][] {
  const flatten = (text: string) => printable(text).replace(/[\t\n]+/g, ' ');
  const header = columns.map((text): Span => ({ text: oneLine(text), tone: 'muted' }));
  const grid = (columns.some(Boolean) ? [header, ...rows] : rows).map((row) =>
    columns.map((_, column) => {
      const spans = spansOf(row[column], layout, flatten);
      return { spans, width: spans.reduce((sum, { text }) => sum + widthOf(text), 0) };
    }),
  );
  const natural = columns.map((_, column) => grid.reduce((most, row) => Math.max(most, row[column]?.width ?? 0), 0));
  const widths = layout.width ? fit(natural, layout.width) : natural.map((width) => Math.min(width, WIDEST_PADDING));

  return grid.map((row) => {
    const last = row.findLastIndex(({ width }) => width > 0);
    return row.slice(0, last + 1).flatMap(({ spans, width }, column) => {
      const room = widths[column] ?? 0;
      if (room === 0) return [];
      const shown = layout.width && width > room ? cut(spans, room, layout.ascii ? '~' : '…') : spans;
      return column === last ? shown : [...shown, { text: ' '.repeat(Math.max(0, room - width)) + GAP }];
    });
  });
}

/** Narrows the widest columns until the table fits. */
function fit(natural: number[], available: number): number[] {
  const capped = (cap: number) => natural.map((width) => Math.min(width, cap));
  const total = (cap: number) => capped(cap).reduce((sum, width) => sum + (width && width + GAP.length), -GAP.length);
  let cap = available;
  while (cap > NARROWEST_COLUMN && total(cap) > available) cap--;
  return capped(cap);
}

/** Exactly `room` columns, ending in `mark`. */
function cut(spans: Span[], room: number, mark: string): Span[] {
  let left = room - 1;
  const kept: Span[] = [];
  for (const { text, tone } of spans) {
    const part = cutToWidth(text, left);
    kept.push({ text: part, tone });
    left -= widthOf(part);
    if (part !== text) break;
  }
  return [...kept, { text: mark.padEnd(left + 1) }];
}
