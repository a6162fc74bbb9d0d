import { join } from "node:path";
import { startOllama } from "../ollama.ts";
import { answers, freePort, fromCondaForge, serve, type SetUp } from "../programs.ts";

export const setUp: SetUp = async (cleanup) => {
  const program = await fromCondaForge("llama.cpp=9222=cpu*", "llama-server");
  const port = freePort();
  const flags = {
    "--model": await convertedModel(),
    "--chat-template-file": join(import.meta.dirname!, "../smollm2/template.jinja"),
    "--host": "127.0.0.1",
    "--port": port,
    "--ctx-size": 4096,
    "--parallel": 1,
    "--threads": 1,
    "--temp": 0,
    "--predict": 300,
  };
  const address = `http://127.0.0.1:${port}`;
  const args = Object.entries(flags).flat().map(String);
  await serve(cleanup, ["nice", program, ...args], {}, answers(`${address}/health`));
  return { LLAMA_CPP: address };
};

/** llama.cpp's own converter needs PyTorch, and Ollama's needs nothing. */
async function convertedModel(): Promise<string> {
  await using ollama = new AsyncDisposableStack();
  return (await startOllama(ollama)).gguf;
}
