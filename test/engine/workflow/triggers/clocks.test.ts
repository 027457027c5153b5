import { expect, test } from 'vitest';
import { triggerSchema } from '../../../../engine/workflow/triggers/schema.js';
import { nextTime } from '../../../../engine/workflow/triggers/timing.js';
import { isOpen, scheduleSchema } from '../../../../engine/workflow/triggers/windows.js';

test.each([
  ['keeps the local hour', '0 9 * * *', '2027-03-13T00:00Z', '03-13T14:00 03-14T13:00 03-15T13:00'],
  ['fires for an hour that is skipped', '30 2 * * *', '2027-03-13T00:00Z', '03-13T07:30 03-14T07:00 03-15T06:30'],
  ['fires once in an hour that repeats', '30 1 * * *', '2027-11-06T00:00Z', '11-06T05:30 11-07T05:30 11-08T06:30'],
  ['goes on through an hour that repeats', '0 * * * *', '2027-11-07T04:30Z', '11-07T05:00 11-07T06:00 11-07T07:00'],
])('cron %s', (_, cron, from, expected) => {
  const spec = triggerSchema.parse({ type: 'scheduler', cron, timezone: 'America/New_York', intervalSeconds: 1 });
  const times = [from];
  while (times.length < 4) times.push(nextTime(spec, new Date(times.at(-1))));
  expect(
    times
      .slice(1)
      .map((time) => time.slice(5, 16))
      .join(' '),
  ).toBe(expected);
});

test.each([
  [{ cron: '* * * *' }, 'five fields'],
  [{ cron: '61 * * * *' }, 'minute'],
  [{ cron: '0 0 30 2 *' }, 'ever come'],
  [{ timezone: 'Mars/Olympus' }, 'not a time zone'],
  [{ intervalSeconds: 0 }, '0.1'],
])('%o is refused', (fields, fault) => {
  expect(triggerSchema.safeParse({ type: 'scheduler', ...fields }).error.issues[0].message).toContain(fault);
});

test('a window that crosses midnight belongs to the day it starts on', () => {
  const windows = [{ days: ['Sun', 'FRIDAY'], startTime: '22:00', endTime: '6:00' }];
  const schedule = scheduleSchema.parse({ timezone: 'Asia/Tokyo', windows });
  const open = (day, time) => isOpen(schedule, new Date(`2027-01-0${day}T${time}+09:00`));
  // The 1st is a Friday.
  expect([open(1, '22:00'), open(2, '00:00'), open(2, '05:59'), open(4, '03:00')]).not.toContain(false);
  expect([open(1, '03:00'), open(1, '21:59'), open(2, '06:00'), open(2, '23:00')]).not.toContain(true);
});

test('a cron line is answered for the time that is asked, in whatever order', () => {
  const spec = triggerSchema.parse({ type: 'scheduler', cron: '0 9 * * *' });
  const asked = ['02T10:00', '03T08:59', '03T09:00', '02T08:00'].map((time) => new Date(`2027-01-${time}Z`));
  expect(asked.map((from) => nextTime(spec, from).slice(8, 13))).toEqual(['03T09', '03T09', '04T09', '02T09']);
});
