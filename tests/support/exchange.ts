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

export function liveModel(env: Env) {
  return connect(settingsOf(env), { config: { prices: {} }, secrets: new Secrets([]) });
}

/** Sends one request, with no retry. */
export async function exchange(env: Env, messages = TASK) {
  const model = await liveModel(env);
  const { body } = await new RequestChain(model).build({ messages, tools: [] });
  return model.send(body, () => {}, new AbortController().signal);
}

/** A reply's calls without the ids that ivralo makes up. */
export const callsOf = (reply) => reply.calls.map((call) => [call.providerId, call.name, call.arguments]);
