import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../support/project.js';

const NAMESPACE = ['--map-root-user', '--mount'];
const withMounts = test.runIf(spawnSync('unshare', [...NAMESPACE, 'true']).status === 0);

/** A project and a home on an 8 MB disk that only the returned shell sees. `$DISK` is its top. */
async function smallDisk(agent) {
  const { root } = tempFolder('disk');
  const holder = execa('unshare', [
    ...NAMESPACE,
    'sh',
    '-c',
    'mount -t tmpfs -o size=8m tmpfs "$0" && echo && cat',
    root,
  ]);
  onTestFinished(async () => {
    holder.stdin.end();
    await holder;
  });
  await once(holder.stdout, 'data');
  const enter = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  const env = { DISK: root, HOME: `${root}/home`, AGENT: agent };
  const sh = (script) =>
    execa('nsenter', [...enter, 'sh', '-ec', `cd "$DISK/project" 2> /dev/null || cd "$DISK"; ${script}`], {
      env,
      reject: false,
      input: '',
    });
  const made = await sh(`mkdir -p home project/.orchestry; cd project; echo {} > .orchestry/config.yml
    git init -q; git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Start
    orch agent add Dev --adapter shell --approval-policy auto --command "$AGENT"; orch task add Work --max-attempts 1`);
  expect(made).toMatchObject({ exitCode: 0 });
  return sh;
}

const oneError = (cause) => ({ exitCode: 1, stderr: expect.stringMatching(new RegExp(`^error: .*${cause}.*\n.+$`)) });

withMounts('a disk that fills during a run gives one message, and the work lands once there is room', async () => {
  const sh = await smallDisk(
    'if [ -e draft ]; then echo x > x; else echo draft > draft; cat /dev/zero > "$DISK/filler"; seq 5000; fi',
  );
  expect(await sh('orch run --all -q')).toMatchObject(oneError('disk is full'));
  expect(await sh('orch backup create ../backup')).toMatchObject(oneError('disk is full'));
  expect(await sh('rm ../filler; orch backup create ../backup; orch run --all')).toMatchObject({ exitCode: 0 });
  expect((await sh('cat draft x')).stdout).toBe('draft\nx');
});

// The filler goes again, as the half-written files of a compiler or an installer do.
const NEEDS_ROOM =
  'if [ ! -e "$DISK/roomy" ]; then cat /dev/zero > "$DISK/filler" || { rm "$DISK/filler"; exit 1; }; fi';

withMounts('an agent or a check that runs out of space costs no attempt', async () => {
  const sh = await smallDisk(`${NEEDS_ROOM}; rm "$DISK/roomy"; echo x > x`);
  await sh(`orch config set checks.big '[ -e x ] || exit 0; ${NEEDS_ROOM}'`);
  const carryOn = async (first) =>
    JSON.parse((await sh(`${first}; orch run --all > /dev/null || true; orch inbox --json`)).stdout);
  expect(await carryOn('true')).toMatchObject([{ kind: 'blocked', title: expect.stringContaining('disk is full') }]);
  expect(await carryOn('touch ../roomy')).toMatchObject([
    { kind: 'review', detail: expect.stringContaining('disk is full') },
  ]);
  expect((await sh('touch ../roomy; orch run --all > /dev/null; cat x')).stdout).toBe('x');
});

withMounts('a read-only project or data folder is named, and costs no attempt', async () => {
  const sh = await smallDisk('echo x > x');
  const readOnly = (folder) =>
    sh(`mount --bind "$DISK/${folder}" "$DISK/${folder}"; mount -o remount,ro,bind "$DISK/${folder}"`);
  await readOnly('project');
  expect(await sh('orch task add More')).toMatchObject(oneError('Could not write .*orch.db'));
  await sh('cd /; umount "$DISK/project"');
  await readOnly('home');
  expect((await sh('orch run --all')).stdout).toMatch(/home\/.*: the file system is read-only/);
  expect((await sh('umount "$DISK/home"; orch run --all > /dev/null; cat x')).stdout).toBe('x');
});
