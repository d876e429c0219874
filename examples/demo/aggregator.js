// Runs allot-aggregator and talks to it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const PROGRAMS = process.env.PROGRAMS ?? fileURLToPath(new URL('../../build/bin', import.meta.url));

/**
 * Resolves once it listens. It gets none of this process's environment, which could point it at a real cluster.
 * @param {string[]} flags @param {Record<string, string>} [env]
 */
export async function startAggregator(flags, env = {}) {
  const child = spawn(`${PROGRAMS}/allot-aggregator`, flags, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const abandon = () => child.kill();
  process.once('exit', abandon);
  let log = '';
  const ended = once(child, 'close').then(() => process.off('exit', abandon) && log);
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => {
      log = (log + text).slice(-10_000);
      const address = log.match(/listening on (\S+)\s/)?.[1];
      if (address) resolve(address);
    });
    ended.then(() => reject(new Error(`allot-aggregator did not start: ${log}`)), reject);
  });
  const agent = new Agent({ keepAlive: true, maxSockets: 4 });

  /** Sends a GET, or a POST if there is a body. @param {string} route @param {object} [body] */
  async function call(route, body) {
    const sent = request(`${url}/api/v1/${route}`, { agent, method: body ? 'POST' : 'GET' });
    const [response] = await once(sent.end(JSON.stringify(body)), 'response');
    const answer = /** @type {{items: object[], error?: {message: string}}} */ (await json(response));
    if (answer.error) throw new Error(`${route}: ${answer.error.message}`);
    return answer;
  }

  async function stop() {
    agent.destroy();
    child.kill();
    await ended;
  }
  return { url, pid: child.pid, call, stop, ended };
}
