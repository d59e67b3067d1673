/** The part of Node's file system that Go's os package calls, over a Store. */

import { type Bytes, type Entry, FileError, type Store } from './protocol';

export const FLAGS = { O_WRONLY: 1, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128, O_TRUNC: 512, O_APPEND: 1024, O_DIRECTORY: 65536 };

/** The milliseconds after its last write at which a file that is left open is stored. Large ones are slow to store. */
const settling = (size: number) => 200 + size / 10_000;

/** The content of an open file, which all of its descriptors share. */
class Content implements Entry {
  size: number;
  users = 0;
  changed = false;
  timer?: number;

  constructor(
    /** Null once the file is removed. */
    public path: string | null,
    public data: Bytes,
    readonly directory: boolean,
    public modified: number
  ) {
    this.size = data.length;
  }

  resize(size: number): void {
    if (size > this.data.length) {
      const larger = new Uint8Array(Math.max(size, 2 * this.data.length));
      larger.set(this.data);
      this.data = larger;
    }
    this.data.fill(0, size, this.size);
    this.size = size;
  }
}

interface Descriptor {
  content: Content;
  flags: number;
  position: number;
}

/** Methods have Node's names and arguments. Call them through inTurn. */
export class Files {
  private readonly descriptors = new Map<number, Descriptor>();
  private readonly opened = new Map<string, Content>();
  private readonly inodes = new Map<string | null, number>();
  private nextDescriptor = 3;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    public folder: string
  ) {}

  /** Runs an operation after those before it, since each takes several steps. */
  inTurn<T>(operation: () => T | Promise<T>): Promise<T> {
    const result = this.queue.then(operation);
    this.queue = result.catch(() => undefined);
    return result;
  }

  resolve(path: string): string {
    const parts: string[] = [];
    for (const part of (path.startsWith('/') ? path : `${this.folder}/${path}`).split('/')) {
      if (part === '..') {
        parts.pop();
      } else if (part && part !== '.') {
        parts.push(part);
      }
    }
    return `/${parts.join('/')}`;
  }

  async open(name: string, flags: number): Promise<number> {
    const path = this.resolve(name);
    let entry = await this.find(path);
    if (entry && flags & FLAGS.O_CREAT && flags & FLAGS.O_EXCL) {
      throw new FileError('EEXIST');
    }
    if (!entry && flags & FLAGS.O_CREAT) {
      await this.needDirectory(parent(path));
      await this.store.write(path, new Uint8Array());
    }
    entry ??= await this.need(path);
    if (entry.directory && writes(flags)) {
      throw new FileError('EISDIR');
    }
    if (!entry.directory && flags & FLAGS.O_DIRECTORY) {
      throw new FileError('ENOTDIR');
    }

    const truncate = writes(flags) && flags & FLAGS.O_TRUNC;
    const content =
      this.opened.get(path) ??
      new Content(path, entry.directory || truncate ? new Uint8Array() : await this.store.read(path), entry.directory, entry.modified);
    this.opened.set(path, content);
    content.users++;
    this.descriptors.set(this.nextDescriptor, { content, flags, position: 0 });
    if (truncate) {
      this.ftruncate(this.nextDescriptor, 0);
    }
    return this.nextDescriptor++;
  }

  async close(fd: number): Promise<void> {
    const { content } = this.descriptor(fd);
    this.descriptors.delete(fd);
    if (--content.users === 0 && content.path !== null) {
      this.opened.delete(content.path);
    }
    await this.save(content);
  }

  read(fd: number, buffer: Bytes, offset: number, length: number, position: number | null): number {
    const file = this.descriptor(fd);
    if (file.content.directory || file.flags & FLAGS.O_WRONLY) {
      throw new FileError(file.content.directory ? 'EISDIR' : 'EBADF');
    }
    const start = position ?? file.position;
    const part = file.content.data.subarray(start, Math.min(start + length, file.content.size));
    buffer.set(part, offset);
    file.position += position === null ? part.length : 0;
    return part.length;
  }

  write(fd: number, buffer: Bytes, offset: number, length: number, position: number | null): number {
    const file = this.descriptor(fd);
    const start = file.flags & FLAGS.O_APPEND ? file.content.size : (position ?? file.position);
    this.ftruncate(fd, Math.max(file.content.size, start + length));
    file.content.data.set(buffer.subarray(offset, offset + length), start);
    file.position = position === null ? start + length : file.position;
    return length;
  }

  ftruncate(fd: number, size: number): void {
    const { content, flags } = this.descriptor(fd);
    if (!writes(flags) || size < 0) {
      throw new FileError(size < 0 ? 'EINVAL' : 'EBADF');
    }
    content.resize(size);
    content.changed = true;
    content.modified = Date.now();
    clearTimeout(content.timer);
    // After a failure the content is still marked, so Sync or Close will report it.
    content.timer = setTimeout(() => void this.inTurn(() => this.save(content)).catch(console.error), settling(size));
  }

  async truncate(name: string, size: number): Promise<void> {
    const fd = await this.open(name, FLAGS.O_WRONLY);
    try {
      this.ftruncate(fd, size);
    } finally {
      await this.close(fd);
    }
  }

  fsync(fd: number): Promise<void> {
    return this.save(this.descriptor(fd).content);
  }

  fstat(fd: number): object {
    const { content } = this.descriptor(fd);
    return this.describe(content.path, content);
  }

  async stat(name: string): Promise<object> {
    const path = this.resolve(name);
    return this.describe(path, await this.need(path));
  }

  /** There are no links. */
  lstat(name: string): Promise<object> {
    return this.stat(name);
  }

  /** There are no permissions either. */
  async chmod(name: string): Promise<void> {
    await this.stat(name);
  }

  fchmod(fd: number): void {
    this.descriptor(fd);
  }

  async readdir(name: string): Promise<string[]> {
    const path = this.resolve(name);
    await this.needDirectory(path);
    return this.store.list(path);
  }

  async mkdir(name: string): Promise<void> {
    const path = this.resolve(name);
    if (await this.find(path)) {
      throw new FileError('EEXIST');
    }
    await this.needDirectory(parent(path));
    await this.store.makeDirectory(path);
  }

  async rmdir(name: string): Promise<void> {
    if ((await this.readdir(name)).length) {
      throw new FileError('ENOTEMPTY');
    }
    await this.store.remove(this.resolve(name));
  }

  async unlink(name: string): Promise<void> {
    const path = this.resolve(name);
    if ((await this.need(path)).directory) {
      throw new FileError('EISDIR');
    }
    this.forget(path);
    await this.store.remove(path);
  }

  async rename(oldName: string, newName: string): Promise<void> {
    const [from, to] = [this.resolve(oldName), this.resolve(newName)];
    const [source, target] = [await this.need(from), await this.find(to)];
    if (from === to) {
      return;
    }
    await this.needDirectory(parent(to));
    if (target && (source.directory || target.directory)) {
      throw new FileError(target.directory ? 'EEXIST' : 'ENOTDIR');
    }
    if (inside(to, from)) {
      throw new FileError('EINVAL');
    }
    const moving = [...this.opened].filter(([path]) => inside(path, from));
    await Promise.all(moving.map(([, content]) => this.save(content)));
    this.forget(to);
    await this.store.rename(from, to);
    for (const [path, content] of moving) {
      this.opened.delete(path);
      content.path = to + path.slice(from.length);
      this.opened.set(content.path, content);
    }
  }

  private descriptor(fd: number): Descriptor {
    const file = this.descriptors.get(fd);
    if (!file) {
      throw new FileError('EBADF');
    }
    return file;
  }

  private async find(path: string): Promise<Entry | null> {
    const content = this.opened.get(path);
    if (content?.changed) {
      return content;
    }
    const entry = await this.store.find(path);
    // A descriptor that was never closed must not hide what the user has saved since.
    if (content && entry?.modified !== content.modified) {
      this.forget(path);
    }
    return entry;
  }

  private async need(path: string): Promise<Entry> {
    const entry = await this.find(path);
    if (!entry) {
      throw new FileError('ENOENT');
    }
    return entry;
  }

  private async needDirectory(path: string): Promise<void> {
    if (!(await this.need(path)).directory) {
      throw new FileError('ENOTDIR');
    }
  }

  /** Leaves the descriptors of path with a file that has no name. */
  private forget(path: string): void {
    const content = this.opened.get(path);
    if (content) {
      content.path = null;
      this.opened.delete(path);
    }
  }

  private async save(content: Content): Promise<void> {
    clearTimeout(content.timer);
    if (content.changed && content.path !== null) {
      await this.store.write(content.path, content.data.slice(0, content.size));
      content.modified = (await this.store.find(content.path))?.modified ?? 0;
      content.changed = false;
    }
  }

  private describe(path: string | null, { directory, size, modified }: Entry): object {
    // os.SameFile compares these numbers.
    const ino = this.inodes.get(path) ?? this.inodes.size + 1;
    this.inodes.set(path, ino);
    return {
      ...{ dev: 1, ino, nlink: 1, uid: 0, gid: 0, rdev: 0 },
      ...{ size, blksize: 512, blocks: Math.ceil(size / 512) },
      ...{ atimeMs: modified, mtimeMs: modified, ctimeMs: modified },
      mode: directory ? 0o40755 : 0o100644,
      isDirectory: () => directory
    };
  }
}

function writes(flags: number): boolean {
  return (flags & (FLAGS.O_WRONLY | FLAGS.O_RDWR)) !== 0;
}

function parent(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

function inside(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder === '/' ? '/' : `${folder}/`);
}
