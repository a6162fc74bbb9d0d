// Cuts a recorded command line into its programs. Unlike the policy's parser it decides nothing, so it may
// be rough, and it is small enough to load for every progress line.

export interface Program {
  /** From the program's own name on: no variables, `sudo`, `npx` or `python -m`, and no quotes. */
  words: string[];
  /** The same, joined by spaces. */
  line: string;
  /** The files that its standard output is sent to. */
  outputs: string[];
  /** What follows it: `|`, `&&`, `||`, `&` or `;`. Empty for the last. */
  then: string;
}

const HEREDOC = /<<-? *(['"]?)(\w+)\1([^\n]*)[^]*?(?:\n\s*\2(?=\n|$)|$)/g;
const TOKEN =
  /#.*|&&|\|\||\d?>&\d|[&\d]?>>?|\|&?|[;&\n()]|(?:"(?:\\[^]|[^"\\])*"|'[^']*'|\$\([^()]*\)|\\.|[^\s|;&()>"'\\])+/g;
const WRAPPER =
  /^(?:\w+=.*|sudo|env|time|timeout|\d+[sm]?|xargs|npx|bunx|uvx|exec|if|then|else|do|[{!]|--?\w[\w=-]*)$/s;
const RUNNER = /^(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:npm|pnpm|yarn|bundle) exec|python[\d.]* -m)$/;

export function programsOf(command: string): Program[] {
  const programs: Program[] = [];
  let [words, outputs, redirect]: [string[], string[], string] = [[], [], ""];
  for (const token of [...command.replace(HEREDOC, "$3").match(TOKEN) ?? [], ";"]) {
    if (/^(?:#|\d?>&|[()]$)/.test(token)) continue;
    if (/^[&\d]?>/.test(token)) redirect = token;
    else if (/^[|;&\n]/.test(token)) {
      programs.push(...unwrapped(words, outputs, token.replace("\n", ";").replace("|&", "|")));
      [words, outputs] = [[], []];
    } else {
      const word = token.replace(/"((?:\\[^]|[^"\\])*)"|'([^']*)'/g, "$1$2");
      if (!redirect) words.push(word);
      else if (!redirect.startsWith("2")) outputs.push(word);
      redirect = "";
    }
  }
  const last = programs.at(-1);
  if (last?.then === ";") last.then = "";
  return programs;
}

function unwrapped(all: string[], outputs: string[], then: string): Program[] {
  const [path, ...rest] = all.slice(Math.max(0, all.findIndex((word) => !WRAPPER.test(word))));
  if (path === undefined) return [];
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (RUNNER.test(`${name} ${rest[0]}`)) return unwrapped(rest.slice(1), outputs, then);
  if (/^(?:ba|z)?sh$/.test(name) && /^-l?c$/.test(rest[0] ?? "")) {
    return programsOf(rest[1] ?? "").map((inner) => ({
      ...inner,
      outputs: [...inner.outputs, ...outputs],
      then: inner.then || then,
    }));
  }
  return [{ words: [name, ...rest], line: [name, ...rest].join(" "), outputs, then }];
}

const LOOKS =
  /^(?:cd|pwd|ls|cat|nl|head|tail|less|wc|e?grep|rg|find|fd|tree|sort|uniq|cut|awk|jq|diff|stat|which|test|\[|fi|exit|true|sleep|echo|printf|sed(?! .*-\w*i\b)|git (?:status|diff|log|show|blame|grep|ls-files))(?: |$)/;

/** Whether a program at most prints what is already there, or its own arguments. */
export function onlyLooks({ line, outputs }: Program): boolean {
  return LOOKS.test(line) && outputs.every((file) => file.startsWith("/dev/"));
}

/** What a program's words say that it does to files. */
export interface Write {
  path: string;
  how: "written" | "deleted" | "substituted";
}

export function writesOf({ words: [name = "", ...words], line, outputs }: Program): Write[] {
  const paths = words.filter((word) => /^[^-\s]\S*$/.test(word));
  const all = (how: Write["how"], some = paths): Write[] => some.map((path) => ({ path, how }));
  const redirected = all("written", outputs.filter((file) => !file.startsWith("/dev/")));
  if (/^(?:git )?rm /.test(line)) return all("deleted");
  if (/^(?:sed|perl) (?:.* )?(?:-\w*i|--in-place)/.test(line)) return all("substituted");
  if (/^(?:tee|touch|chmod|ln|(?:git )?mv|git (?:checkout|restore)) /.test(line)) return all("written");
  if (name !== "cp") return redirected;
  // The target may be a folder.
  const target = paths.pop() ?? "";
  return all("written", [target, ...paths.map((path) => `${target}/${path.split("/").at(-1)}`)]);
}

/** Whether the command fails if its program number `at` does. */
export function hasOwnStatus(command: string, at: number): boolean {
  const rest = programsOf(command).slice(at);
  return rest.at(-1)?.then === "" &&
    rest.slice(0, -1).every(({ then }) => then === "&&" || then === "|" && command.includes("pipefail"));
}
