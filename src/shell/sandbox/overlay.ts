// Copy-on-write views of the user's folders: a command sees what is in them, and what it writes there goes to a
// folder of the workspace's own.
import { randomHex } from "../../base/bytes.ts";
import { attempt } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { join, relative } from "../../base/path.ts";
import { isWithin } from "../../workspace/paths.ts";
import { quoted } from "../supervisor-script.ts";
import { subfolders } from "./layout.ts";
import type { Namespaces } from "./namespaces.ts";

/**
 * With `userxattr` an ordinary user may mount it, and a folder of the user's cannot be renamed, which would take
 * a credential away from where it is hidden. Without `volatile`, unmounting would flush the whole disk.
 */
const OPTIONS = "userxattr,volatile";

/** The kernel makes these with no permissions, so that their owner could not delete them. */
const KERNEL_FOLDERS = ["work/work", "work/work/incompat", "work/work/incompat/volatile"];

export class Overlay {
  /** Each of the user's folders that has a view, and where that view is in the namespaces. */
  readonly views = new Map<string, string>();
  readonly #folder: string;
  readonly #lock: Deno.FsFile;
  #mounted: string[] = [];

  /** Two mounts may not share their changes, so a session that runs beside another takes the next number. */
  constructor(base: string, private readonly namespaces: Namespaces) {
    for (let number = 1;; number++) {
      this.#folder = join(base, String(number));
      Deno.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      this.#lock = Deno.openSync(this.#folder);
      if (this.#lock.tryLockSync(true)) break;
      this.#lock.close();
    }
  }

  /** A folder that the kernel refuses gets no view. `mountPoints` are the host's. */
  async mount(folders: string[], home: string, mountPoints: string[]): Promise<void> {
    // An overlay leaves out what is mounted inside its folder, and only root may have it do so.
    const isPlain = (folder: string): boolean =>
      !mountPoints.some((point) => point !== folder && isWithin(folder, point));
    const plainParts = (folder: string): string[] =>
      isPlain(folder) ? [folder] : subfolders(folder).flatMap(plainParts);
    const parts = folders.flatMap(plainParts);
    // One mount is quicker than one for each folder.
    const lowerOf = (part: string): string => isWithin(home, part) && isPlain(home) ? home : part;
    const lowers = [...new Set(parts.map(lowerOf))];

    const staging = this.#prepare(lowers);
    const failed = await this.namespaces.run(
      `cd ${quoted(staging)} && mount -n -c -a -T fstab; answer=*/view/unmounted`,
    );
    lowers.forEach((lower, i) => {
      attempt(() => KERNEL_FOLDERS.forEach((path) => Deno.chmodSync(join(staging, String(i), path), 0o700)));
      if (failed.includes(`${i}/view/unmounted`)) return;
      const view = join(staging, String(i), "view");
      this.#mounted.push(view);
      for (const part of parts.filter((each) => lowerOf(each) === lower)) {
        this.views.set(part, join(view, relative(lower, part)));
      }
    });
  }

  has(path: string): boolean {
    return this.views.keys().some((folder) => isWithin(folder, path));
  }

  /** Where what commands have written at `path` is kept, if they have. A folder that the user has is theirs. */
  changed(path: string): string | undefined {
    const copy = join(this.#folder, "changes", path);
    const entry = this.has(path) ? entryAt(copy) : undefined;
    return entry?.isFile || entry?.isDirectory && !entryAt(path) ? copy : undefined;
  }

  /** The kernel remembers which names a folder lacked. This makes it see what the user has added since. */
  async refresh(): Promise<void> {
    const remounts = this.#mounted.map((view) => `mount -n --options-mode ignore -o remount ${quoted(view)}`);
    await this.namespaces.run(remounts.join("\n"));
  }

  close(): void {
    this.#lock.close();
  }

  /** The table names links, so that no path needs escaping. A mount that fails leaves `unmounted` in sight. */
  #prepare(lowers: string[]): string {
    attempt(() => Deno.removeSync(join(this.#folder, "mounts"), { recursive: true }));
    const staging = join(this.#folder, "mounts", randomHex(8));
    const table = lowers.map((lower, i) => {
      const [upper, place] = [join(this.#folder, "changes", lower), join(staging, String(i))];
      for (const folder of [upper, join(place, "work"), join(place, "view", "unmounted")]) {
        Deno.mkdirSync(folder, { recursive: true });
      }
      Deno.symlinkSync(lower, join(place, "lower"));
      Deno.symlinkSync(upper, join(place, "upper"));
      return `overlay ${i}/view overlay lowerdir=${i}/lower,upperdir=${i}/upper,workdir=${i}/work,${OPTIONS}\n`;
    });
    Deno.writeTextFileSync(join(staging, "fstab"), table.join(""));
    return staging;
  }
}
