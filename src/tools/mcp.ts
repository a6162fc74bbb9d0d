import { Failed } from "../base/errors.ts";
import { MASK } from "../base/secrets.ts";
import type { CallToolResult, ContentBlock, Tool as ListedTool } from "../mcp/sdk.ts";
import type { Service } from "../mcp/service.ts";
import { KeptOutput } from "../shell/kept-output.ts";
import type { Tool, ToolResult } from "./tool.ts";

/** What the providers take as the name of a tool. */
const MAX_NAME_LENGTH = 64;
const NOT_IN_A_NAME = /[^\w-]/g;

/** How the servers that are built on the official SDKs report arguments that do not fit. */
const BAD_ARGUMENTS =
  /^(MCP error -32602|Input validation error|Error executing tool \S+ \d+ validation error)/;

/** The servers' tools, each as SERVER_TOOL, and none under a name that is `taken`. */
export function mcpTools(services: Service[], taken: string[]): Tool[] {
  const names = new Set(taken);
  return services.flatMap((service) =>
    service.tools.map((listed) => {
      const wanted = `${service.server.name}_${listed.name}`.replace(NOT_IN_A_NAME, "_");
      let name = wanted.slice(0, MAX_NAME_LENGTH);
      for (let n = 2; names.has(name); n++) {
        name = `${wanted.slice(0, MAX_NAME_LENGTH - `_${n}`.length)}_${n}`;
      }
      names.add(name);
      return mcpTool(name, listed, service);
    })
  );
}

function mcpTool(name: string, listed: ListedTool, service: Service): Tool {
  return {
    spec: { name, description: listed.description ?? listed.title ?? "", parameters: parametersOf(listed) },
    parallel: listed.annotations?.readOnlyHint ?? false,
    plan(args, { signal, progress }) {
      if (typeof args !== "object" || args === null || Array.isArray(args)) {
        throw new Failed("INVALID_ARGUMENT", `The arguments of ${name} must be an object.`);
      }
      const writesMask = !listed.annotations?.readOnlyHint && JSON.stringify(args).includes(MASK);
      return {
        action: { kind: "mcp", server: service.server.name, tool: listed.name, writesMask },
        preview: () => Promise.resolve(JSON.stringify(args, null, 2)),
        run: async () =>
          resultOf(
            await service.call({ name: listed.name, arguments: { ...args } }, {
              signal,
              onprogress: ({ progress: done, total, message }) =>
                progress(message ?? (total ? `${done} of ${total}` : String(done))),
            }),
          ),
      };
    },
  };
}

/** Providers refuse a whole request over alternatives at a schema's top. The server still holds calls to them. */
function parametersOf({ inputSchema }: ListedTool): Record<string, unknown> {
  const { $schema: _, not: _not, anyOf, oneOf, allOf, ...schema } = inputSchema;
  const branches = [anyOf, oneOf, allOf].flat() as (Partial<ListedTool["inputSchema"]> | undefined)[];
  return {
    ...schema,
    properties: Object.assign({}, ...[...branches, schema].map((each) => each?.properties)),
  };
}

function resultOf({ content, structuredContent, isError }: CallToolResult): ToolResult {
  const parts = content.map(asText);
  if (structuredContent && !content.some(({ type }) => type === "text")) {
    parts.push(JSON.stringify(structuredContent));
  }
  const kept = new KeptOutput();
  kept.add(new TextEncoder().encode(parts.join("\n")));
  const result = kept.result();
  if (!isError) return result;
  return {
    ...result,
    failure: BAD_ARGUMENTS.test(result.output)
      ? { code: "INVALID_ARGUMENT", message: "The server refused the arguments. Mend them and call again." }
      : { code: "COMMAND_FAILED", message: "The tool reported an error." },
  };
}

function asText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return `[${block.mimeType}, not shown]`;
    case "resource_link":
      return `${block.name}: ${block.uri}`;
    case "resource":
      return `${block.resource.uri}\n${
        "text" in block.resource ? block.resource.text : "[binary, not shown]"
      }`;
  }
}
