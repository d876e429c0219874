// Starts `scripts/run --demo` for the tests that only read, unless DEMO_URL names one that is running.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';

export default async function startDemo() {
  if (process.env.DEMO_URL) return undefined;
  const scratch = mkdtempSync(`${tmpdir()}/allot-demo-`);
  const script = spawn(fileURLToPath(new URL('../../scripts/run', import.meta.url)), ['--demo'],
    { env: { ...process.env, ALLOT_LISTEN: '127.0.0.1:0', TMPDIR: scratch }, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(script, 'exit');
  let output = '';
  process.env.DEMO_URL = await new Promise((resolve, reject) => {
    script.stdout.on('data', (text) => {
      const url = (output += text).match(/example cluster is at (http:\S+)\/ /)?.[1];
      if (url) resolve(url);
    });
    exited.then(() => reject(new Error(`scripts/run --demo ended: ${output}`)));
  });

  return async () => {
    script.kill('SIGINT');
    assert.deepEqual(await exited, [0, null]);
    await assert.rejects(fetch(process.env.DEMO_URL), 'the aggregator outlived scripts/run');
    assert.deepEqual(readdirSync(scratch), [], 'scripts/run left files behind');
    rmSync(scratch, { recursive: true });
  };
}
