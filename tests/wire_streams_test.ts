// However the network cuts a stream up, the reply is the same.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { callsOf, exchange } from "./support/exchange.ts";
import { deadAddress, WIRES } from "./support/model.ts";
import { callId } from "./support/wires/wire.ts";

const AWKWARD = ["\n\n", "\r\n", "data: ", "[DONE]", "\u2028", "\ufeff", '"', "\\", "{", " ", "İ", "😀"];
const text = fc.string({ unit: fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "binary" })) });
const said = fc.record({
  text,
  reasoning: text,
  calls: fc.array(fc.record({ name: fc.constantFrom("grep", "shell"), args: fc.record({ text }) }), {
    maxLength: 3,
  }),
  usage: fc.constant({ input: 30, cached: 20, output: 10 }),
});
const pieceSizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });

/** What servers and proxies do to a stream without changing its meaning. */
const respelling = fc.constantFrom(
  (body) => body,
  (body) => body.replaceAll("\n", "\r\n"),
  (body) => body.trimEnd(),
  (body) => `\ufeff\n${body}`,
  (body) => body.replace(/(^|\n)data: /g, "$1: keep-alive\ndata:"),
);

/** A socket would join the pieces again, so `fetch` itself hands them over. */
async function received(wire, bytes, sizes) {
  const pieces = [];
  for (let at = 0; at < bytes.length;) {
    pieces.push(bytes.slice(at, at += sizes[pieces.length % sizes.length]));
  }
  const real = fetch;
  globalThis.fetch = (url) =>
    Promise.resolve(
      url.pathname === wire.path ? new Response(ReadableStream.from(pieces)) : Response.json({}),
    );
  return await exchange(wire.env(deadAddress())).finally(() => globalThis.fetch = real);
}

const bodyOf = (wire, said) => wire.respond(wire.events(said, 1)).text();
const argumentsOf = (said) =>
  said.calls.map(({ name, args }, i) => [callId(1, i), name, JSON.stringify(args)]);

for (const wire of WIRES) {
  Deno.test(`${wire.name}: a stream split at any bytes gives the same reply`, () =>
    fc.assert(
      fc.asyncProperty(said, respelling, pieceSizes, async (said, respell, sizes) => {
        const bytes = new TextEncoder().encode(respell(await bodyOf(wire, said)));
        const { failure, reply, usage } = await received(wire, bytes, sizes);
        assert.deepEqual(
          [failure, reply.text, reply.reasoning ?? "", callsOf(reply), usage.input, usage.output],
          [null, said.text, said.reasoning, argumentsOf(said), 30, 10],
        );
      }),
      { seed: 1, numRuns: 100 },
    ));

  Deno.test(`${wire.name}: a stream that stops at any byte is whole or is tried again, with no call to run`, () =>
    fc.assert(
      fc.asyncProperty(said, fc.nat(), async (said, stop) => {
        const bytes = new TextEncoder().encode(await bodyOf(wire, said));
        const { failure, retry, reply } = await received(wire, bytes.slice(0, stop % bytes.length), [500]);
        if (failure) assert.deepEqual([retry?.cause, reply?.calls ?? []], ["transient", []]);
        else assert.deepEqual([reply.text, callsOf(reply)], [said.text, argumentsOf(said)]);
      }),
      { seed: 1, numRuns: 100 },
    ));
}
