// One server on loopback that is a registry for npm, PyPI, Cargo and Go. Each has the packages `old` and `new`,
// whose one function gives that word.
import { createHash } from "node:crypto";
import type { Project } from "./calls.ts";
import { onHost } from "./repository.ts";

const WORDS = ["old", "new"];
const digest = (name: string, bytes: Uint8Array) => createHash(name).update(bytes).digest("hex");
const goMod = (word: string) => `module example.com/${word}\n\ngo 1.21\n`;

function sources(word: string) {
  const info = `wheel/own_${word}-1.0.0.dist-info`;
  return {
    "package/package.json": JSON.stringify({ name: `own-${word}`, version: "1.0.0" }),
    "package/index.js": `module.exports = () => "${word}"`,
    [`wheel/own_${word}.py`]: `def word(): return "${word}"\n`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: own-${word}\nVersion: 1.0.0\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/RECORD`]: "",
    [`own-${word}-1.0.0/Cargo.toml`]:
      `[package]\nname = "own-${word}"\nversion = "1.0.0"\nedition = "2021"\n`,
    [`own-${word}-1.0.0/src/lib.rs`]: `pub fn word() -> &'static str { "${word}" }`,
    [`example.com/${word}@v1.0.0/go.mod`]: goMod(word),
    [`example.com/${word}@v1.0.0/word.go`]: `package ${word}\n\nfunc Word() string { return "${word}" }\n`,
  };
}

const ZIP = `python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(name) for name in sys.argv[2:]]'`;

/** Starts the server, and names it in the settings of the project's home. */
export async function registries(project: Project) {
  const pages = new Map<string, string | Uint8Array>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url);
    const type = pathname.startsWith("/simple/") ? "text/html" : "application/json";
    const headers = { "content-type": type, "cache-control": "max-age=3600" };
    return pages.has(pathname)
      ? new Response(pages.get(pathname), { headers })
      : new Response("", { status: 404 });
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  pages.set("/cargo/config.json", JSON.stringify({ dl: `${origin}/crates` }));

  for (const word of WORDS) {
    for (const [path, text] of Object.entries(sources(word))) await project.write(`../${word}/${path}`, text);
    await onHost(
      project,
      `cd ../${word}; tar czf npm package; tar czf crate own-*
      ${ZIP} go $(find example.com -type f); cd wheel; ${ZIP} ../whl $(find * -type f)`,
    );
    const [npm, crate, go, whl] = ["npm", "crate", "go", "whl"]
      .map((name) => Deno.readFileSync(`${project.base}/${word}/${name}`));
    const [name, wheel] = [`own-${word}`, `/files/own_${word}-1.0.0-py3-none-any.whl`];
    const dist = { tarball: `${origin}/npm/${name}/-/${name}-1.0.0.tgz`, shasum: digest("sha1", npm) };
    const time = "2020-01-01T00:00:00Z";
    const served = {
      [`/npm/${name}`]: JSON.stringify({
        name,
        "dist-tags": { latest: "1.0.0" },
        time: { modified: time, "1.0.0": time },
        versions: { "1.0.0": { name, version: "1.0.0", dist } },
      }),
      [new URL(dist.tarball).pathname]: npm,
      [`/simple/${name}/`]: `<!DOCTYPE html><a href="${wheel}#sha256=${digest("sha256", whl)}">${
        wheel.slice(7)
      }</a>`,
      [wheel]: whl,
      [`/cargo/ow/n-/${name}`]: JSON.stringify(
        { name, vers: "1.0.0", deps: [], cksum: digest("sha256", crate), features: {}, yanked: false },
      ),
      [`/crates/${name}/1.0.0/download`]: crate,
      [`/go/example.com/${word}/@v/list`]: "v1.0.0\n",
      [`/go/example.com/${word}/@v/v1.0.0.info`]: JSON.stringify({ Version: "v1.0.0", Time: time }),
      [`/go/example.com/${word}/@v/v1.0.0.mod`]: goMod(word),
      [`/go/example.com/${word}/@v/v1.0.0.zip`]: go,
    };
    for (const [path, page] of Object.entries(served)) pages.set(path, page);
  }

  const settings = {
    ".npmrc": `registry=${origin}/npm/\nfetch-retries=0\naudit=false\nupdate-notifier=false\n`,
    // pip keeps what came over plain HTTP only from a host that it is told to trust.
    ".config/pip/pip.conf":
      `[global]\nindex-url = ${origin}/simple\ntrusted-host = 127.0.0.1\ndisable-pip-version-check = true\nretries = 0\n`,
    ".config/uv/uv.toml": `index-url = "${origin}/simple"\n`,
    ".cargo/config.toml":
      `[source.crates-io]\nreplace-with = "own"\n[registries.own]\nindex = "sparse+${origin}/cargo/"\n`,
    ".config/go/env": `GOPROXY=${origin}/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\nGOTOOLCHAIN=local\n`,
    // Go's counters are kept by a process that would outlive the test.
    ".config/go/telemetry/mode": "off",
  };
  for (const [path, text] of Object.entries(settings)) await project.write(`${project.home}/${path}`, text);
  return { origin, [Symbol.asyncDispose]: () => server.shutdown() };
}
