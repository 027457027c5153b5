import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LanguageModelV3Message, LanguageModelV3ToolResultPart } from '@ai-sdk/provider';
import { maskJson } from '../../base/mask.js';
import { userDataDir } from '../../base/paths.js';
import { clip } from '../../base/text.js';

export type Message = LanguageModelV3Message;

/** A conversation without its system prompt. What `add` is given is saved; `messages` may be shortened in place. */
export type History = { id: string; messages: Message[]; add(...messages: Message[]): void };

const KEPT_MS = 30 * 86_400_000;
const SHORTENED_LENGTH = 300;
const SHORTENED = '\n[The rest was dropped to save room. Repeat the call, for less, if you need it.]';

const folder = () => join(userDataDir(), 'conversations');
const fileOf = (id: string) => join(folder(), `${encodeURIComponent(id)}.jsonl`);

export const fromUser = (text: string): Message => ({ role: 'user', content: [{ type: 'text', text }] });

export function resultPart(
  { toolCallId, toolName }: { toolCallId: string; toolName: string },
  value: string,
  ok: boolean,
): LanguageModelV3ToolResultPart {
  return { type: 'tool-result', toolCallId, toolName, output: { type: ok ? 'text' : 'error-text', value } };
}

/** Starts a saved conversation, and forgets those that nobody has touched for a month. */
export function newHistory(): History {
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  for (const file of readdirSync(folder()).map((name) => join(folder(), name))) {
    const touched = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (touched < Date.now() - KEPT_MS) rmSync(file, { force: true });
  }
  return saved(randomUUID(), []);
}

/** Nothing if the conversation is gone or damaged. Calls that were left open are given a result that says so. */
export function loadHistory(id: string): History | undefined {
  if (!existsSync(fileOf(id))) return undefined;
  let messages: Message[];
  try {
    messages = JSON.parse(`[${readFileSync(fileOf(id), 'utf8').trim().replaceAll('\n', ',')}]`);
  } catch {
    return undefined;
  }
  const history = saved(id, messages);
  const last = messages.at(-1);
  const open = last?.role === 'assistant' ? last.content.filter((part) => part.type === 'tool-call') : [];
  const interrupted = 'You were stopped before this call gave a result. It may or may not have run.';
  if (open.length > 0) history.add({ role: 'tool', content: open.map((call) => resultPart(call, interrupted, false)) });
  return history;
}

function saved(id: string, messages: Message[]): History {
  const file = fileOf(id);
  return {
    id,
    messages,
    add(...added) {
      messages.push(...added);
      appendFileSync(file, added.map((each) => `${JSON.stringify(each, maskJson)}\n`).join(''), { mode: 0o600 });
    },
  };
}

/**
 * Frees about half of what tools have returned, oldest first; failing that, drops the older half of the rounds. What
 * the user wrote stays. False when there is nothing left to take.
 */
export function shorten(messages: Message[]): boolean {
  const long = messages
    .flatMap((message) => (message.role === 'tool' ? message.content : []))
    .flatMap((part) => (part.type === 'tool-result' ? [part.output] : []))
    .filter((output) => output.type === 'text' || output.type === 'error-text')
    .filter(({ value }) => value.length > SHORTENED_LENGTH + SHORTENED.length);
  let toFree = long.reduce((sum, { value }) => sum + value.length, 0) / 2;
  for (const output of long) {
    if (toFree <= 0) break;
    toFree -= output.value.length;
    output.value = clip(output.value, SHORTENED_LENGTH) + SHORTENED;
  }
  if (long.length > 0) return true;

  const replies = messages.filter(({ role }) => role === 'assistant');
  const firstKept = replies[Math.floor(replies.length / 2)];
  if (!firstKept || replies.length < 2) return false;
  const older = messages.slice(0, messages.indexOf(firstKept));
  const note = fromUser('[Your earlier steps were dropped to save room.]');
  messages.splice(0, older.length, ...older.filter(({ role }) => role === 'user'), note);
  return true;
}
