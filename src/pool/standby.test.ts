import { expect, test, vi } from 'vitest';
import { defineLane } from '../entries/index.js';
import { makePool, tool } from '../testing/pool.js';

test('a lane has its standby when its first call is to a tool that gives only the lane’s name', async () => {
  const setup = vi.fn();
  const lane = defineLane({ name: 'db', standby: true, setup });
  const { pool } = makePool({ by_lane: tool(() => 1, { lane }), by_name: tool(() => 2, { lane: 'db' }) });
  await pool.call('by_name');
  await vi.waitFor(() => expect(setup).toHaveBeenCalledTimes(2));
});
