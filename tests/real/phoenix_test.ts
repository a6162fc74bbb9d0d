import assert from "node:assert/strict";
import { EVENTFUL_TREE, eventfulTeam, TEAM_FILES, tree } from "../support/collector.ts";
import { doctorRows } from "../support/doctor.ts";
import { tempProject, until } from "../support/project.ts";

const PHOENIX = Deno.env.get("PHOENIX")!;

Deno.test("Phoenix shows a team's run as one tree, with kinds, text, tokens and session", async () => {
  await using project = await tempProject(TEAM_FILES);
  await using model = eventfulTeam();
  const env = { ...model.env, IVRALO_OTEL_ENDPOINT: PHOENIX, IVRALO_OTEL_SERVICE: "shop" };
  const run = await project.json(["run", "-s", "tea", "Price the tea"], { env });
  // A busy machine may outlast the run's short wait, and what is sent twice must be stored once.
  assert.equal((await project.ivralo(["trace", "--otel"], { env })).code, 0);

  const spans = await until(async () => {
    const text = await (await fetch(`${PHOENIX}/v1/projects/shop/spans?trace_id=${run.id}`)).text();
    const { data = [] } = text.startsWith("{") ? JSON.parse(text) : {};
    return data.length >= EVENTFUL_TREE.length && data;
  });
  const nodes = spans.map(({ context, parent_id, name, status_code, attributes }) => ({
    id: context.span_id,
    parent: parent_id,
    name,
    step: attributes["ivralo.step"],
    failed: status_code === "ERROR",
  }));
  assert.deepEqual(tree(nodes), EVENTFUL_TREE);

  const kinds = { invoke_workflow: "CHAIN", invoke_agent: "AGENT", chat: "LLM", execute_tool: "TOOL" };
  for (const { name, span_kind, attributes } of spans) {
    assert.equal(span_kind, kinds[name.split(" ")[0]]);
    assert.equal(attributes["session.id"], "tea");
  }
  const atStep = (n) => spans.find(({ attributes }) => attributes["ivralo.step"] === n);
  const team = atStep(undefined).attributes;
  assert.deepEqual([team["input.value"], team["output.value"]], ["Price the tea", "Tea costs 12."]);
  assert.match(atStep(2).status_message, /^RATE_LIMITED/);
  assert.match(atStep(9).attributes["output.value"], /tea 12/);
  const last = atStep(11).attributes;
  assert.equal(last["llm.token_count.prompt"], 700);
  assert.equal(last["llm.token_count.prompt_details.cache_read"], 600);
  assert.equal(last["llm.input_messages.1.message.role"], "user");
  assert.equal(last["llm.output_messages.0.message.role"], "assistant");
  assert.equal(
    atStep(3).attributes["llm.output_messages.0.message.tool_calls.0.tool_call.function.name"],
    "delegate",
  );
});

Deno.test("doctor passes with protobuf, and names the mend for JSON", async () => {
  await using project = await tempProject();
  const row = async (OTEL_EXPORTER_OTLP_PROTOCOL) => {
    const env = { IVRALO_OTEL_ENDPOINT: PHOENIX, OTEL_EXPORTER_OTLP_PROTOCOL };
    return (await doctorRows(project, { env })).tracing;
  };
  assert.equal((await row("http/protobuf")).ok, true);
  assert.match((await row("http/json")).detail, /HTTP 415. Unset OTEL_EXPORTER_OTLP_PROTOCOL/);
});
