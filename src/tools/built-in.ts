import { readFile } from "./read-file.ts";
import { readUrl } from "./read-url.ts";
import { grep, listFiles, search } from "./search-tools.ts";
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
