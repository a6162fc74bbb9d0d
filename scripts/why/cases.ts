import { dirname, join } from "node:path";
import * as z from "zod";

const call = z.tuple([z.string(), z.record(z.string(), z.unknown())]);

const caseSchema = z.object({
  id: z.string(),
  kind: z.enum(["number", "derived", "sentence", "unsupported"]),
  /** Names with their text, or just names in the folder `files` beside the cases. */
  files: z.union([z.record(z.string(), z.string()), z.array(z.string())]),
  prompt: z.string().default("Read the files and answer."),
  /** The replies before the answer: a call, or a member's report. By default, every file is read. */
  turns: z.array(z.union([call, z.string()])).optional(),
  answer: z.string(),
  claim: z.string(),
  sources: z.array(z.union([z.object({ file: z.string(), line: z.int() }), z.object({ text: z.string() })])),
  verdict: z.string().optional(),
});

export type Case = Omit<z.infer<typeof caseSchema>, "files"> & { files: Record<string, string> };

export function readCases(path: string): Case[] {
  const beside = (name: string): string => Deno.readTextFileSync(join(dirname(path), "files", name));
  return Deno.readTextFileSync(path).split("\n").flatMap((line, i) => {
    if (!line.trim()) return [];
    try {
      const { files, ...rest } = caseSchema.parse(JSON.parse(line.trim()));
      const texts = Array.isArray(files)
        ? Object.fromEntries(files.map((name) => [name, beside(name)]))
        : files;
      return [{ ...rest, files: texts }];
    } catch (error) {
      throw new Error(`Line ${i + 1} of ${path} is not a case.`, { cause: error });
    }
  });
}
