import { inAscii } from '../engine/commands/ascii.js';
import type { Tone } from '../engine/commands/blocks.js';
import type { Line } from '../engine/commands/screen/types.js';
import type { State } from '../store/state.js';

export interface Theme {
  ascii: boolean;
  /** The SGR codes that start and end each tone. */
  tones: Record<Tone, readonly [number, number] | undefined>;
}

/** Only the terminal's own colours, which its user has made readable on their background. */
const ACCENTS = { ocean: 36, amber: 33, forest: 32, violet: 35 };

export function themeOf({ look, screen }: Pick<State, 'look' | 'screen'>): Theme {
  const colour = (code: number) => (look.color ? ([code, 39] as const) : undefined);
  const accent = colour(ACCENTS[screen?.summary.preferences.palette ?? 'ocean']);
  return {
    ascii: look.ascii,
    tones: { good: colour(32), bad: colour(31), warn: colour(33), accent, muted: [2, 22], strong: [1, 22] },
  };
}

export const withGlyphs = (text: string, { ascii }: Theme): string => (ascii ? inAscii(text) : text);

export const paint = (line: Line, theme: Theme): string =>
  line
    .map(({ text, tone }) => {
      const codes = tone && text.trim() && theme.tones[tone];
      const shown = withGlyphs(text, theme);
      return codes ? `\u001b[${codes[0]}m${shown}\u001b[${codes[1]}m` : shown;
    })
    .join('');
