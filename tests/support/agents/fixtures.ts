// The logs under fixtures/agents: how the real suite writes them, and how a test puts one into a home.
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { REPORT, SUMMARY } from "./scenario.ts";

const FOLDER = join(import.meta.dirname!, "../../../fixtures/agents");
/** Stands for the folder that held the workspace and the home. */
const BASE = "/example";
const TABLES = ["session", "message", "part"];
const MAX_TEXT_LENGTH = 400;

const LOGS = [
  ".claude/projects/**/*.{jsonl,meta.json,record}",
  ".codex/sessions/**/*.jsonl",
  ".pi/agent/sessions/**/*.jsonl",
  ".gemini/tmp/*/{.project_root,chats/**/*.jsonl}",
  ".local/share/opencode/opencode.db",
];
/** Records and fields that hold a vendor's prompts. */
const PROMPT_RECORD =
  /"type":"(api-request-(shape|blob)|world_state)"|"attachment":\{"type":"(?!model_call)|^[^{]*\{[^{]*\{[^{]*"role":"(developer|system)"/;
const PROMPT_FIELD =
  /^(base_instructions|developer_instructions|replacement_history|guardian_history|retained_context|systemMessage|description|collaboration_mode)$/;

/** Also in the names of folders, which have dashes for slashes. */
const moved = (text: string, from: string, to: string) =>
  text.replaceAll(from, to).replaceAll(from.replaceAll("/", "-"), to.replaceAll("/", "-"));

/** A long text keeps its first tag, and the lines that the scripted model wrote. */
function withoutPrompts(key: string, value: unknown) {
  if (PROMPT_FIELD.test(key)) return undefined;
  if (typeof value !== "string" || value.length <= MAX_TEXT_LENGTH) return value;
  const own = value.split("\n").filter((line) => line.includes(SUMMARY) || line.includes(REPORT));
  return [...value.match(/^<\w+>/) ?? [], "(removed)", ...own].join("\n");
}

function databaseAsLines(path: string): string[] {
  using database = new DatabaseSync(path);
  return TABLES.flatMap((table) => [
    ...database.prepare("SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL").all(table),
    ...database.prepare(`SELECT * FROM ${table}`).all()
      .map((row) => ({ table, ...row, data: row.data && JSON.parse(String(row.data)) })),
  ]).map((line) => JSON.stringify(line));
}

function writeDatabase(path: string, text: string) {
  using database = new DatabaseSync(path, { enableForeignKeyConstraints: false });
  for (const { sql, table, ...row } of text.trim().split("\n").map((line) => JSON.parse(line))) {
    if (row.data) row.data = JSON.stringify(row.data);
    database.prepare(
      sql ?? `INSERT INTO ${table} (${Object.keys(row)}) VALUES (${Object.keys(row).fill("?")})`,
    )
      .run(...Object.values(row));
  }
  database.exec("PRAGMA journal_mode = WAL");
}

export function saveFixture(name: string, { base, home }, served: unknown[]) {
  const folder = join(FOLDER, name);
  Deno.mkdirSync(folder, { recursive: true });
  Deno.removeSync(folder, { recursive: true });
  const write = (path: string, lines: string[]) => {
    Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
    Deno.writeTextFileSync(join(folder, path), `${lines.join("\n")}\n`);
  };
  write("served.jsonl", served.map((reply) => JSON.stringify(reply)));
  for (const path of globSync(LOGS, { cwd: home })) {
    const isDatabase = path.endsWith(".db");
    const lines = isDatabase
      ? databaseAsLines(join(home, path))
      : Deno.readTextFileSync(join(home, path)).trim().split("\n");
    write(
      join("home", moved(path, base, BASE) + (isDatabase ? ".jsonl" : "")),
      lines.filter((line) => !PROMPT_RECORD.test(line)).map((line) => moved(line, base, BASE)).map((line) =>
        /^\{(?!"sql")/.test(line) ? JSON.stringify(JSON.parse(line), withoutPrompts) : line
      ),
    );
  }
}

/** Puts a fixture into a project's home, as if the agent had worked in its workspace. */
export function installFixture(name: string, { base, home }) {
  const cwd = join(FOLDER, name, "home");
  const paths = globSync([...LOGS, ".local/**/*.jsonl"], { cwd }).sort().map((path) => {
    const text = moved(Deno.readTextFileSync(join(cwd, path)), BASE, base);
    const target = join(home, moved(path, BASE, base).replace(/\.db\.jsonl$/, ".db"));
    Deno.mkdirSync(dirname(target), { recursive: true });
    if (target.endsWith(".db")) writeDatabase(target, text);
    else Deno.writeTextFileSync(target, text);
    return target;
  });
  const served = Deno.readTextFileSync(join(FOLDER, name, "served.jsonl")).trim().split("\n");
  return {
    // A session's log sorts before those of its subagents.
    log: paths.find((path) => /(\.db|\.jsonl)$/.test(path) && !/subagents|chats\/[\w-]+\//.test(path))!,
    paths,
    served: served.map((line) => JSON.parse(line)),
  };
}
