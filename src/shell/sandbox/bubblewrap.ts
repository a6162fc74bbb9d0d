import { attempt } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { join } from "../../base/path.ts";
import { dataFolder, isWithin } from "../../workspace/paths.ts";
import { isWritable, type Layout, movableParents } from "./layout.ts";

/** Where the host keeps most of its sockets. The sandbox has its own of each. */
const REPLACED = ["/tmp", "/var/tmp", "/run", "/dev"];

export const isReplaced = (path: string): boolean => REPLACED.some((folder) => isWithin(folder, path));

/** An overlay of such a folder would bring back what the sandbox takes away. */
export const isSystemFolder = (path: string): boolean =>
  REPLACED.some((folder) => isWithin(path, folder)) || /^\/(run|dev|proc|sys)(\/|$)/.test(path);

/** The host's mount points, and the paths of its sockets: being read-only does not stop a connection to one. */
export function readHost(cat: string): { mountPoints: string[]; sockets: string[] } {
  // Deno itself may not read /proc.
  const args = ["/proc/self/mounts", "/proc/net/unix"];
  const { stdout } = new Deno.Command(cat, { args, clearEnv: true }).outputSync();
  const [mounts = "", sockets = ""] = new TextDecoder().decode(stdout).split(/^Num +RefCount.*/m);
  const unescaped = (path: string): string =>
    path.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(parseInt(octal, 8)));
  return {
    mountPoints: mounts.match(/(?<=^\S+ )\S+/gm)?.map(unescaped) ?? [],
    sockets: [...new Set(sockets.match(/(?<=\d )\/.+/g))].sort(),
  };
}

interface Surroundings {
  /** It becomes /tmp. */
  temporary: string;
  network: boolean;
  /** Whether bwrap starts in the session's namespaces. */
  isNested: boolean;
  /** Folders, and the overlay that is shown in place of each. */
  views: Map<string, string>;
}

/** The arguments of bwrap, in flags that version 0.6 knows. */
export function bubblewrapArguments(layout: Layout, surroundings: Surroundings): string[] {
  const { temporary, network, isNested, views } = surroundings;
  const asUser = ["--unshare-user", "--uid", String(Deno.uid()), "--gid", String(Deno.gid())];
  // Root keeps what it needs to work on another user's files, and nothing that could undo a mount.
  const kept = Deno.uid() === 0 ? ["CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_CHOWN"] : [];
  return [
    // No --new-session: the supervisor starts in one, with no terminal, and ivralo signals its process group.
    ...["--die-with-parent", "--unshare-pid", "--unshare-ipc"],
    ...network || isNested ? [] : ["--unshare-net"],
    ...isNested && Deno.uid() !== 0 ? asUser : [],
    ...["--cap-drop", "ALL", ...kept.flatMap((capability) => ["--cap-add", capability])],
    ...[layout.writable.includes("/") ? "--bind" : "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...["--bind", temporary, "/tmp"],
    ...existing(["/var/tmp", "/run"]).flatMap((folder) => ["--tmpfs", folder]),
    ...mounts({ ...layout, readable: [...layout.readable, ...views.keys()] }, views),
    "--",
  ];
}

export function isInSight({ readable, writable }: Layout, path: string): boolean {
  const folders = [...readable.filter(isReplaced), ...writable].filter((folder) => folder !== "/");
  return !isReplaced(path) || folders.some((folder) => isWithin(folder, path));
}

function mounts(layout: Layout, views: Map<string, string>): string[] {
  const readable = existing([...layout.readable, "/etc/resolv.conf"])
    .filter((path) => isReplaced(path) && !REPLACED.includes(path) && !isWritable(layout, path));
  const writable = existing(layout.writable).filter((path) => path !== "/");
  const readOnly = existing(layout.readOnly).filter((path) => isWritable(layout, path));
  const secret = existing(layout.hidden).filter((path) => isInSight(layout, path));
  const hidden = secret.filter((path) => !secret.some((other) => other !== path && isWithin(other, path)));
  const hiddenFolders = hidden.filter((path) => entryAt(path)?.isDirectory);
  // A mount point cannot be renamed or removed.
  const pinned = [
    ...existing(layout.pinned).filter((path) => isWritable(layout, path)),
    ...movableParents(layout, [...writable, ...readOnly, ...hidden]),
  ];
  // With this in sight, `git clean` leaves the folder alone.
  const ignoreFile = join(dataFolder(layout.root), ".gitignore");

  const byPath = new Map<string, string[]>();
  for (const path of [...pinned, ...writable]) byPath.set(path, ["--bind", path]);
  for (const path of [...readable, ...readOnly]) byPath.set(path, ["--ro-bind", path]);
  for (const [path, view] of views) if (!readOnly.includes(path)) byPath.set(path, ["--bind", view]);
  for (const path of hidden) {
    byPath.set(path, hiddenFolders.includes(path) ? ["--tmpfs"] : ["--ro-bind", "/dev/null"]);
  }
  if (entryAt(ignoreFile)?.isFile) byPath.set(ignoreFile, ["--ro-bind", ignoreFile]);
  return [
    // A folder before what is in it.
    ...[...byPath].sort(([a], [b]) => a.length - b.length).flatMap(([path, how]) => [...how, path]),
    ...hiddenFolders.flatMap((folder) => ["--remount-ro", folder]),
  ];
}

/** bwrap would create a missing mount point, and leave it behind. A link is mounted where it leads. */
function existing(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => attempt(() => Deno.realPathSync(path)) ?? []))];
}
