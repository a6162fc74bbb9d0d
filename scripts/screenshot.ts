// Makes docs/trace.png. The built program runs the tests' team story, with real tools and a scripted model.
import { join } from "node:path";
import { execute, fromDebian } from "./real/programs.ts";
import { ROOT } from "./shipping/bundle.ts";

const WIDTH = 1000;
const MARGIN = 20;

// The tests carry no types, so a computed name keeps them out of `deno check`.
const support = (name: string) => import(`${import.meta.resolve("../tests/support/")}${name}.ts`);
const { CHROMIUM, launchBrowser } = await support("browser");
const { teamRun } = await support("sample-runs");

await fromDebian(CHROMIUM, "chromium");
await fromDebian("/usr/share/doc/fonts-inter", "fonts-inter");
await fromDebian("/usr/bin/pngquant", "pngquant");

await using project = await teamRun();
await using browser = await launchBrowser();
const { stdout } = await project.ivralo(["trace", "--html"]);
const page = await browser.open(stdout.trim(), {
  viewport: { width: WIDTH, height: 800 },
  deviceScaleFactor: 1.5,
});
if ((await page.content()).includes(project.base)) throw new Error("The page names a path of this machine.");

const { y, height } = await page.locator("#answer").boundingBox();
const path = join(ROOT, "docs", "trace.png");
await page.screenshot({
  path,
  fullPage: true,
  clip: { x: 0, y: 0, width: WIDTH, height: y + height + MARGIN },
});
await execute(["pngquant", "--force", "--strip", "--nofs", "--output", path, "128", path]);
console.log(path);
