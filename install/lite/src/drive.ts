/** JupyterLite's file browser as a Store. */

import { PathExt } from '@jupyterlab/coreutils';
import type { Contents } from '@jupyterlab/services';

import { type Bytes, type Entry, FileError, type Store } from './protocol';

const LARGE = 4 << 20;

export class Drive implements Store {
  constructor(private readonly contents: Contents.IManager) {}

  async find(path: string): Promise<Entry | null> {
    try {
      const model = await this.contents.get(local(path), { content: false });
      return { directory: model.type === 'directory', size: model.size ?? 0, modified: Date.parse(model.last_modified) || 0 };
    } catch (error) {
      if (error instanceof Error && error.message.startsWith('Could not find')) {
        return null;
      }
      throw error;
    }
  }

  async list(path: string): Promise<string[]> {
    const model = await this.contents.get(local(path), { content: true });
    return (model.content as Contents.IModel[]).map(child => child.name);
  }

  // A download is the file's own bytes. A model's content has been decoded as
  // UTF-8 or parsed as JSON, which would round large integers.
  async read(path: string): Promise<Bytes> {
    const url = await this.contents.getDownloadUrl(local(path));
    try {
      const response = await fetch(url, { cache: 'no-cache' });
      if (!response.ok) {
        throw new Error(`${path}: ${response.statusText}`);
      }
      return new Uint8Array(await response.arrayBuffer());
    } finally {
      URL.revokeObjectURL(url);
    }
  }

  async write(path: string, data: Bytes): Promise<void> {
    const content = await encode(data);
    if (data.length && !content.content) {
      throw new FileError('ENOSPC'); // a browser gives up in silence on text that is too long
    }
    if (!(await this.find(path))) {
      await this.create(path, path.endsWith('.ipynb') ? 'notebook' : 'file');
    }
    // Given a name as well, JupyterLite would decode the content by its extension.
    await this.contents.save(local(path), content);
  }

  makeDirectory(path: string): Promise<void> {
    return this.create(path, 'directory');
  }

  async remove(path: string): Promise<void> {
    await this.contents.delete(local(path));
    await this.checkGone(path);
  }

  // JupyterLite's own rename keeps the MIME type of the old name, which viewers go by. Copying mends that, but is slow.
  async rename(from: string, to: string): Promise<void> {
    const entry = await this.find(from);
    if (entry?.directory || (entry?.size ?? 0) > LARGE) {
      await this.contents.rename(local(from), local(to));
      await this.checkGone(from);
    } else {
      await this.write(to, await this.read(from));
      await this.remove(from);
    }
  }

  // JupyterLite takes a new name with no extension for a folder, so the entry starts under another.
  private async create(path: string, type: Contents.ContentType): Promise<void> {
    const target = local(path);
    const name = `new-${crypto.getRandomValues(new Uint32Array(2)).join('')}${PathExt.extname(path) || '.bin'}`;
    await this.contents.save(name, { name, type, format: 'text', content: '' });
    await this.contents.rename(name, target);
  }

  /** What came with the site cannot be taken away. */
  private async checkGone(path: string): Promise<void> {
    if (await this.find(path)) {
      throw new FileError('EPERM');
    }
  }
}

function local(path: string): string {
  // JupyterLite unescapes paths, some of them twice, so this would name another file.
  if (path.includes('%')) {
    throw new FileError('EINVAL');
  }
  return path.slice(1);
}

/** The editors open only what is stored as text. */
async function encode(data: Bytes): Promise<Partial<Contents.IModel>> {
  try {
    return { format: 'text', content: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(data) };
  } catch {
    return { format: 'base64', content: await base64(data) };
  }
}

function base64(data: Bytes): Promise<string> {
  return new Promise(resolve => {
    const reader = new FileReader();
    reader.onloadend = () => {
      resolve((reader.result as string | null)?.split(',')[1] ?? '');
    };
    reader.readAsDataURL(new Blob([data]));
  });
}
