// Most of a search's time goes to opening files that hold nothing, so in a large tree other threads do that.
import type { WalkedFile } from "./walk.ts";

/** A smaller search is over before a thread has started. */
const FILES_WITHOUT_PREFILTER = 1000;
const FILES_PER_TASK = 200;
/** More would only wait for the walk. */
const MAX_THREADS = 4;
const TASKS_AHEAD = 16;

interface Task {
  paths: string[];
  clue: RegExp;
}

/**
 * The files in their order, less some that are sure not to hold `clue`, which must never backtrack.
 * Where there are no files, nothing is yielded.
 */
export async function* prefiltered(
  folders: AsyncIterable<WalkedFile[]>,
  clue: RegExp,
): AsyncGenerator<WalkedFile[], void> {
  using threads = new Threads();
  const pending: Promise<WalkedFile[]>[] = [];
  let [waiting, count]: [WalkedFile[], number] = [[], 0];
  for await (const files of folders) {
    if (files.length === 0) continue;
    count += files.length;
    if (count <= FILES_WITHOUT_PREFILTER) yield files;
    else waiting = waiting.concat(files);
    while (waiting.length >= FILES_PER_TASK) {
      if (pending.push(threads.prefilter(waiting.splice(0, FILES_PER_TASK), clue)) > TASKS_AHEAD) {
        yield await pending.shift()!;
      }
    }
  }
  yield* pending;
  if (waiting.length > 0) yield waiting;
}

/** They start as they are needed, and take tasks in turn. */
class Threads {
  readonly #threads: { worker: Worker; answers: ((kept: boolean[]) => void)[] }[] = [];
  #turn = 0;

  async prefilter(files: WalkedFile[], clue: RegExp): Promise<WalkedFile[]> {
    const index = this.#turn++ % Math.min(navigator.hardwareConcurrency, MAX_THREADS);
    if (!this.#threads[index]) {
      // A data URL needs no file of its own in the bundle, and no permission to read one.
      const worker = new Worker(`data:text/javascript,${encodeURIComponent(`(${serve})(self)`)}`, {
        type: "module",
      });
      worker.onmessage = ({ data }) => this.#threads[index]!.answers.shift()!(data);
      this.#threads[index] = { worker, answers: [] };
    }
    const { worker, answers } = this.#threads[index];
    worker.postMessage({ paths: files.map(({ path }) => path), clue } satisfies Task);
    const kept = await new Promise<boolean[]>((resolve) => answers.push(resolve));
    return files.filter((_, i) => kept[i]);
  }

  [Symbol.dispose](): void {
    for (const { worker } of this.#threads) worker.terminate();
  }
}

/** A thread's whole program. It is sent as text, so it can use nothing else of this module or the bundler's. */
function serve(port: MessagePort): void {
  const buffer = new Uint8Array(4 * 2 ** 20);
  const utf8 = new TextDecoder("utf-8", { fatal: true });

  function mayHold(path: string, clue: RegExp): boolean {
    let file: Deno.FsFile | undefined;
    try {
      file = Deno.openSync(path);
      let length = 0;
      for (let read; (read = file.readSync(buffer.subarray(length)));) length += read;
      return length === buffer.length || utf8.decode(buffer.subarray(0, length)).search(clue) >= 0;
    } catch {
      // Whatever is not plain UTF-8 is for the search itself to judge.
      return true;
    } finally {
      file?.close();
    }
  }

  port.onmessage = ({ data: { paths, clue } }: MessageEvent<Task>) =>
    port.postMessage(paths.map((path) => mayHold(path, clue)));
}
