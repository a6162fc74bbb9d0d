import {
  type AndOr,
  type Command,
  forEachChild,
  parse,
  type Redirect,
  type SyntaxNode,
  type Word,
} from "unbash";
import { posix } from "../../base/path.ts";
import type { Disk } from "./disk.ts";
import { namesPrintedBy } from "./find.ts";
import { type Arg, expandWord, type Folder, plain, programName, unknown, valueOf } from "./words.ts";
import { unwrap } from "./wrappers.ts";

/** One program with its arguments, in one of the folders where it may run. */
export interface Invocation {
  words: Arg[];
  folder: Folder;
  /** Such as `timeout`: it only runs a command that is listed too. */
  isWrapper?: boolean;
}

/** All that a command line would do, in every branch. */
export interface Script {
  invocations: Invocation[];
  redirects: { target: Arg; folder: Folder; writes: boolean }[];
  /** Why it may do more than is listed. */
  doubt?: string;
}

export const MAX_NESTING = 32;
export const MAX_WORDS = 20_000;
const MAX_FOLDERS = 8;

const HARMLESS_ASSIGNMENT =
  /^(LANG|LC_[A-Z]+|TZ|NO_COLOR|FORCE_COLOR|COLUMNS|CI|NODE_ENV)=[\w.+-]*$|^(GIT_)?PAGER=cat$/;
const DOUBTFUL_SYNTAX =
  /^(For|Select|While|Function|Coproc|TestCommand|Arithmetic|ExtendedGlob|Locale|FileDescriptorV)/;

/** Throws a RangeError where the command is past the limits of words or nesting. */
export function readScript(source: string, disk: Disk): Script {
  const reader = new ScriptReader(disk);
  reader.visit(parse(source), [disk.rules.root]);
  return reader.script;
}

/** Where the shell may be after a command: if that succeeded, and in any case. */
interface After {
  ok: Folder[];
  any: Folder[];
}

const stay = (folders: Folder[]): After => ({ ok: folders, any: folders });

function union(...lists: Folder[][]): Folder[] {
  const all = [...new Set(lists.flat())];
  return all.length > MAX_FOLDERS ? [...all.slice(0, MAX_FOLDERS - 1), undefined] : all;
}

class ScriptReader {
  readonly script: Script = { invocations: [], redirects: [] };
  #depth = 0;
  #words = 0;
  #isPiped = false;

  constructor(private disk: Disk) {}

