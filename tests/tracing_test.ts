import assert from "node:assert/strict";
import { EVENTFUL_TREE, eventfulTeam, mockCollector, TEAM_FILES, tree } from "./support/collector.ts";
import { doctorRows } from "./support/doctor.ts";
import { calls, deadAddress, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const treeOf = (spans) =>
  tree(spans.map(({ spanId, parentSpanId, name, status, attributes }) => ({
    id: spanId,
    parent: parentSpanId,
    name,
    step: attributes["ivralo.step"],
    failed: status.code === 2,
  })));

Deno.test("a team's run is one tree of spans, and trace --otel sends the same again", async () => {
  await using project = await tempProject(TEAM_FILES);
  await using model = eventfulTeam();
  using live = mockCollector();
  const run = await project.json(["run", "Price the tea"], { env: { ...model.env, ...live.env } });
  const spans = live.spans();
  assert.deepEqual(treeOf(spans), EVENTFUL_TREE);
  assert.deepEqual([...new Set(spans.map(({ traceId }) => traceId))], [run.id]);

  const atStep = (n) => spans.find(({ attributes }) => Number(attributes["ivralo.step"]) === n).attributes;
  assert.equal(atStep(2)["error.type"], "RATE_LIMITED");
  assert.equal(atStep(9)["gen_ai.tool.call.arguments"], '{"path":"prices.txt"}');
  assert.match(atStep(9)["gen_ai.tool.call.result"], /tea 12/);
  assert.equal(Number(atStep(11)["gen_ai.usage.cache_read.input_tokens"]), 600);

  using later = mockCollector();
  const { stdout } = await project.ivralo(["trace", "--otel"], { env: later.env });
  assert.match(stdout, /^Sent 12 spans to /);
  const byId = (a, b) => a.spanId < b.spanId ? -1 : 1;
  assert.deepEqual(later.spans().sort(byId), spans.sort(byId));
});

Deno.test("a run's spans go under TRACEPARENT, unless that is malformed or not sampled", async () => {
  const [trace, parent] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
  await using project = await tempProject();
  async function roots(TRACEPARENT) {
    using collector = mockCollector();
    await project.run([says("done")], [], { env: { ...collector.env, TRACEPARENT } });
    const spans = collector.spans();
    assert.ok(new Set(spans.map(({ traceId }) => traceId)).size <= 1);
    return spans.filter(({ name }) => name === "invoke_workflow team")
      .map(({ traceId, parentSpanId }) => [traceId === trace, parentSpanId]);
  }
  assert.deepEqual(await roots(`00-${trace}-${parent}-01`), [[true, parent]]);
  assert.deepEqual(await roots(`00-${trace}-${parent}-00`), []);
  for (const wrong of [`ff-${trace}-${parent}-01`, `00-${trace}-${"0".repeat(16)}-01`, "nonsense"]) {
    assert.deepEqual(await roots(wrong), [[false, undefined]]);
  }
});

Deno.test("OTEL_SDK_DISABLED turns tracing off", async () => {
  await using project = await tempProject();
  using collector = mockCollector();
  const env = { ...collector.env, OTEL_SDK_DISABLED: "TRUE" };
  assert.doesNotMatch((await project.run([says("done")], [], { env })).stderr, /warning/);
  assert.match((await doctorRows(project, { env })).tracing.detail, /^Off/);
  assert.deepEqual(collector.requests, []);
});

Deno.test("the generic endpoint alone sends nothing", async () => {
  await using project = await tempProject();
  using collector = mockCollector();
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin };
  assert.equal((await project.run([says("done")], [], { env })).code, 0);
  assert.deepEqual(collector.requests, []);
  const { code, stderr } = await project.ivralo(["trace", "--otel"], { env });
  assert.equal(code, 2);
  assert.match(stderr, /IVRALO_OTEL_ENDPOINT/);
});

Deno.test("the path appears once, with protobuf and the headers of .env", async () => {
  await using project = await tempProject();
  await project.write(`${project.home}/.config/ivralo/.env`, "OTEL_EXPORTER_OTLP_HEADERS=x-team=a%20b\n");
  await project.run([says("done")]);
  for (const ending of ["", "/", "/v1/traces", "/v1/traces/"]) {
    using collector = mockCollector(() => new Response());
    await project.ivralo(["trace", "--otel"], { env: { IVRALO_OTEL_ENDPOINT: collector.origin + ending } });
    assert.deepEqual(
      collector.requests.map((
        { path, headers },
      ) => [path, headers.get("content-type"), headers.get("x-team")]),
      [["/v1/traces", "application/x-protobuf", "a b"]],
    );
  }
});

Deno.test("a request of 100 messages loses no attribute, and large or secret text is not sent whole", async () => {
  const token = `ghp_${"aB3d".repeat(9)}`;
  const files = Object.fromEntries(Array.from({ length: 49 }, (_, i) => [`${i}.txt`, `file ${i}`]));
  await using project = await tempProject({ ...files, "0.txt": `${token}\n${"long line\n".repeat(1900)}` });
  using collector = mockCollector();
  const reads = Object.keys(files).map((path) => calls("read_file", { path }));
  const { stderr } = await project.run([...reads, says("done")]);
  assert.equal((await project.ivralo(["trace", "--otel"], { env: collector.env })).code, 0, stderr);

  const spans = collector.spans();
  const last = spans.findLast(({ name }) => name.startsWith("chat"));
  const messages = JSON.parse(last.attributes["gen_ai.input.messages"]);
  assert.equal(messages.length, 100);
  assert.match(messages[3].parts[0].content, /characters left out of this span/);
  assert.ok(spans.every(({ droppedAttributesCount }) => !droppedAttributesCount));
  assert.ok(!JSON.stringify(spans).includes(token));
});

const answering = (status, body = {}) => () => Response.json(body, { status });
const BROKEN = {
  malformed: { env: { IVRALO_OTEL_ENDPOINT: "localhost 4318" }, says: /must be an address/ },
  gRPC: { env: { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, says: /must be http\/protobuf or http\/json/ },
  dead: { env: { IVRALO_OTEL_ENDPOINT: deadAddress() }, says: /is down or slow|did not answer/ },
  silent: { answer: () => new Promise<Response>(() => {}), says: /is down or slow|did not answer/ },
  unauthorised: { answer: answering(401), says: /HTTP 401|is down or slow/ },
  "half-rejecting": {
    answer: answering(200, { partialSuccess: { rejectedSpans: 1, errorMessage: "too old" } }),
    says: /rejected 1 of the spans: too old|is down or slow/,
  },
};

for (const [kind, broken] of Object.entries(BROKEN)) {
  Deno.test(`an endpoint that is ${kind} costs a run one warning, and fails doctor's row`, async () => {
    await using project = await tempProject();
    using collector = mockCollector(broken.answer);
    const env = { ...collector.env, ...broken.env };
    const { code, stdout, stderr } = await project.run([calls("list_files"), says("done")], [], { env });
    assert.deepEqual([code, stdout], [0, "done\n"]);
    assert.equal(stderr.match(/warning:/g)?.length, 1, stderr);
    assert.match(stderr, broken.says);

    const { tracing: row } = await doctorRows(project, { env });
    assert.equal(row.ok, false);
    assert.match(row.detail, broken.says);
  });
}
