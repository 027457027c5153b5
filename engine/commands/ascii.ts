/** Each glyph that orch draws, and its stand-in under `--ascii`. Both are one column wide, so that layouts hold. */
const PAIRS = [
  '✓+ ✗x ▲! ●* ○o ◌o ◷~ ▸> •* ★* █# ░.',
  "·- …~ —- ’' ›> ±~ →> ←< ↑^ ↓v ↵$",
  '─- │| ╭+ ╮+ ╰+ ╯+ └` ├+ ┤+ ┼+ ┴+',
  '⠋| ⠙/ ⠹- ⠸\\ ⠼| ⠴/ ⠦- ⠧\\ ⠇| ⠏/',
];
const STAND_INS: Record<string, string> = Object.fromEntries(
  PAIRS.flatMap((row) => row.split(' ')).map((pair) => [...pair]),
);
const GLYPHS = new RegExp(`[${Object.keys(STAND_INS).join('')}]`, 'g');

/** `wider` has better stand-ins, for text that is yet to be laid out. */
export const inAscii = (text: string, wider: Record<string, string> = {}): string =>
  text.replace(GLYPHS, (glyph) => wider[glyph] ?? STAND_INS[glyph] ?? glyph);
