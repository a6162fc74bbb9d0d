// cmd and PowerShell are not parsed, so nothing in them is known to be safe. Splitting them into words is
// enough to see a wipe or a refused command.
import { posix, windowsPath } from "../base/path.ts";
import type { Decision } from "../record/schema.ts";
import type { Rules } from "./action.ts";
import { DELETES_DISK, refusalToEmpty } from "./paths.ts";
import { MAX_NESTING } from "./shell/script.ts";
import { plain, programName } from "./shell/words.ts";

/** Names that show a command to be in a Windows spelling, whatever the system. */
export const WINDOWS_PROGRAM =
  /^(rd|rmdir|del|erase|ri|remove-item|format|format-volume|clear-disk|cmd|powershell|pwsh)$/;

/** A quoted text, an operator or a bare word. */
const TOKEN = /"[^"]*"|'[^']*'|\|\|?|[;&\n(){}]|(?:\$\{[\w:]+\}|[^\s;&|(){},"']){1,4096}/g;
const REMOVES = /^(rd|rmdir|del|erase|ri|rm|remove-item)$/;
const LISTS = /^(get-childitem|gci|ls|dir)$/;
const CHANGES_FOLDER = /^(cd|chdir|pushd|sl|set-location)$/;
const SHELL = /^(cmd|powershell|pwsh|bash|sh|iex|invoke-expression)$/;
const HOME = /^(~|\$home|\$\{?env:(userprofile|homepath)\}?|%(userprofile|homepath)%)(?=$|[\\/])/i;
const HERE = /^(\$pwd(\.path)?|%cd%)(?=$|[\\/])/i;
const SYSTEM_DRIVE = /^(\$env:systemdrive|%systemdrive%|[a-z]:)(?=$|[\\/])/i;

/** The commands of a line, each as its words. A command that is fed by a pipe comes after an `["|"]`. */
export function windowsCommands(source: string, depth = 0): string[][] {
  if (depth > MAX_NESTING) throw new RangeError();
  const commands: string[][] = [[]];
  for (const [token] of source.matchAll(TOKEN)) {
    if (token === "|") commands.push(["|"], []);
    else if (/^(\|\||[;&\n(){}])$/.test(token)) commands.push([]);
    else commands.at(-1)!.push(/^["']/.test(token) ? token.slice(1, -1) : token.replace(/[`^]/g, ""));
  }
  return commands.filter((words) => words.length > 0).flatMap((words) => {
    if (!SHELL.test(nameOf(words))) return [words];
    const inner = words.slice(
      Math.max(1, words.findIndex((word) => /^(\/[ck]|-l?c(ommand)?)$/i.test(word)) + 1),
    );
    const quoted = inner.map((word) => inner.length > 1 && word.includes(" ") ? `"${word}"` : word);
    return [words, ...windowsCommands(quoted.join(" "), depth + 1)];
  });
}

function nameOf(words: string[] | undefined): string {
  // cmd needs no space before a switch, as in `rd/s/q`.
  return programName(plain(words?.[0]?.replace(/^@|(\/[a-z])+$/gi, "") ?? "")).replace(/\.com$/, "");
}

export function refusalOfWindowsWipe(commands: string[][], rules: Rules): Decision | undefined {
  let folder: string | undefined = rules.root;
  for (const [i, words] of commands.entries()) {
    const name = nameOf(words);
    const operands = operandsOf(words);
    if (
      /^(format-volume|clear-disk)$/.test(name) || name === "format" && SYSTEM_DRIVE.test(operands[0] ?? "")
    ) {
      return DELETES_DISK;
    }
    if (CHANGES_FOLDER.test(name)) folder = locate(folder, operands[0] ?? "~", rules);
    if (!REMOVES.test(name) || words.some((word) => /^-(whatif|filter|include)/i.test(word))) continue;

    const isRecursive = words.some((word) => /^(\w*(\/\w)*\/s(\/\w)*|-f?r\w*(:\$true)?)$/i.test(word));
    const piped = commands[i - 1]?.[0] === "|" ? listedBy(commands[i - 2]) : [];
    for (const target of [...operands, ...piped]) {
      const parent = target.match(/^(|.*[\\/])\*(\.\*)?$/)?.[1];
      const refusal = (isRecursive || parent !== undefined || name === "del") &&
        refusalToEmpty(locate(folder, parent ?? target, rules), rules);
      if (refusal) return refusal;
    }
  }
}

function operandsOf(words: string[]): string[] {
  return words.slice(1).filter((word) => !/^(-|(\/[a-z](:\S+)?)+$|$)/i.test(word));
}

/** What a listing with no filter hands down a pipe. */
function listedBy(words: string[] = []): string[] {
  if (!LISTS.test(nameOf(words)) || words.some((word) => /^-(filter|include|exclude)/i.test(word))) return [];
  const [folder = ".", filter] = operandsOf(words);
  return filter ? [] : [folder.endsWith("*") ? folder : `${folder}/*`];
}

function locate(folder: string | undefined, spelled: string, rules: Rules): string | undefined {
  const isWindows = rules.platform === "windows";
  const path = spelled.replace(HOME, () => rules.home ?? "/root").replace(HERE, ".")
    .replace(SYSTEM_DRIVE, (drive) => `${drive.length === 2 ? drive : "C:"}\\`);
  if (/[$%]/.test(path)) return undefined;
  if (/^[a-z]:/i.test(path)) return windowsPath().normalize(path).replace(/(?<!:)\\$/, "");
  if (folder === undefined && !windowsPath().isAbsolute(path)) return undefined;
  const start = folder ?? rules.root;
  return isWindows || /^[a-z]:/i.test(start)
    ? windowsPath().resolve(start, path)
    : posix.resolve(start, path.replaceAll("\\", "/"));
}
