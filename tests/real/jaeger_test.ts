import assert from "node:assert/strict";
import { EVENTFUL_TREE, eventfulTeam, TEAM_FILES, tree } from "../support/collector.ts";
import { tempProject, until } from "../support/project.ts";

for (const protocol of ["http/protobuf", "http/json"]) {
  Deno.test(`Jaeger shows a team's run, sent as it goes over ${protocol}, as one tree`, async () => {
    await using project = await tempProject(TEAM_FILES);
    await using model = eventfulTeam();
    const env = {
      ...model.env,
      IVRALO_OTEL_ENDPOINT: Deno.env.get("JAEGER_OTLP")!,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    };
    const run = await project.json(["run", "Price the tea"], { env });

    const { spans, processes } = await until(async () => {
      const { data } = await (await fetch(`${Deno.env.get("JAEGER_QUERY")}/api/traces/${run.id}`)).json();
      return data?.[0]?.spans.length >= EVENTFUL_TREE.length && data[0];
    });
    const tagsOf = ({ tags }) => Object.fromEntries(tags.map(({ key, value }) => [key, value]));
    const nodes = spans.map((span) => ({
      id: span.spanID,
      parent: span.references[0]?.spanID,
      name: span.operationName,
      step: tagsOf(span)["ivralo.step"],
      failed: tagsOf(span).error === true,
    }));
    assert.deepEqual(tree(nodes), EVENTFUL_TREE);
    assert.equal(processes.p1.serviceName, "ivralo");

    const atStep = (n) => spans.map(tagsOf).find((tags) => tags["ivralo.step"] === n);
    assert.equal(atStep(7)["error.type"], "NOT_FOUND");
    assert.equal(atStep(9)["input.value"], '{"path":"prices.txt"}');
    assert.match(atStep(9)["output.value"], /tea 12/);
    assert.equal(atStep(11)["span.kind"], "client");
    assert.equal(atStep(11)["gen_ai.usage.input_tokens"], 700);
    assert.equal(atStep(11)["gen_ai.conversation.id"], "default");
  });
}
