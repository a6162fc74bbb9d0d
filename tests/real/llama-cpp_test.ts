import { WIRES } from "../support/model.ts";
import { answersFromAFile, overflows } from "../support/real-model.ts";

for (const wire of WIRES.filter(({ name }) => name !== "Ollama")) {
  const env = wire.env(Deno.env.get("LLAMA_CPP")!);
  Deno.test(`${wire.name}: a question is answered by reading a file`, () => answersFromAFile(env));
  Deno.test(`${wire.name}: an overflow is told from other errors, and the session goes on`, () =>
    overflows(env));
}
