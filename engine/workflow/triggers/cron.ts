import { Cron } from 'croner';

/** An answer holds until its time comes. The dashboard asks again for each row in view, at every key. */
const found = new Map<string, { from: Date; next: Date | null }>();

/** The first time after `from` that a cron line names, by the clocks of `timezone`. */
export function nextCron(line: string, timezone: string | undefined, from: Date): Date | null {
  const key = `${timezone} ${line}`;
  const known = found.get(key);
  if (known?.next && known.from <= from && from < known.next) return known.next;
  const next = new Cron(line.trim(), timezone && timezone !== 'UTC' ? { timezone } : { utcOffset: 0 }).nextRun(from);
  found.set(key, { from, next });
  return next;
}

export function cronFault(line: string): string | undefined {
  if (!/^(@\w+|\S+(\s+\S+){4})$/.test(line.trim())) {
    return 'needs five fields: minute, hour, day of the month, month and day of the week.';
  }
  try {
    return nextCron(line, undefined, new Date()) ? undefined : 'names no day that will ever come.';
  } catch (error) {
    return (error as Error).message.replace(/^CronPattern: /, '');
  }
}
