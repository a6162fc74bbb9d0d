import { grep } from "./grep.ts";
import { listFiles } from "./list-files.ts";
import { readFile } from "./read-file.ts";
import { readUrl } from "./read-url.ts";
import { search } from "./search.ts";
import { shell } from "./shell.ts";
import type { Tool } from "./tool.ts";
import { editFile, writeFile } from "./write-tools.ts";

export const BUILT_IN_TOOLS: Tool[] = [
  shell,
  readFile,
  listFiles,
  grep,
  search,
  writeFile,
  editFile,
  readUrl,
];
