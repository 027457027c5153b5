import { OrchError } from './errors.js';

export const BAD_HEADER_VALUE = 'a line break, a control character or a character outside Latin-1';

/** `fetch` drops the blank space at either end, such as the newline after a key that was read from a file. */
export const fitsHeader = (value: string): boolean => !/[^\t\x20-\x7e\x80-\xff]/.test(value.trim());

/** `fetch` would refuse these too, but in words that name no cause or that quote the value. */
export function checkHeaders(headers: Record<string, string>): Record<string, string> {
  const [name] = Object.entries(headers).find(([, value]) => !fitsHeader(value)) ?? [];
  if (name !== undefined) throw new OrchError(`The header ${name} cannot be sent: it holds ${BAD_HEADER_VALUE}.`);
  return headers;
}
