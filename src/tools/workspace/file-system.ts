import {
  InMemoryFs,
  type BufferEncoding,
  type CpOptions,
  type FileContent,
  type MkdirOptions,
  type RmOptions,
} from 'just-bash/browser';
import { realPath } from './paths.js';

type WriteOptions = BufferEncoding | { encoding?: BufferEncoding };

/**
 * The library's writes do not follow links: they replace the link, or make an entry that no read can reach. These do,
 * and note where they wrote.
 */
export class FileSystem extends InMemoryFs {
  /** The paths whose entry may have been altered or replaced. Reading thousands of others back would be slow. */
  readonly touched = new Set<string>();

  override async writeFile(path: string, content: FileContent, options?: WriteOptions): Promise<void> {
    const real = await realPath(this, path);
    const old = (await this.exists(real)) ? await this.stat(real) : undefined;
    if (old?.isDirectory) throw new Error(`${path} is a folder.`);
    this.writeFileSync(this.#touch(real), content, options, { mode: old?.mode });
  }

  override async appendFile(path: string, content: FileContent, options?: WriteOptions): Promise<void> {
    return super.appendFile(this.#touch(await realPath(this, path)), content, options);
  }

  override async mkdir(path: string, options?: MkdirOptions): Promise<void> {
    return super.mkdir(await realPath(this, path), options);
  }

  override async cp(from: string, to: string, options?: CpOptions): Promise<void> {
    return super.cp(await this.#located(from), this.#touch(await realPath(this, to)), options);
  }

  override async mv(from: string, to: string): Promise<void> {
    return super.mv(this.#touch(await this.#located(from)), this.#touch(await this.#located(to)));
  }

  override async rm(path: string, options?: RmOptions): Promise<void> {
    return super.rm(this.#touch(await this.#located(path)), options);
  }

  override async chmod(path: string, mode: number): Promise<void> {
    return super.chmod(this.#touch(path), mode);
  }

  override async utimes(path: string, atime: Date, mtime: Date): Promise<void> {
    await super.utimes(path, atime, mtime);
    this.#touch(await this.realpath(path));
  }

  #touch(path: string): string {
    this.touched.add(this.resolvePath('/', path));
    return path;
  }

  /** Follows the links on the way to `path`, but not one at its end. */
  async #located(path: string): Promise<string> {
    const whole = this.resolvePath('/', path);
    const folder = this.resolvePath(whole, '..');
    return (await this.exists(folder)) ? `${await this.realpath(folder)}/${whole.split('/').at(-1)}` : whole;
  }
}
