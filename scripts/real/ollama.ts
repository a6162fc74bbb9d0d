// A real Ollama on loopback, with a small model that can call tools.
import { join } from "node:path";
import { answers, CACHE, execute, exists, freePort, fromCondaForge, serve } from "./programs.ts";

const REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const FILES = [
  "config.json",
  "generation_config.json",
  "special_tokens_map.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "model.safetensors",
];
const WEIGHTS = "smollm2-weights";
const MODEL = "smollm2";

const HOME = join(CACHE, "ollama-home");

export interface Ollama {
  /** The variables that point ivralo at the model. */
  env: { OLLAMA_HOST: string; IVRALO_MODEL: string };
  /** The model's GGUF file, which other servers can load too. */
  gguf: string;
}

/** Installs whatever is missing, and starts the server. The model is loaded by the first request for it. */
export async function startOllama(cleanup: AsyncDisposableStack): Promise<Ollama> {
  const program = await fromCondaForge("ollama=0.24.0=cpu*", "ollama");
  const host = `http://127.0.0.1:${freePort()}`;
  const env = { HOME, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1", OLLAMA_NOPRUNE: "1" };
  await Deno.mkdir(HOME, { recursive: true });
  await serve(cleanup, ["nice", program, "serve"], { env }, answers(host));

  async function create(name: string, modelfile: string[], ...flags: string[]): Promise<void> {
    const file = await Deno.makeTempFile({ prefix: "Modelfile-" });
    cleanup.defer(() => Deno.remove(file));
    await Deno.writeTextFile(file, modelfile.join("\n"));
    await execute([program, "create", name, "--file", file, ...flags], { env, stderr: "null" });
  }

  // Converting takes minutes, so it is done once, and apart from the template.
  if (!await weightsFile(host)) await create(WEIGHTS, [`FROM ${await download()}`], "--quantize", "q8_0");
  const template = await Deno.readTextFile(new URL("smollm2/template.gotmpl", import.meta.url));
  await create(MODEL, [
    `FROM ${WEIGHTS}`,
    `TEMPLATE """${template}"""`,
    // Threads wait for each other after every layer, so on a busy machine one is far quicker than two.
    "PARAMETER num_thread 1",
    // Always the likeliest token. A temperature of 0 would be overridden by the APIs that Ollama imitates.
    "PARAMETER top_k 1",
    "PARAMETER num_predict 300",
    "PARAMETER stop <|im_end|>",
  ]);
  return { env: { OLLAMA_HOST: host, IVRALO_MODEL: `ollama/${MODEL}` }, gguf: await weightsFile(host) ?? "" };
}

async function weightsFile(host: string): Promise<string | undefined> {
  const reply = await fetch(`${host}/api/show`, { method: "POST", body: JSON.stringify({ model: WEIGHTS }) });
  const { modelfile }: { modelfile?: string } = await reply.json();
  return modelfile?.match(/^FROM (.+)$/m)?.[1];
}

async function download(): Promise<string> {
  const folder = join(CACHE, "models", REPOSITORY.replace(/.*\//, ""));
  await Deno.mkdir(folder, { recursive: true });
  for (const name of FILES) {
    const path = join(folder, name);
    if (await exists(path)) continue;
    const url = `https://huggingface.co/${REPOSITORY}/resolve/main/${name}`;
    await execute(["curl", "-fsSL", "--retry", "3", "--output", `${path}.part`, url]);
    await Deno.rename(`${path}.part`, path);
  }
  return folder;
}
