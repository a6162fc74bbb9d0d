import { parseEnv } from "node:util";
import { type Layer, OWN_VARIABLES } from "./variables.ts";

/** A line that is meant to set one of ours, in any shell's spelling. */
const OWN_LINE = /^(?:export |set |\$env:)?["']?(IVRALO_\w+)(.*)/i;

const CUT_AT_HASH = /^(\w+)=(?!["'`])([^#]*#(?!\s).*)/;

const MISTAKES: [pattern: RegExp, advice: string][] = [
  [/^(["'`])(?!.*\1\s*(#|$))/, "has a quote that does not end the line"],
  [/^[“”„‘’]/, "has curly quotes. Use straight ones, or none"],
  [/^[^"'`\s]\S*#/, "has a #, which starts a comment. Put the value in quotes"],
  [
    /^"?\$[A-Z_]+"?$|^(?!')[^#]*\$\{\w+\}/,
    "names another variable, which is not expanded. Write the value out",
  ],
  [/^[^#]*\ufffd/, "is not UTF-8. Save the file as UTF-8"],
];

/** The variables of a `.env` file, and the lines for ivralo that would not do what they seem to. */
export function parseEnvFile(text: string, path: string): Pick<Layer, "values" | "uncut" | "problems"> {
  // Windows PowerShell's >> adds UTF-16 to a file of any encoding. And where spaces follow an empty
  // value, `parseEnv` takes the next line for it.
  const lines = text.replaceAll("\0", "").split(/\r\n?|\n/)
    .map((line) => line.trim().replace(/^(?:export\s+)?(\w+)\s*=\s*/, "$1="));
  const values = parseEnv(lines.join("\n"));
  const problems = lines.flatMap((line, i) => {
    const problem = problemOf(line, values);
    return problem ? [`${path}, line ${i + 1}: ${problem}.`] : [];
  });
  const uncut = lines.flatMap((line): [string, string][] => {
    const [, name, value] = line.split(/\s#/)[0]!.match(CUT_AT_HASH) ?? [];
    return name && value ? [[name, value]] : [];
  });
  return { values, uncut, problems };
}

function problemOf(line: string, values: Layer["values"]): string | undefined {
  const [, written, rest = ""] = line.match(OWN_LINE) ?? [];
  if (!written) return undefined;
  const name = written.toUpperCase();
  if (name === "IVRALO_DEBUG") return `${name} is read only from the environment`;
  if (!OWN_VARIABLES.includes(name)) {
    return `there is no setting ${written}. The settings are ${OWN_VARIABLES.join(", ")}`;
  }
  if (!line.startsWith(`${name}=`)) return `write it as ${name}=VALUE`;
  if (values[name] === undefined) return `${name} is inside a quote that an earlier line leaves open`;
  const advice = MISTAKES.find(([pattern]) => pattern.test(rest.slice(1)))?.[1];
  return advice && `${name} ${advice}`;
}
