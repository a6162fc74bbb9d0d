// An adapter and the transport without the program around them, for cases that come by the dozen.
import { Secrets } from "../../src/base/secrets.ts";
import { connect } from "../../src/models/connect.ts";
import { RequestChain } from "../../src/models/request-chain.ts";
import { contentOf, type Message } from "../../src/record/message.ts";
import { modelSettings } from "../../src/settings/model-settings.ts";
import { Variables } from "../../src/settings/variables.ts";

type Env = Record<string, string>;

export const TASK: Message[] = [{ role: "system", content: contentOf("Help.") }, {
  role: "user",
  content: contentOf("the task"),
}];

export function settingsOf(values: Env) {
  const variables = new Variables([{ kind: "environment", origin: "the environment", values }]);
  return modelSettings(variables, values.IVRALO_MODEL, values.IVRALO_MODEL);
}

export function liveModel(env: Env, choices = {}) {
  return connect(settingsOf(env), { config: { prices: {} }, secrets: new Secrets([]) }, choices);
}

/** A request's body. It is built and not sent, so no hosted address is touched. */
export async function bodyFor(env: Env, { messages = TASK, tools = [], ...choices } = {}) {
  const chain = new RequestChain(await liveModel({ IVRALO_API_KEY: "unused", ...env }, choices));
  return JSON.parse(new TextDecoder().decode((await chain.build({ messages, tools })).body));
}

/** `data` need not be a real image for a scripted model. */
export const image = (data = "iVBORw0KGgo=") => ({ type: "image", mediaType: "image/png", data });

/** A task, and a turn of two calls whose first result has an image. */
export function withImages(model: string, inTask = [image()]): Message[] {
  const calls = ["aaaaaaaa1", "aaaaaaaa2"].map((id) => ({ id, name: "read_file", arguments: "{}" }));
  const results = calls.map((call, i) => ({
    call,
    content: contentOf("read", i ? [] : [image("R0lGOD==")]),
    failed: false,
  }));
  return [
    TASK[0],
    { role: "user", content: contentOf("the task", inTask) },
    { role: "assistant", model, reply: { text: "", calls } },
    { role: "tool", model, results },
  ];
}

/** Sends one request, with no retry. */
export async function exchange(env: Env, messages = TASK) {
  const model = await liveModel(env);
  const { body } = await new RequestChain(model).build({ messages, tools: [] });
  return model.send(body, () => {}, new AbortController().signal);
}

/** A reply's calls without the ids that ivralo makes up. */
export const callsOf = (reply) => reply.calls.map((call) => [call.providerId, call.name, call.arguments]);
