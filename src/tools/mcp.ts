import { Failed } from "../base/errors.ts";
import { MASK } from "../base/secrets.ts";
import type { CallToolResult, ContentBlock, Tool as ListedTool } from "../mcp/sdk.ts";
import type { Service } from "../mcp/service.ts";
import { isObject } from "../record/call.ts";
import type { ImagePart, ToolSpec } from "../record/schema.ts";
import { KeptOutput } from "../shell/kept-output.ts";
import type { Plan, Tool, ToolContext, ToolResult } from "./tool.ts";

/** What the providers take as the name of a tool. */
const MAX_NAME_LENGTH = 64;
const NOT_IN_A_NAME = /[^\w-]/g;

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** Anthropic's limit, which is the lowest, counts the base64. */
const MAX_IMAGE_MIB = 5;

/** How the servers that are built on the official SDKs report arguments that do not fit. */
const BAD_ARGUMENTS =
  /^(MCP error -32602|Input validation error|Error executing tool \S+ \d+ validation error)/;

export interface McpTool extends Tool {
  service: Service;
}

/** The servers' tools, each as SERVER_TOOL, and none under a name that is `taken`. */
export function mcpTools(services: Service[], taken: string[]): McpTool[] {
  const names = new Set(taken);
  function freeName(server: string, tool: string): string {
    const wanted = `${server}_${tool}`.replace(NOT_IN_A_NAME, "_");
    let name = wanted.slice(0, MAX_NAME_LENGTH);
    for (let n = 2; names.has(name); n++) name = `${wanted.slice(0, MAX_NAME_LENGTH - `_${n}`.length)}_${n}`;
    names.add(name);
    return name;
  }
  return services.flatMap((service) => {
    const listedNames = service.tools.map(({ name }) => freeName(service.server.name, name));
    const tools = new ServerTools(
      service,
      service.mayAddTools ? freeName(service.server.name, "added_tool") : undefined,
    );
    return [...service.tools.map((listed, i) => tools.listed(listedNames[i]!, listed)), ...tools.forAdded()];
  });
}

/**
 * Tools that a server adds are offered in a call's result, and called through one tool that is there from the
 * start. A change in a request's tools would void the prompt cache and the model's earlier reasoning.
 */
class ServerTools {
  readonly #announced = new Set<string>();

  constructor(private service: Service, private nameForAdded: string | undefined) {}

  listed(name: string, listed: ListedTool): McpTool {
    return {
      service: this.service,
      spec: { ...specOf(listed), name },
      parallel: listed.annotations?.readOnlyHint ?? false,
      plan: (args, context) => this.#plan(name, listed, args, context),
    };
  }

  forAdded(): McpTool[] {
    const { service, nameForAdded: name } = this;
    if (!name) return [];
    const description =
      `Calls a tool that the server "${service.server.name}" has added since this list was made.`;
    const properties = { name: { type: "string" }, arguments: { type: "object" } };
    return [{
      service,
      spec: { name, description, parameters: { type: "object", properties, required: ["name"] } },
      parallel: false,
      plan: async (args, context) => {
        const call: { name?: unknown; arguments?: unknown } = isObject(args) ? args : {};
        const added = await service.addedTools();
        const tool = added.find(({ name }) => name === call.name);
        if (tool) return this.#plan(tool.name, tool, call.arguments ?? {}, context);
        throw new Failed(
          "INVALID_ARGUMENT",
          `No such tool has been added. These have: ${JSON.stringify(added.map(specOf))}`,
        );
      },
    }];
  }

  #plan(name: string, listed: ListedTool, args: unknown, { signal, progress }: ToolContext): Plan {
    if (!isObject(args)) throw new Failed("INVALID_ARGUMENT", `The arguments of ${name} must be an object.`);
    const writesMask = !listed.annotations?.readOnlyHint && JSON.stringify(args).includes(MASK);
    return {
      action: { kind: "mcp", server: this.service.server.name, tool: listed.name, writesMask },
      preview: () => Promise.resolve(JSON.stringify(args, null, 2)),
      run: async () => {
        const result = await this.service.call(listed, { ...args }, {
          signal,
          onprogress: ({ progress: done, total, message }) =>
            progress(message ?? (total ? `${done} of ${total}` : String(done))),
        });
        return resultOf(result, await this.#news());
      },
    };
  }

  async #news(): Promise<string[]> {
    if (!this.nameForAdded) return [];
    const fresh = (await this.service.addedTools()).filter(({ name }) => !this.#announced.has(name));
    for (const { name } of fresh) this.#announced.add(name);
    return fresh.map((tool) =>
      `[The server has added a tool. Call it through ${this.nameForAdded}: ${JSON.stringify(specOf(tool))}]`
    );
  }
}

function specOf(listed: ListedTool): ToolSpec {
  return {
    name: listed.name,
    description: listed.description ?? listed.title ?? "",
    parameters: parametersOf(listed),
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

function resultOf({ content, structuredContent, isError }: CallToolResult, news: string[]): ToolResult {
  const parts = content.map(asText);
  if (structuredContent && !content.some(({ type }) => type === "text")) {
    parts.push(JSON.stringify(structuredContent));
  }
  const kept = new KeptOutput();
  kept.add(new TextEncoder().encode([...parts, ...news].join("\n")));
  const images = content.flatMap(imageOf);
  const result = {
    ...kept.result(),
    ...images.length > 0 && { images },
    ...news.length > 0 && { remarks: news },
  };
  if (!isError) return result;
  return {
    ...result,
    failure: BAD_ARGUMENTS.test(result.output)
      ? { code: "INVALID_ARGUMENT", message: "The server refused the arguments. Mend them and call again." }
      : { code: "COMMAND_FAILED", message: "The tool reported an error." },
  };
}

function imageOf(block: ContentBlock): ImagePart[] {
  if (block.type !== "image" || whyNotShown(block)) return [];
  return [{ type: "image", mediaType: block.mimeType, data: block.data }];
}

function whyNotShown({ mimeType, data }: { mimeType: string; data: string }): string | undefined {
  if (!IMAGE_TYPES.includes(mimeType)) return "models take PNG, JPEG, GIF and WebP";
  if (data.length > MAX_IMAGE_MIB * 2 ** 20) return `it is over ${MAX_IMAGE_MIB} MiB in base64`;
}

function asText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "image": {
      const cause = whyNotShown(block);
      return cause ? `[${block.mimeType}, not shown: ${cause}]` : "[an image]";
    }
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
