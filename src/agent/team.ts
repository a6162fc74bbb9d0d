// Who is on the team: the built-in members, as `team` in ivralo.json changes them and adds to them.
import { UsageError } from "../base/errors.ts";
import { slice } from "../base/text.ts";
import type { Member } from "../record/schema.ts";
import { parseModelId } from "../settings/model-settings.ts";
import type { Config } from "../settings/settings.ts";
import { DELEGATE, delegateTool } from "../tools/delegate.ts";
import type { McpTool } from "../tools/mcp.ts";
import type { Tool } from "../tools/tool.ts";
import { BUILT_IN_ROLES, type Role, type Surroundings, systemMessage } from "./instructions.ts";

export const LEAD = "lead";

const DESCRIPTION_CHARACTERS = 80;

export interface Roster {
  /** The tools that it was given, and `delegate`. */
  tools: Tool[];
  /** The lead first. A member with no model or effort of its own has the lead's. */
  members(leadModel: string, leadEffort?: string): Member[];
}

export function roster(
  config: Pick<Config, "team" | "mcp">,
  tools: Tool[],
  surroundings?: Surroundings,
): Roster {
  const names = [...new Set([...Object.keys(BUILT_IN_ROLES), ...Object.keys(config.team)])];
  const roles = names.map((name) => ({ name, ...roleOf(name, config.team) }));
  const all = [...tools, delegateTool(roles.filter(({ name }) => name !== LEAD))];
  checkTools(config, all.map(({ spec }) => spec.name));

  const members = roles.map(({ name, ...role }) => {
    const own = all.filter(({ spec }) =>
      role.tools?.includes(spec.name) ?? (name === LEAD || spec.name !== DELEGATE)
    );
    return {
      name,
      ownModel: name === LEAD ? undefined : ownModel(name, config.team),
      effort: name === LEAD ? undefined : config.team[name]?.effort,
      instructions: [systemMessage(role, name === LEAD, surroundings), ...serverNotes(own)].join("\n\n"),
      tools: JSON.stringify(own.map(({ spec }) => spec)),
    };
  });
  return {
    tools: all,
    members: (leadModel, leadEffort) =>
      members.map(({ ownModel, ...member }) => ({
        ...member,
        model: ownModel ?? leadModel,
        effort: member.effort ?? leadEffort,
      })),
  };
}

/** What the MCP servers behind a member's tools say of how to use them. */
function serverNotes(tools: (Tool | McpTool)[]): string[] {
  const services = new Set(tools.flatMap((tool) => "service" in tool ? [tool.service] : []));
  return [...services].filter(({ instructions }) => instructions)
    .map(({ server, instructions }) => `The MCP server "${server.name}" says of its tools:\n${instructions}`);
}

/** The model that ivralo.json gives a member, if any. */
export function ownModel(name: string, team: Config["team"]): string | undefined {
  const { model, file } = team[name] ?? {};
  return model && parseModelId(model, `${file}: team.${name}.model`).id;
}

function roleOf(name: string, team: Config["team"]): Role {
  const [builtIn, own] = [BUILT_IN_ROLES[name], team[name]];
  const instructions = own?.instructions ?? builtIn?.instructions;
  if (instructions === undefined) {
    throw new UsageError(
      `${own?.file}: team.${name}: there is no such member. Give it "instructions" to add it, ` +
        `or name one of ${Object.keys(BUILT_IN_ROLES).join(", ")}.`,
    );
  }
  const opening = slice(instructions, 0, DESCRIPTION_CHARACTERS).replace(/\n[^]*/, "");
  return {
    description: own?.description ?? builtIn?.description ?? opening,
    instructions,
    tools: own?.tools ?? builtIn?.tools,
  };
}

function checkTools({ team, mcp }: Pick<Config, "team" | "mcp">, known: string[]): void {
  // A server that is down has been reported, and must not stop the run for want of its tools.
  const serversDown = Object.keys(mcp).map((server) => `${server}_`)
    .filter((prefix) => !known.some((tool) => tool.startsWith(prefix)));
  for (const [name, { tools = [], file }] of Object.entries(team)) {
    const unknown = tools.find((tool) =>
      !known.includes(tool) && !serversDown.some((prefix) => tool.startsWith(prefix))
    );
    if (unknown === undefined) continue;
    throw new UsageError(
      `${file}: team.${name}.tools: there is no tool "${unknown}". The tools are ${known.join(", ")}.`,
    );
  }
}
