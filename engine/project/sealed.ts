import { existsSync, linkSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, OrchError } from '../base/errors.js';
import { writeAtomic } from '../base/files.js';
import { addSecret, mask, maskJson, secretsIn } from '../base/mask.js';
import { userDataDir } from '../base/paths.js';

// Records are masked, yet a run that carries on needs its values as they were. So a record in which anything was
// masked also holds its true self, encrypted with a key that never enters the project.

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;
const crypto = () => process.getBuiltinModule('node:crypto');
const keyFile = () => join(userDataDir(), 'record.key');

export function recordKey(): Buffer {
  if (!existsSync(keyFile())) {
    // Linking fails where renaming would overwrite, so two first users end up with one key.
    const draft = `${keyFile()}.${process.pid}`;
    writeAtomic(draft, crypto().randomBytes(32), 0o600);
    try {
      linkSync(draft, keyFile());
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(keyFile());
}

export function encrypt(key: Buffer, plain: string): string {
  const iv = crypto().randomBytes(IV_BYTES);
  const cipher = crypto().createCipheriv(CIPHER, key, iv);
  const body = Buffer.concat([cipher.update(plain), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64');
}

export function decrypt(key: Buffer, encrypted: string): string {
  const bytes = Buffer.from(encrypted, 'base64');
  const decipher = crypto().createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES));
  decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
}

/** JSON for storing: masked, and with the original sealed inside if that changed anything. */
export function seal(record: object): string {
  const plain = JSON.stringify(record);
  if (mask(plain) === plain) return plain;
  const shown = JSON.parse(plain, maskJson);
  return JSON.stringify({ ...shown, sealed: encrypt(recordKey(), JSON.stringify([record, secretsIn(plain)])) });
}

/** A stored record as it may be shown. */
export function shown<T>(stored: string): T {
  const { sealed: _, ...record } = JSON.parse(stored);
  return record;
}

/** A stored record with its secrets, for carrying a run on. This process masks them from now on. */
export function unseal<T>(stored: string): T {
  const record = JSON.parse(stored);
  if (!record.sealed) return record;
  try {
    const [original, secrets] = JSON.parse(decrypt(readFileSync(keyFile()), record.sealed));
    for (const secret of secrets) addSecret(secret);
    return original;
  } catch (cause) {
    throw new OrchError(`This run holds secrets that were stored under another key than ${keyFile()}.`, {
      fix: 'Carry it on as the user who started it, or run the workflow afresh.',
      cause,
    });
  }
}

/** Makes a change to JSON, and to the originals sealed in it. One under another user's key stays as it is. */
export function changeSealed(json: string, change: (json: string) => string): string {
  return change(json).replace(/(?<="sealed":")[^"]+/g, (sealed) => {
    const original = unsealText(SEALED_TEXT + sealed);
    const changed = original && change(original);
    return changed && changed !== original ? encrypt(recordKey(), changed) : sealed;
  });
}

const SEALED_TEXT = 'orch-sealed:';

/** One value, encrypted. `mask` hides the result too. Sealing it again changes nothing. */
export const sealText = (text: string): string =>
  text.startsWith(SEALED_TEXT) ? text : SEALED_TEXT + encrypt(recordKey(), text);

/** Undefined if it was sealed under another key. */
export function unsealText(stored: string): string | undefined {
  if (!stored.startsWith(SEALED_TEXT)) return stored;
  try {
    return decrypt(readFileSync(keyFile()), stored.slice(SEALED_TEXT.length));
  } catch {
    return undefined;
  }
}
