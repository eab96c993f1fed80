// The example of docs/stateful.md, which `lanes.spec.ts` writes to `.build/stateful`.
import initSqlite from '@sqlite.org/sqlite-wasm';
import { createToolPool } from 'toolpool';
import { openFile, pool } from '../../../.build/stateful/open-file.ts';
import { recorded, rejection } from '../../../src/testing/calls.js';

/** A database file as a user would pick it. */
async function makeFile(name, sql) {
  const sqlite = await initSqlite();
  const db = new sqlite.oo1.DB().exec(sql);
  return new File([sqlite.capi.sqlite3_js_db_export(db)], name);
}

const query = async (sql, options) => (await pool.run([{ name: 'sql', arguments: { sql } }], options))[0];

/** The rows of a result, whose last line they are. */
function rows({ status, content }) {
  if (status !== 'ok') throw new Error(content);
  return JSON.parse(content.split('\n').at(-1));
}

const makeUnluckyPool = (file) =>
  createToolPool({
    worker: () => new Worker(new URL('./unlucky.worker.ts', import.meta.url), { type: 'module' }),
    app: { file },
  });

Object.assign(window, recorded(pool), { openFile, makeFile, makeUnluckyPool, query, rows, rejection });
