import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { fetchPage } from "../src/tools/fetch-page.ts";
import { expectCalls, latin1, numbered, type Row, SAVED_AS } from "./support/calls.ts";
import { deadAddress } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

/** A site on loopback, which remembers what it was asked for. */
function site(pages: Record<string, () => Response | Promise<Response>>) {
  const asked: Request[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal },
    (request) => {
      asked.push(new Request(request.url, { headers: request.headers }));
      const name = decodeURIComponent(new URL(request.url).pathname.slice(1));
      return pages[name]?.() ?? new Response("", { status: Number(name) || 404 });
    },
  );
  const host = `127.0.0.1:${server.addr.port}`;
  return {
    host,
    asked,
    get: (name: string, told: string | RegExp, more = {}): Row => [
      "read_url",
      { url: `http://${host}/${name}`, ...more },
      told,
    ],
    [Symbol.asyncDispose]: () => (stop.abort(), server.finished),
  };
}

const page = (type: string, body: BodyInit, headers = {}) => () =>
  new Response(body, { headers: { "content-type": type, ...headers } });
const redirect = (location: string, status = 302) => () =>
  new Response(null, { status, headers: { location } });

Deno.test("a page comes as the text that a reader would see, with its links", async () => {
  await using project = await tempProject();
  await using web = site({
    "docs/prices": page(
      "text/html",
      `<!doctype html><title>T</title><style>p{}</style><body><script>run()</script><h1>Prices</h1>
       <p>Tom &amp; Jo, <a href="../terms">terms</a><p hidden>unseen</p>
       <table><tr><th>Plan<th>Cost<tr><td>Pro<td>$12</table><pre>if (a)\n  b();</pre>`,
    ),
    "data": page("application/json", '{"tag": "<b>"}'),
    "app": page("text/html", "<script>render()</script>"),
  });
  const [text] = await expectCalls(
    project,
    [
      web.get("docs/prices", /^Prices\n\nTom & Jo, terms \(http:\/\/[\d.:]+\/terms\)\n/),
      web.get("data", '{"tag": "<b>"}'),
      web.get("app", /^\[The page has no text/),
    ],
    ["--allow-net", web.host],
    { env: { IVRALO_API_KEY: "not-for-web-pages" } },
  );
  assert.match(text, /\nPlan \| Cost \| ?\nPro \| \$12 \| ?\n+if \(a\)\n {2}b\(\);$/);
  assert.ok(web.asked.every(({ headers }) => !headers.has("authorization")));
});

Deno.test("a page's encoding is taken from its BOM, its header or its meta tag", async () => {
  await using project = await tempProject();
  const pages = {
    header: page('text/plain; Charset="ISO-8859-9"', latin1("caf\xe9 \xfd")),
    meta: page("text/html", latin1('<meta charset="windows-1254"><p>caf\xe9 \xfd')),
    bom: page("text/plain; charset=latin1", SAVED_AS["utf-16le"]("café ı\n")),
    unknown: page("text/plain; charset=nonsense", "café ı"),
    gzip: page("text/plain", gzipSync("café ı"), { "content-encoding": "gzip" }),
  };
  await using web = site({
    ...pages,
    japanese: page("text/plain; charset=shift_jis", latin1("\x93\xfa\x96\x7b")),
    undeclared: page("text/plain", latin1("caf\xe9")),
  });
  await expectCalls(project, [
    ...Object.keys(pages).map((name) => web.get(name, "café ı")),
    web.get("japanese", "日本"),
    web.get("undeclared", /^caf\ufffd\n\[\ufffd stands for/),
  ], ["--allow-net", web.host]);
});

Deno.test("each redirect is judged, and a host that is not allowed hears nothing", async () => {
  await using project = await tempProject();
  await using other = site({});
  await using web = site({
    old: redirect("moved", 301),
    moved: redirect("/new", 307),
    new: page("text/plain", "here"),
    accented: redirect(String.fromCharCode(...new TextEncoder().encode("/çay"))),
    çay: page("text/plain", "tea"),
    away: redirect(`http://${other.host}/`),
    file: redirect(`file://${project.home}`),
    circle: redirect("/circle"),
  });
  await expectCalls(project, [
    web.get("old", `[Redirected to http://${web.host}/new]\nhere`),
    web.get("accented", /\ntea$/),
    web.get("away", /^NETWORK_BLOCKED: rule host: .*--allow-net/),
    other.get("", /^NETWORK_BLOCKED: /),
    web.get("file", /^INVALID_ARGUMENT: Only an http/),
    web.get("circle", /^UNAVAILABLE: .*still redirecting/),
    ["read_url", { url: `http://me:word@${web.host}/new` }, /^INVALID_ARGUMENT: .*password/],
    ["read_url", { url: "notes.md" }, /^INVALID_ARGUMENT: Only an http/],
  ], ["--yes", "--allow-net", web.host]);
  assert.deepEqual(other.asked, []);
});

Deno.test("each way in which a fetch fails has its code", async () => {
  await using project = await tempProject();
  await using web = site({
    pdf: page("application/pdf", "%PDF"),
    bytes: page("application/octet-stream", "a\0b"),
    garbled: page("text/plain", "not gzip", { "content-encoding": "gzip" }),
  });
  using cutter = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const cut = cutter.accept().then(async (connection) => {
    await connection.read(new Uint8Array(4096));
    await connection.write(latin1("HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nhalf"));
    connection.close();
  });
  const statuses = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RATE_LIMITED",
    500: "UNAVAILABLE",
    504: "TIMEOUT",
  };
  await expectCalls(project, [
    ...Object.entries(statuses).map(([status, code]) =>
      web.get(status, RegExp(`^${code}: .*HTTP ${status}`))
    ),
    web.get("pdf", /^INVALID_ARGUMENT: .*application\/pdf, not text/),
    web.get("bytes", /^INVALID_ARGUMENT: .*not text/),
    web.get("garbled", /^UNAVAILABLE: /),
    ["read_url", { url: `http://127.0.0.1:${cutter.addr.port}` }, /^UNAVAILABLE: /],
    ["read_url", { url: deadAddress() }, /^UNAVAILABLE: .*refused/i],
  ], ["--allow-net", "127.0.0.1"]);
  await cut;
});

Deno.test("a long page comes in parts, and one without end is refused", async () => {
  await using project = await tempProject();
  const chunk = latin1("word ".repeat(20_000));
  await using web = site({
    long: page("text/plain", numbered(20_000, (n) => `line ${n}`)),
    wide: page("application/json", JSON.stringify([...Array(30_000).keys()])),
    deep: page("text/html", `<p>top</p>${"<div>".repeat(5000)}bottom`),
    endless: () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(chunk) })),
    bomb: page("text/plain", gzipSync("a".repeat(20 * 2 ** 20)), { "content-encoding": "gzip" }),
  });
  await expectCalls(project, [
    web.get("long", /^line 1\n[^]*\[The page has 20000 lines\. Go on with from_line \d+\.\]$/),
    web.get("long", "line 20000", { from_line: 20_000 }),
    web.get("long", "INVALID_ARGUMENT: The page ends at line 20000.", { from_line: 20_001 }),
    web.get("wide", /,29999\]$/, { from_line: 40 }),
    web.get("deep", /^top\n[^]*nested too deeply/),
    web.get("endless", /^RESOURCE_EXHAUSTED: .*over 8 MiB/),
    web.get("bomb", /^RESOURCE_EXHAUSTED: /),
  ], ["--allow-net", web.host]);
});

Deno.test("a server that falls silent, before its headers or after, times out", async () => {
  const release = Promise.withResolvers<Response>();
  await using web = site({
    before: () => release.promise,
    after: () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(latin1("a")) })),
  });
  for (const name of ["before", "after"]) {
    const fetching = fetchPage(
      new URL(`http://${web.host}/${name}`),
      new AbortController().signal,
      assert.fail,
      200,
    );
    await assert.rejects(fetching, { code: "TIMEOUT" });
  }
  release.resolve(new Response());
});
