/** Says why the Go program ended. */

/** The line with which Go's runtime opens its report. */
const FATAL = /(?:fatal error: |^panic: ).*/m;

/** The runtime's and the browser's words, in plain ones. The first match counts. */
const EXPLANATIONS: [RegExp, string][] = [
  [/out of memory|cannot allocate memory/, 'the kernel ran out of memory; a browser gives it 4 GiB at most'],
  [/stack overflow|call stack|too much recursion/i, 'calls were nested too deeply; look for a value that contains itself'],
  [/concurrent map/, 'goroutines used a map at the same time, and one of them wrote to it; guard the map with a sync.Mutex'],
  [/of unlocked/, 'a mutex was unlocked while it was not locked'],
  [/^panic: /, 'a goroutine panicked and nothing recovered it']
];

/** Passes the program's standard streams on to the console, and remembers its reason for aborting. */
export class LastWords {
  private readonly decoder = new TextDecoder();
  private partial = '';
  private fatal?: string;

  write(bytes: Uint8Array): number {
    const lines = (this.partial + this.decoder.decode(bytes, { stream: true })).split('\n');
    this.partial = lines.pop() ?? '';
    for (const line of lines) {
      this.fatal ??= FATAL.exec(line)?.[0];
      console.log(line);
    }
    return bytes.length;
  }

  /** Explains the end, of which the browser knows only what is in fallback. */
  cause(fallback: string): string {
    const line = this.fatal ?? fallback;
    const plain = EXPLANATIONS.find(([words]) => words.test(line))?.[1];
    return plain ? `${plain} (${line})` : line;
  }
}
