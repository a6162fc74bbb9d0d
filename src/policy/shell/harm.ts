// What no approval allows of a POSIX command: wipes, and changes to the files that steer ivralo and git.
import { posix } from "../../base/path.ts";
import type { Decision } from "../../record/schema.ts";
import { refuse } from "../action.ts";
import { DELETES_DISK, isInHistory, pathBelow, refusalToEmpty } from "../paths.ts";
import type { Disk } from "./disk.ts";
import type { Invocation, Script } from "./script.ts";
import { type Arg, type Folder, programName } from "./words.ts";

const DEVICE = /^(of=)?\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-)/;
const WRITES_DEVICE = /^(mkfs(\..+)?|mke2fs|mkswap|newfs.*|wipefs|blkdiscard|shred|sgdisk|tee)$/;
/** git's other files, such as a stale `index.lock`, are a command's to change. */
const PROTECTED = /^(\.git(\/(hooks(\/.*)?|config))?|\.env|ivralo\.json)$/;

export function refusalOfHarm({ invocations, redirects }: Script, disk: Disk): Decision | undefined {
  const written = redirects.filter(({ writes }) => writes);
  if (written.some(({ target }) => DEVICE.test(target.text)) || invocations.some(wipesDevice)) {
    return DELETES_DISK;
  }
  const wipe = invocations.map((each) => refusalOfRemoval(each, disk)).find(Boolean);
  if (wipe) return wipe;
  const changesProtected = written.some(({ target, folder }) => isProtected([target], folder, disk)) ||
    invocations.some(({ words, folder }) => isProtected(changedBy(words), folder, disk));
  return changesProtected
    ? refuse(
      "protected-file",
      "commands may not change the history, .env, ivralo.json, or git's hooks and config",
    )
    : undefined;
}

function operandsOf(words: Arg[]): Arg[] {
  return words.slice(1).filter(({ text, kind }) =>
    kind !== "unknown" && text !== "" && !text.startsWith("-")
  );
}

function wipesDevice({ words }: Invocation): boolean {
  const name = programName(words[0]);
  if (name === "diskutil") {
    return /^(erase|zeroDisk|randomDisk|secureErase|reformat)/i.test(words[1]?.text ?? "");
  }
  const targets = name === "dd"
    ? words.filter(({ text }) => text.startsWith("of="))
    : WRITES_DEVICE.test(name)
    ? words
    : changedBy(words);
  return targets.some(({ text }) => DEVICE.test(text));
}

function refusalOfRemoval({ words, folder }: Invocation, disk: Disk): Decision | undefined {
  const name = programName(words[0]);
  if (!/^(rm|rimraf|trash)$/.test(name)) return undefined;
  const isRecursive = name !== "rm" || words.some(({ text }) => /^(-[a-z]*r|--r)/i.test(text));
  const emptied = operandsOf(words).flatMap((arg) => {
    const parent = arg.kind === "glob" ? arg.text.match(/^(|.*?\/)(\*+\/*)+$/s)?.[1] : undefined;
    if (parent !== undefined) return [disk.locate(folder, parent)];
    if (!isRecursive) return [];
    // rm passes over the `.` and `..` that a glob brings.
    const isDots = ({ text, kind }: Arg): boolean => kind === "match" && /(^|\/)\.\.?$/.test(text);
    const removed = disk.withMatches(folder, [arg]).filter((each) => !isDots(each));
    return removed.map(({ text }) => locateEntry(folder, text, disk));
  });
  return emptied.map((path) => refusalToEmpty(path, disk.rules)).find(Boolean);
}

/** `rm link` removes the link, and `rm link/` what it leads to. */
function locateEntry(folder: Folder, path: string, disk: Disk): string | undefined {
  if (/(^|\/)\.{0,2}$/.test(path)) return disk.locate(folder, path);
  const parent = disk.locate(folder, posix.dirname(path));
  return parent && posix.join(parent, posix.basename(path));
}

/** The files that the commonest file commands change. The sandbox stops the rest. */
function changedBy(words: Arg[]): Arg[] {
  const name = programName(words[0]);
  const isInPlace = name === "sed" && words.some(({ text }) => /^(-[a-zE]*i|--in-place)/.test(text));
  if (isInPlace || /^(rm|mv|tee|truncate|touch)$/.test(name)) return operandsOf(words);
  return /^(cp|ln)$/.test(name) ? operandsOf(words).slice(-1) : [];
}

function isProtected(targets: Arg[], folder: Folder, disk: Disk): boolean {
  const { rules } = disk;
  return disk.withMatches(folder, targets).some(({ text, kind }) =>
    kind !== "unknown" &&
    [locateEntry(folder, text, disk), disk.locate(folder, text)].some((path) =>
      path && (isInHistory(path, rules) || PROTECTED.test(pathBelow(rules.root, path, rules) ?? ""))
    )
  );
}
