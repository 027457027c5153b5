import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { code, fields, heading, line, span, success, table } from '../../../engine/commands/blocks.js';
import { toJson } from '../../../engine/commands/json.js';
import { renderBlocks } from '../../../engine/commands/render.js';
import { widthOf } from '../../../engine/commands/width.js';

const plain = (blocks, layout?) => renderBlocks(blocks, layout).map((spans) => spans.map(({ text }) => text).join(''));
const hasControl = (text) => /[^\P{Cc}\t]|[\u202a-\u202e]/u.test(text);

test('columns line up with wide characters, and only a terminal cuts them', () => {
  const rows = [
    ['tsk_1234567', '日本語のとても長いタイトルです', 'a'],
    ['tsk_7654321', 'short', 'b'],
  ];
  expect(plain([table(['ID', 'TITLE', 'BY'], rows)], { width: 32 })).toEqual([
    'ID           TITLE            BY',
    'tsk_1234567  日本語のとても…  a',
    'tsk_7654321  short            b',
  ]);
  expect(plain([table(['ID', 'TITLE', 'BY'], rows)])[1]).toContain('タイトルです');
});

test('a table fits its width whatever it holds', async () => {
  const cell = fc.string({
    unit: fc.constantFrom('a', ' ', '日', '👩‍💻', 'é', '\n', '\t'),
    maxLength: 80,
    size: 'max',
  });
  await fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell, cell)), fc.integer({ min: 40, max: 120 }), (rows, width) =>
      plain([table(['A', 'B', 'C'], rows)], { width }).every((text) => stringWidth(text) <= width),
    ),
  );
});

test('no block and no JSON lets a control character through', async () => {
  const hostile = fc.string({ unit: fc.constantFrom(...'\u001b[]2J;\u0007\u009b\r\n\0\u202ea') });
  await fc.assert(
    fc.property(hostile, (text) => {
      const blocks = [
        line(text),
        heading(text),
        fields([['a', text]]),
        table([text], [[span(text)]]),
        code([[span(text)]]),
      ];
      expect([...plain(blocks), toJson({ [text]: text })].filter(hasControl)).toEqual([]);
      expect(JSON.parse(toJson(text))).toBe(text);
    }),
  );
});

test('a secret is masked before its cell is cut, and in JSON', () => {
  const key = `sk-${'a1'.repeat(20)}`;
  expect(plain([table(['A'], [[`the key is ${key}`]])], { width: 20 })[1]).toBe('the key is [masked]');
  expect(toJson({ note: key, env: { DB_PASSWORD: 'pw' } })).toBe(
    '{"note":"[masked]","env":{"DB_PASSWORD":"[masked]"}}',
  );
});

test("--ascii replaces orch's symbols, and empty fields are left out", () => {
  const blocks = [
    success('café'),
    fields([
      ['a', 'one\ntwo'],
      ['gone', ''],
      ['zero', 0],
    ]),
  ];
  expect(plain(blocks, { ascii: true })).toEqual(['+ café', 'a     one', '      two', 'zero  0']);
});

test.each([
  'plain',
  'e\u0301',
  '日本語',
  '한글',
  'ｶﾅ',
  '👩‍💻',
  '🇯🇵',
  '❤️',
  '1️⃣',
  '👍🏽',
  'हिन्दी',
  'ภาษาไทย',
  '✓ ▲ █░ …',
  'a\u200bb',
])('%s is measured as the dashboard measures it', (text) => expect(widthOf(text)).toBe(stringWidth(text)));

test('a character is as wide beside a wide one as beside its like', () => {
  const characters = Array.from({ length: 0x2900 - 0x20 }, (_, at) => String.fromCharCode(0x20 + at));
  const narrow = characters.filter((one) => !/\p{M}|\p{Script=Hangul}|[\u0600-\u0eff]/u.test(one));
  expect(narrow.filter((one) => widthOf(`語 ${one}${one}`) !== 3 + widthOf(one + one))).toEqual([]);
});
