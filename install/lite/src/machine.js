/**
 * Lets a kernel that was built with the tag `compiler` run the modules that it writes.
 * Load this after wasm_exec.js, and before the kernel starts.
 *
 * Each such module has one function, which the kernel puts in a table. It calls them through
 * a module of a few bytes, since a call through JavaScript would take several times as long.
 * The library's vector kernels are called in the same way, through a table of their own.
 */

const I32 = 0x7f;

/** @type {(bytes: number[]) => number[]} */
const sized = bytes => [bytes.length, ...bytes];
/** @type {(text: string) => number[]} */
const name = text => sized([...new TextEncoder().encode(text)]);
/** @type {(id: number, ...items: number[][]) => number[]} */
const section = (id, ...items) => [id, ...sized([items.length, ...items.flat()])];
/** @type {(parameters: number) => number[]} */
const signature = parameters => [0x60, ...sized(Array.from({ length: parameters }, () => I32)), 1, I32];
/** @type {(parameter: number) => number[]} */
const get = parameter => [0x20, parameter];

// dispatch(slot, a, b, c, d) is table[slot](a, b, c, d).
const DISPATCHER = new Uint8Array([
  ...[0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  ...section(1, signature(4), signature(5)),
  ...section(2, [...name('kernel'), ...name('table'), 1, 0x70, 0, 0]),
  ...section(3, [1]),
  ...section(7, [...name('dispatch'), 0, 0]),
  ...section(10, sized([0, ...[1, 2, 3, 4, 0].flatMap(get), 0x11, 0, 0, 0x0b]))
]);

const table = new WebAssembly.Table({ element: 'anyfunc', initial: 64 });
const vectorTable = new WebAssembly.Table({ element: 'anyfunc', initial: 0 });

/**
 * @typedef {{ importObject: WebAssembly.Imports, run(instance: WebAssembly.Instance): Promise<void> }} Go
 * @type {typeof globalThis & { Go: new () => Go, eigenpadMachine: object, eigenpadVectors: object }}
 */
// @ts-expect-error: wasm_exec.js has defined Go.
const scope = globalThis;

scope.Go = class extends scope.Go {
  constructor() {
    super();
    const dispatcher = new WebAssembly.Module(DISPATCHER);
    this.importObject.eigenpad = new WebAssembly.Instance(dispatcher, { kernel: { table } }).exports;
    this.importObject.vectors = new WebAssembly.Instance(dispatcher, { kernel: { table: vectorTable } }).exports;
  }

  /**
   * @override
   * @param {WebAssembly.Instance} instance
   */
  run(instance) {
    scope.eigenpadMachine = { memory: instance.exports.mem, table };
    scope.eigenpadVectors = { memory: instance.exports.mem, table: vectorTable };
    return super.run(instance);
  }
};
