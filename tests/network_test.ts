// Proxies and certificates. Every proxy here is on loopback and passes nothing on.
import assert from "node:assert/strict";
import { mockCollector } from "./support/collector.ts";
import { calls, deadAddress, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { chat } from "./support/wires/chat.ts";

const OK = () => chat.respond(chat.events({ text: "ok", usage: { input: 1, output: 1 } }, 1));

Deno.test("loopback is never proxied, whatever NO_PROXY says", async () => {
  await using project = await tempProject();
  using proxy = mockCollector();
  for (const variable of ["HTTP_PROXY", "http_proxy", "ALL_PROXY"]) {
    using collector = mockCollector();
    const env = {
      ...collector.env,
      [variable]: proxy.origin,
      NO_PROXY: "localhost",
      NODE_USE_ENV_PROXY: "1",
    };
    assert.equal((await project.run([says("ok")], [], { env })).stdout, "ok\n");
    assert.notEqual(collector.requests.length, 0);
  }
  assert.deepEqual(proxy.requests, []);
});

Deno.test("read_url does not fetch from loopback through a proxy", async () => {
  await using project = await tempProject();
  using proxy = mockCollector();
  using site = mockCollector(() => new Response("a page"));
  const script = [calls("read_url", { url: site.origin }), says("ok")];
  await project.run(script, ["--allow-net", site.origin], { env: { HTTP_PROXY: proxy.origin } });
  assert.deepEqual([site.requests.length, proxy.requests.length], [1, 0]);
});

Deno.test("any other address goes through the proxy, for the model and for spans", async () => {
  await using project = await tempProject();
  using proxy = mockCollector(OK);
  const env = {
    ...chat.env("http://model.test"),
    IVRALO_OTEL_ENDPOINT: "http://spans.test",
    HTTP_PROXY: proxy.origin,
  };
  assert.equal((await project.ivralo(["run", "go"], { env })).stdout, "ok\n");
  assert.deepEqual(
    new Set(proxy.requests.map(({ headers }) => headers.get("host"))),
    new Set(["model.test", "spans.test"]),
  );
});

Deno.test("a proxy that fails is named, and its password is not", async () => {
  await using project = await tempProject();
  using locked = mockCollector(() => new Response(null, { status: 407 }));
  for (const proxy of [deadAddress(), locked.origin]) {
    for (const [scheme, variable] of [["http", "HTTP_PROXY"], ["https", "HTTPS_PROXY"]]) {
      const env = {
        ...chat.env(`${scheme}://model.test`),
        [variable]: proxy.replace("//", "//me:open-sesame@"),
      };
      const { failure, failures } = await project.json(["run", "go"], { env });
      assert.ok(failure.message.includes(`the proxy ${new URL(proxy).host} in ${variable}`), failure.message);
      assert.doesNotMatch(failure.message, /open-sesame/);
      assert.deepEqual(Object.values(failures), [1]);
    }
  }
});

Deno.test("SSL_CERT_FILE counts, for the model and for spans", async () => {
  const path = (name) => `${import.meta.dirname}/../fixtures/tls/${name}`;
  const [cert, key] = ["localhost.crt", "localhost.key"].map((name) => Deno.readTextFileSync(path(name)));
  const paths = new Set();
  await using project = await tempProject();
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, cert, key },
    async (request) => {
      await request.bytes();
      paths.add(new URL(request.url).pathname);
      return request.url.endsWith("traces") ? new Response() : OK();
    },
  );
  const origin = `https://127.0.0.1:${server.addr.port}`;
  const run = (env) => project.ivralo(["run", "go"], { env: { ...chat.env(origin), ...env } });
  assert.match((await run({})).stderr, /certificate.*set SSL_CERT_FILE/);
  const { stdout } = await run({ SSL_CERT_FILE: path("localhost.crt"), IVRALO_OTEL_ENDPOINT: origin });
  assert.deepEqual([stdout, paths.has("/v1/traces")], ["ok\n", true]);
});

Deno.test("a missing SSL_CERT_FILE stops nothing that needs no certificate", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([says("ok")]);
  const { stdout } = await project.ivralo(["run", "go"], {
    env: { ...model.env, SSL_CERT_FILE: "/nowhere.pem" },
  });
  assert.equal(stdout, "ok\n");
});
