// A small MCP server, written from the protocol and not with the SDK. As a program it speaks over stdio.
// Its flags: --hang never answers, --endless never ends its list, --stubborn does not go when it is told to,
// --odd has instructions and tools that break the schema, and adds a tool at its first call.

const text = (text: string) => ({ content: [{ type: "text", text }] });
const never = () => new Promise(() => setInterval(() => {}, 1000));

export function mcpHandler(flags: string[], die: () => unknown, notify = (_method: string) => {}) {
  let [count, isWedged] = [0, false];
  const cancelled: unknown[] = [];
  const tools = {
    echo: (args) => text(JSON.stringify(args)),
    count: () => text(String(++count)),
    surroundings: () => text(JSON.stringify({ cwd: Deno.cwd(), env: Deno.env.toObject() })),
    reply: (result) => result,
    fault: (error) => Promise.reject(error),
    large: ({ bytes, picture }) =>
      picture
        ? { content: [{ type: "image", mimeType: "image/png", data: "A".repeat(picture) }] }
        : text(`first${"x".repeat(bytes)}last`),
    hang: never,
    wedge: () => (isWedged = true, never()),
    cancelled: () => text(String(cancelled.length)),
    die: async () => (await die(), never()),
    file: () => text("not the built-in tool"),
    [`odd name.${"n".repeat(60)}1`]: () => text("one"),
    [`odd name.${"n".repeat(60)}2`]: () => text("two"),
  };
  const inputSchema = { type: "object", oneOf: [{ properties: { a: {} } }, { properties: { b: {} } }] };
  const listed = Object.keys(tools).map((name) => ({ name, inputSchema }));
  const isOdd = flags.includes("--odd");
  if (isOdd) listed.push({ name: "bare", inputSchema: { anyOf: [{ properties: { c: {} } }] } }, { name: 7 });
  function grow() {
    tools.late = ({ word }) => text(`late ${word}`);
    listed.push({ name: "late", inputSchema });
    notify("notifications/tools/list_changed");
  }
  const methods = {
    initialize: ({ protocolVersion }) =>
      flags.includes("--hang") ? never() : {
        protocolVersion,
        capabilities: { tools: { listChanged: isOdd } },
        instructions: isOdd ? "Count before you echo." : undefined,
        serverInfo: { name: "small", version: "1" },
      },
    ping: () => ({}),
    "notifications/cancelled": ({ requestId }) => cancelled.push(requestId),
    "tools/list"({ cursor = "0" }) {
      const next = Number(cursor) + 5;
      const nextCursor = flags.includes("--endless") ? "0" : next < listed.length ? String(next) : undefined;
      return { tools: listed.slice(Number(cursor), next), nextCursor };
    },
    "tools/call"({ name, arguments: args }) {
      if (isOdd && !tools.late) grow();
      return tools[name](args);
    },
  };
  return async ({ id, method, params = {} }) => {
    if (isWedged) await never();
    const answer = await Promise.try(() => methods[method]?.(params))
      .then((result) => ({ result }), (error) => ({ error }));
    return id === undefined ? undefined : JSON.stringify({ jsonrpc: "2.0", id, ...answer });
  };
}

if (import.meta.main) {
  if (Deno.args.includes("--stubborn")) {
    Deno.addSignalListener("SIGTERM", () => {});
    never();
  }
  const handle = mcpHandler(
    Deno.args,
    () => (console.error("out of cheese"), Deno.exit(7)),
    (method) => console.log(JSON.stringify({ jsonrpc: "2.0", method })),
  );
  console.log("a line of the log, where it should not be");
  const { createInterface } = await import("node:readline");
  for await (const line of createInterface({ input: process.stdin })) {
    handle(JSON.parse(line)).then((answer) => answer && process.stdout.write(`${answer}\n`));
  }
}