  visit(node: SyntaxNode, folders: Folder[]): After {
    this.#noteDoubts(node);
    switch (node.type) {
      case "Script":
      case "CompoundList":
        return this.#nested(() =>
          node.commands.reduce((after, each) => this.visit(each, after.any), stay(folders))
        );
      case "Statement": {
        const after = this.visit(node.command, folders);
        return node.background ? stay(folders) : after;
      }
      case "BraceGroup":
        return this.visit(node.body, folders);
      case "AndOr":
        return this.#chain(node, folders);
      case "Pipeline":
        return this.#pipeline(node.commands, folders);
      case "Command":
        return this.#command(node, folders);
      case "Redirected":
        for (const redirect of node.redirects) this.visit(redirect, folders);
        return this.visit(node.command, folders);
      case "Redirect":
        this.#redirect(node, folders);
    }
    // Any of the parts may run, or none.
    let reached = folders;
    forEachChild(node, (child) => reached = union(reached, this.visit(child, reached).any));
    return stay(/^(Subshell|Word|Function)$/.test(node.type) ? folders : reached);
  }

  #doubt(reason: string): void {
    this.script.doubt ??= reason;
  }

  #noteDoubts(node: SyntaxNode): void {
    if (node.type === "Script" && node.errors?.length) this.#doubt("it cannot be parsed");
    if (node.type === "Assignment") this.#assign(node.text);
    const isDoubtful = DOUBTFUL_SYNTAX.test(node.type) ||
      node.type === "ParameterExpansion" && node.text !== `\${${node.parameter}}` ||
      node.type === "AnsiCQuoted" && /\\[^nrt]/.test(node.text);
    if (isDoubtful) this.#doubt("it uses loops, functions or expansions that cannot be followed");
    // Unquoted, a folder's name with a space in it is two words.
    const splits = node.type === "Word" &&
      node.parts?.some(({ text }) =>
        /[\s*?[]/.test(valueOf(text, this.disk.rules.root, this.disk.rules) ?? "")
      );
    if (splits) this.#doubt("it has a folder's name outside quotes");
  }

  #assign(text: string): void {
    if (!HARMLESS_ASSIGNMENT.test(text)) this.#doubt(`it sets ${text.match(/^\w{0,64}/)}`);
  }

  #nested<T>(read: () => T): T {
    if (++this.#depth > MAX_NESTING) throw new RangeError();
    const result = read();
    this.#depth--;
    return result;
  }

  #chain({ commands, operators }: AndOr, folders: Folder[]): After {
    return commands.slice(1).reduce(({ ok, any }, command, i) => {
      const isAnd = operators[i] === "&&";
      const next = this.visit(command, isAnd ? ok : any);
      return isAnd
        ? { ok: next.ok, any: union(any, next.any) }
        : { ok: union(ok, next.ok), any: union(ok, next.any) };
    }, this.visit(commands[0]!, folders));
  }

  /** Where there are several commands, each has a shell of its own, and its `cd` ends with it. */
  #pipeline(commands: readonly SyntaxNode[], folders: Folder[]): After {
    const afters = commands.map((command, i) => {
      this.#isPiped = i > 0;
      return this.visit(command, folders);
    });
    this.#isPiped = false;
    return stay(afters.length === 1 ? afters[0]!.any : folders);
  }

  #expand(word: Word, folder: Folder): Arg[] {
    if (/^(\$\(ls( -\w+)?\)|`ls( -\w+)?`)$/.test(word.text)) {
      this.#doubt("its arguments come from another command");
      return namesPrintedBy([plain("ls")]);
    }
    if (folder !== this.disk.rules.root && /\$\{?PWD|pwd[)`]/.test(word.text)) this.#doubt("it uses $PWD");
    const args = expandWord(word, folder, this.disk.rules);
    if ((this.#words += args.length) > MAX_WORDS) throw new RangeError();
    return args;
  }

  #redirect({ operator, target }: Redirect, folders: Folder[]): void {
    if (!target || operator.endsWith("&") && /^(\d+|-)$/.test(target.text)) return;
    for (const folder of folders) {
      for (const arg of this.#expand(target, folder)) {
        if (/^\/dev\/(null|stdout|stderr)$/.test(arg.text)) continue;
        this.script.redirects.push({ target: arg, folder, writes: operator.includes(">") });
      }
    }
  }

  #command(node: Command, folders: Folder[]): After {
    const feeder = this.#isPiped ? this.script.invocations.at(-1) : undefined;
    forEachChild(node, (child) => this.visit(child, folders));
    const { name, args, redirects } = node;
    if (!name) return stay(folders);
    // Where there is only sh, `a &>file b` runs b.
    if (redirects.some(({ operator, pos }) => operator.startsWith("&") && pos < (args.at(-1) ?? name).pos)) {
      this.#doubt("it has words after &>");
    }
    const afters = folders.map((folder) => {
      const words = [name, ...args]
        .flatMap((word) => word.type === "Word" ? this.#expand(word, folder) : [unknown(word.text)]);
      const after = this.#invoke(words, folder, namesPrintedBy(feeder?.words ?? []));
      for (const redirect of redirects) {
        if (redirect.type === "Redirect" || !/^(ba|da|z)?sh$/.test(programName(words[0]))) continue;
        const source = redirect.type === "HereDoc" ? redirect.body.text : redirect.target?.value;
        this.visit(parse(source ?? ""), [folder]);
      }
      return after;
    });
    return { ok: union(...afters.map(({ ok }) => ok)), any: union(...afters.map(({ any }) => any)) };
  }

  #invoke(words: Arg[], folder: Folder, input: Arg[]): After {
    const { commands = [], script, assigns = [], isTransparent } = unwrap(words, input) ?? {};
    this.script.invocations.push({ words, folder, isWrapper: isTransparent });
    for (const assignment of assigns) this.#assign(assignment);
    const afters = commands.map((command) => {
      if ((this.#words += command.length) > MAX_WORDS) throw new RangeError();
      return this.#nested(() => this.#invoke(command, folder, input));
    });
    if (script !== undefined) afters.push(this.visit(parse(script), [folder]));

    const name = words[0]?.text ?? "";
    if (name === "cd" || name === "pushd") return this.#changeFolder(words.slice(1), folder);
    if (name === "popd") return stay([this.disk.rules.root, undefined]);
    if (name === "exit") return stay([]);
    return /^(eval|command|builtin)$/.test(name) && afters[0] || stay([folder]);
  }

  #changeFolder(args: Arg[], folder: Folder): After {
    const { home } = this.disk.rules;
    const [target = home ? plain(home) : unknown("~")] = args.filter(({ text }) => !/^-[-LP]$/.test(text));
    const start = target.text.startsWith("/") ? "/" : folder;
    if (target.kind !== "plain" || target.text === "-" || start === undefined) return stay([undefined]);
    const next = posix.resolve(start, target.text);
    const exists = this.disk.entries(this.disk.locate(next, ".")) !== undefined;
    if (!exists) this.#doubt("it changes to a folder that is not there");
    return { ok: [next], any: exists ? [next] : [next, folder] };
  }
}
