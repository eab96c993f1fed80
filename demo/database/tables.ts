// Keeps each table and the workspace's CSV file of the same name alike, whichever of the two was changed.
import type { Database, SqlJsStatic } from 'sql.js';
import { claimName, readTable, writeTable, type Column, type Table } from '../csv/table.js';
import {
  change,
  columnsOf,
  countRows,
  dropTable,
  getTable,
  namesOf,
  putTable,
  query,
  tablesInReach,
} from './sqlite.js';

/** What is known of a table's file. With a `problem`, the file has no table. */
interface Source {
  hash: number;
  notes?: string[];
  problem?: string;
}

/** All that a new worker needs in order to go on. */
export interface Backup {
  image: Blob;
  sources: Map<string, Source>;
}

/** What lies outside the worker, and so outlives it. */
export interface Outside {
  readFiles(): Promise<Record<string, Uint8Array>>;
  writeFiles(files: Record<string, Blob | null>): Promise<void>;
  keep(backup: Backup): Promise<void>;
}

export interface Item {
  /** A file's path, or a view's name. */
  name: string;
  /** Absent for a view. */
  bytes?: number;
  table?: { name: string; columns: Column[]; rows?: number };
  notes: string[];
}

const CSV = '.csv';

/** FNV-1a. `crypto.subtle` would do, but a page on plain HTTP has none. */
function hashOf(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return hash;
}

/** A name that needs no quoting in the shell or in SQL, keywords aside. */
function plainName(fileName: string): string {
  const words = fileName.replace(/\.\w+$/, '').match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['data'];
  return words
    .join('_')
    .toLowerCase()
    .replace(/^(?=\d|sqlite_)/, 'data_');
}

export class Tables {
  readonly #sqlite: SqlJsStatic;
  #backup: Backup;
  #db!: Database;
  #sources!: Map<string, Source>;

  private constructor(sqlite: SqlJsStatic, backup: Backup) {
    this.#sqlite = sqlite;
    this.#backup = backup;
  }

  /** `schema` is for the first start, when there is no backup. */
  static async open(sqlite: SqlJsStatic, schema: string, backup?: Backup): Promise<Tables> {
    const first = (): Backup => ({ image: imageOf(new sqlite.Database().run(schema)), sources: new Map() });
    const tables = new Tables(sqlite, backup ?? first());
    await tables.#restore();
    return tables;
  }

  async query(sql: string, outside: Outside): Promise<ReturnType<typeof query>> {
    await this.#follow(outside);
    return this.#explaining(() => query(this.#db, sql));
  }

  /** Gives the number of rows changed. */
  async write(sql: string, outside: Outside): Promise<number> {
    await this.#follow(outside);
    return this.#commit(outside, async () => {
      const before = namesOf(this.#db, 'table');
      const count = this.#explaining(() => change(this.#db, sql));
      const after = namesOf(this.#db, 'table');

      const files: Record<string, Blob | null> = {};
      for (const name of before.filter((other) => !after.includes(other))) {
        this.#sources.delete(name);
        files[name + CSV] = null;
      }
      for (const name of tablesInReach(this.#db, sql)) {
        if (this.#sources.get(name)?.problem) throw new Error(`${name}${CSV} exists already. Choose another name.`);
        files[name + CSV] = this.#toFile(name, getTable(this.#db, name), this.#sources.get(name)?.notes);
      }
      await outside.writeFiles(files);
      return count;
    });
  }

  /** Adds a user's file as a table and as a plain CSV file, and gives their name. It never replaces anything. */
  async add(file: File, outside: Outside): Promise<string> {
    await this.#follow(outside);
    const table = readTable(new Uint8Array(await file.arrayBuffer()));
    const taken = [...this.#sources.keys(), ...namesOf(this.#db, 'view')].map((name) => name.toLowerCase());
    const name = claimName(plainName(file.name), new Set(taken));
    return this.#commit(outside, async () => {
      putTable(this.#db, name, table);
      await outside.writeFiles({ [name + CSV]: this.#toFile(name, table, table.notes) });
      return name;
    });
  }

  async list(outside: Outside): Promise<Item[]> {
    const files = Object.entries(await this.#follow(outside)).map(([path, { length }]): Item => {
      const name = path.slice(0, -CSV.length);
      const source = path.endsWith(CSV) ? this.#sources.get(name) : undefined;
      const item = { name: path, bytes: length, notes: source?.notes ?? [] };
      if (source?.problem) return { ...item, notes: [source.problem] };
      return source
        ? { ...item, table: { name, columns: columnsOf(this.#db, name), rows: countRows(this.#db, name) } }
        : item;
    });
    return [...files, ...namesOf(this.#db, 'view').map((name) => this.#describeView(name))];
  }

  #describeView(name: string): Item {
    try {
      return { name, table: { name, columns: columnsOf(this.#db, name) }, notes: [] };
    } catch (error) {
      return { name, notes: [(error as Error).message] };
    }
  }

  /** Brings the tables up to date with what the shell or Python did to the files, and gives the files. */
  async #follow(outside: Outside): Promise<Record<string, Uint8Array>> {
    const files = await outside.readFiles();
    const gone = [...this.#sources.keys()].filter((name) => !files[name + CSV]);
    const changed = Object.entries(files)
      .filter(([path]) => path.endsWith(CSV))
      .map(([path, bytes]) => ({ name: path.slice(0, -CSV.length), bytes, hash: hashOf(bytes) }))
      .filter(({ name, hash }) => this.#sources.get(name)?.hash !== hash);
    if (!gone.length && !changed.length) return files;

    await this.#commit(outside, async () => {
      for (const name of gone) {
        dropTable(this.#db, name);
        this.#sources.delete(name);
      }
      for (const { name, bytes, hash } of changed) this.#sources.set(name, { hash, ...this.#load(name, bytes) });
    });
    return files;
  }

  #load(name: string, bytes: Uint8Array): Omit<Source, 'hash'> {
    try {
      const table = readTable(bytes);
      putTable(this.#db, name, table);
      return { notes: table.notes };
    } catch (error) {
      dropTable(this.#db, name);
      return { problem: `${name}${CSV} is no table. ${(error as Error).message}` };
    }
  }

  #toFile(name: string, table: Table, notes?: string[]): Blob {
    const bytes = new TextEncoder().encode(writeTable(table));
    this.#sources.set(name, { hash: hashOf(bytes), notes });
    return new Blob([bytes]);
  }

  /** Adds the reason to SQLite's "no such table", when the table's file is there but cannot be read. */
  #explaining<Result>(run: () => Result): Result {
    try {
      return run();
    } catch (error) {
      const { message } = error as Error;
      const problem = this.#sources.get(message.replace('no such table: ', ''))?.problem;
      throw problem ? new Error(`${message}. ${problem}`, { cause: error }) : error;
    }
  }

  /** Makes a change and backs it up, or else goes back to the last backup. */
  async #commit<Result>(outside: Outside, work: () => Promise<Result>): Promise<Result> {
    try {
      this.#db.run('BEGIN');
      const result = await work();
      const backup = { image: imageOf(this.#db.run('COMMIT')), sources: new Map(this.#sources) };
      await outside.keep(backup);
      this.#backup = backup;
      return result;
    } catch (error) {
      this.#db.close();
      await this.#restore();
      throw error;
    }
  }

  async #restore(): Promise<void> {
    this.#db = new this.#sqlite.Database(new Uint8Array(await this.#backup.image.arrayBuffer()));
    this.#sources = new Map(this.#backup.sources);
  }
}

const imageOf = (db: Database): Blob => new Blob([db.export() as Uint8Array<ArrayBuffer>]);
