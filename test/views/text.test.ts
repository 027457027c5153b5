import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inAscii } from '../../engine/commands/ascii.js';
import { plainText } from '../../store/commands.js';
import { fit, flat, grid, lineWidth, say, wrap } from '../../views/text.js';

const unit = fc.constantFrom('a', 'word', ' ', '  ', '日本', '👩‍💻', '🇸🇪', 'é', '\t', '\n', '\u001b[2J', '\u202e', '…');
const line = fc.array(fc.string({ unit, maxLength: 30 }).map(say), { maxLength: 4 });
const width = fc.integer({ min: 4, max: 60 });

test('a fitted line is exactly as wide as asked, with no control character', async () => {
  await fc.assert(
    fc.property(line, width, (spans, columns) => {
      const fitted = fit(spans, columns);
      expect(lineWidth(fitted)).toBe(columns);
      expect(plainText([fitted])).not.toMatch(/\p{Cc}|\u202e/u);
    }),
  );
});

test('wrapping overflows nothing and loses nothing but spaces', async () => {
  const ink = (text) => text.replace(/\s/g, '');
  await fc.assert(
    fc.property(line, width, (spans, columns) => {
      const lines = wrap(spans, columns);
      expect(Math.max(...lines.map(lineWidth))).toBeLessThanOrEqual(columns);
      expect(ink(plainText(lines))).toBe(ink(spans.map(({ text }) => flat(text)).join('')));
    }),
  );
});

test('wrapped text breaks at spaces and hangs under its start', () => {
  expect(plainText(wrap([say('Role  '), say('owns the API and its tests')], 20))).toBe(
    'Role  owns the API\n      and its tests',
  );
});

test('a column that is blank in every row leaves its room to the title', () => {
  const row = (team) => [{ content: [say('A long title')] }, { content: [say(team)], width: 5 }];
  const shown = (rows) => grid(rows, 12).map((spans) => spans.map(({ text }) => text).join(''));
  expect(shown([row(''), row('')])).toEqual(['A long title', 'A long title']);
  expect(shown([row(''), row('core')])).toEqual(['A lon…      ', 'A lon… core ']);
});

test('notes line up, and one with no room is left out', () => {
  const rows = ['a', 'longer'].map((name) => [{ content: [say(name)], note: 'what it is for' }]);
  const drawn = (width) => grid(rows, width).map((line) => plainText([line]).trimEnd());
  expect(drawn(30)).toEqual(['a       what it is for', 'longer  what it is for']);
  expect(drawn(14)).toEqual(['a', 'longer']);
});

test('every glyph in the source has a stand-in in ASCII', () => {
  const root = join(import.meta.dirname, '../..');
  // The splitter reads curly quotes and draws none.
  const files = globSync('{views,store,engine/commands,engine/mcp}/**/*.{ts,tsx}', {
    cwd: root,
    exclude: ['**/split.ts'],
  });
  expect(files.length).toBeGreaterThan(100);
  expect(files.filter((file) => /\P{ASCII}/u.test(inAscii(readFileSync(join(root, file), 'utf8'))))).toEqual([]);
});
