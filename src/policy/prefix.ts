// How much of a command "always" covers.
import { type Arg, programName } from "./shell/words.ts";

/** Words that run whatever is named next, so that the prefix must go on to it. */
const LAUNCHER =
  /^(python[\d.]*|py|node|ruby|perl|php|java|(ba|da|z|k)?sh|npx|bunx|pnpx|uvx|tsx|run|exec|dlx|x|-m)$/;
/** Programs with subcommands that do very different things. */
const SUBCOMMANDS =
  /^(git|gh|npm|pnpm|yarn|bun|deno|cargo|go|uv|pip3?|pipx|poetry|pdm|hatch|bundle|gem|composer|dotnet|docker|kubectl|mvnw?|gradlew?|make|just|rake|mix|swift|zig|apt(-get)?|brew)$/;
/** Programs whose arguments say all that they do. */
const GENERAL =
  /^((rm|mk)dir|rm|touch|mv|cp|ln|dd|tee|sed|[gm]?awk|find|xargs|ch(mod|own)|truncate|tar|unzip|patch|rsync|curl|wget|ssh|scp|p?kill(all)?|sudo|env|eval|source|\.|cat|echo|printf|sqlite3|psql)$/;

/** Such as `pytest`, `npm run build` or `python -m pytest`. Undefined where no start of it is narrow enough. */
export function prefixOf(command: Arg[]): string | undefined {
  const words: string[] = [];
  for (const arg of command) {
    const name = programName(arg);
    const isWord = arg.kind === "plain" && /^(?:-m|[\w./][\w./:@+-]*)$/.test(arg.text);
    const isProgram = words.length === 0 || LAUNCHER.test(words.at(-1)!.replace(/.*\//, ""));
    if (!isWord || isProgram && GENERAL.test(name)) return undefined;
    words.push(arg.text);
    if (!LAUNCHER.test(name) && !SUBCOMMANDS.test(name)) return words.join(" ");
  }
}
