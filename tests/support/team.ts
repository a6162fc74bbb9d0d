// A scripted model for runs in which several members ask at once.
import { type Received, type Said, scriptedModel } from "./model.ts";

type Reply = Said | Response;

export const taskOf = ({ body }: Received): string => body.messages[1].content;
export const systemOf = ({ body }: Received): string => body.messages[0].content;
export const toolsOf = ({ body }: Received): string[] => (body.tools ?? []).map((tool) => tool.function.name);

/** Each task, named by its text, has its own replies. */
export function scriptedTeam(
  scripts: Record<string, (Reply | ((request: Received) => Reply | Promise<Reply>))[]>,
) {
  const left = new Map(Object.entries(scripts).map(([task, replies]) => [task, [...replies]]));
  return scriptedModel((request) => {
    const reply = left.get(taskOf(request))?.shift() ??
      Response.json({ error: { message: "unscripted request" } }, { status: 400 });
    return typeof reply === "function" ? reply(request) : reply;
  });
}

export const delegates = (member: string, task: string): Said => ({
  calls: [{ name: "delegate", args: { member, task } }],
});
