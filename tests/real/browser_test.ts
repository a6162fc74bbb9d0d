import axe from "axe-core";
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { tracePage } from "../../src/views/html/page.tsx";
import { turnOf } from "../../src/views/turn.ts";
import { launchBrowser } from "../support/browser.ts";
import { hostileRun } from "../support/hostile-runs.ts";
import { tempProject } from "../support/project.ts";
import { longRun, smallRun, teamRun } from "../support/sample-runs.ts";

const PHONE = { viewport: { width: 390, height: 664 } };
const LOOKS = { light: {}, dark: { colorScheme: "dark" }, phone: PHONE };

const written = async (project, ...args: string[]) => (await project.ivralo(args)).stdout.trim();

function assertNear(actual: number, expected: number, what: string) {
  assert.ok(Math.abs(actual - expected) < 1.5, `${what} is ${actual} pixels, not ${expected}`);
}

/** Each request and call has one bar, in its member's lane, where the run's JSON says that it happened. */
async function assertBars(page, run) {
  const bars = await page.locator(".timeline a > .bar:not(.wait)").evaluateAll((bars) =>
    bars.map((bar) => ({
      n: Number(bar.parentElement.getAttribute("href").match(/\d+$/)),
      member: bar.closest(".lane").querySelector("b").textContent,
      axis: bar.closest("svg").getBoundingClientRect().width,
      x: bar.getBBox().x,
      width: bar.getBBox().width,
      isRed: bar.matches(".failed"),
    }))
  );
  const steps = run.steps.filter(({ kind }) => kind !== "member");
  assert.deepEqual(
    bars.sort((a, b) => a.n - b.n).map(({ n, member, isRed }) => [n, member, isRed]),
    steps.map(({ n, member, failure }) => [n, member, failure !== null]),
  );
  for (const [i, { n, axis, x, width }] of bars.entries()) {
    const pixels = (ms: number) => axis * ms / run.duration_ms;
    const wanted = Math.max(pixels(steps[i].duration_ms), 0.003 * axis);
    const start = pixels(Date.parse(steps[i].started_at) - Date.parse(run.started_at));
    assertNear(width, wanted, `the width of bar ${n}`);
    assertNear(x, Math.min(start, axis - wanted), `the start of bar ${n}`);
  }
}

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate("axe.run()");
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(serious.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary]), []);
  assert.ok(passes.some(({ id }) => id === "color-contrast"));
}

const SAMPLES = { "5 steps": smallRun, "a team": teamRun, "500 steps": () => longRun(500) };

for (const [name, record] of Object.entries(SAMPLES)) {
  Deno.test(`the page of ${name}`, async (t) => {
    await using project = await record();
    await using browser = await launchBrowser();
    const [path, run] = [await written(project, "trace", "--html"), await project.json(["trace"])];
    const calls = run.steps.filter(({ kind }) => kind === "tool");
    const failed = run.steps.find(({ failure }) => failure);

    for (const [look, options] of Object.entries(LOOKS)) {
      await t.step(`${look}: the first failure is on the first screen, and the bars are true`, async () => {
        await using page = await browser.open(path, options);
        const entry = page.locator(".failures li").first();
        assert.match(await entry.innerText(), new RegExp(`^Step ${failed.n}\\b[^]*${failed.failure.code}`));
        const { y, height } = await entry.boundingBox();
        assert.ok(y + height <= page.viewportSize().height);
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), page.viewportSize().width);
        await assertBars(page, run);
        await assertAccessible(page);
        assert.deepEqual(page.trouble, []);
      });
    }

    await t.step("with scripts off all is there, a bar opens its step, and the filter works", async () => {
      await using page = await browser.open(path, { javaScriptEnabled: false });
      const shown = await page.locator('.step[data-kind="tool"]').evaluateAll((steps) =>
        Object.fromEntries(steps.map((step) => [step.id, step.textContent]))
      );
      for (const { n, name, args, output, failure } of calls) {
        const texts = [
          ...Object.values(args),
          failure?.message ?? "",
          name === "delegate" ? "" : output.trim(),
        ];
        for (const text of texts) assert.ok(shown[`step-${n}`].includes(text), `step ${n}: ${text}`);
      }
      const answer = await page.locator(".answer > .prose").innerText();
      assert.equal(answer.replace(/\W/g, ""), run.answer.replace(/\W/g, ""));

      const body = page.locator(`#step-${run.steps.length} .body`);
      assert.equal(await body.isVisible(), false);
      await page.locator(`.timeline a[href="#step-${run.steps.length}"] > .bar`).dispatchEvent("click");
      assert.match(await body.innerText(), /\+ tool/);
      assert.ok((await body.boundingBox()).y < page.viewportSize().height);
      if (calls.length > 6) {
        await page.goto(`${page.url().split("#")[0]}#steps`);
        await page.getByLabel("Failures").check();
        assert.equal(
          await page.locator(".step:visible").count(),
          run.steps.filter((step) => step.failure).length,
        );
      }
      assert.deepEqual(page.trouble, []);
    });

    await t.step("on paper, every call is unfolded", async () => {
      await using page = await browser.open(path);
      await page.emulateMedia({ media: "print" });
      assert.equal(await page.locator('.step[data-kind="tool"] > .body:visible').count(), calls.length);
    });
  });
}

Deno.test("a session's page with every step unfolded is accessible, and its links lead somewhere", async () => {
  await using project = await teamRun();
  await project.run([{ text: "The flat rate is $4.95, as [the docs](https://a.test) say." }], ["-c"]);
  await using browser = await launchBrowser();
  const path = await written(project, "export");
  for (const options of Object.values(LOOKS)) {
    await using page = await browser.open(path, options);
    await page.locator("details").evaluateAll((all) => all.forEach((each) => each.open = true));
    await assertAccessible(page);
    const targets = await page.locator('a[href^="#"]').evaluateAll((links) =>
      links.map((link) => document.querySelector(link.getAttribute("href"))?.closest("article").id)
    );
    assert.deepEqual([...new Set(targets)], ["turn-1-top", "turn-2-top"]);
    assert.deepEqual(page.trouble, []);
  }
});

Deno.test("hostile text runs and loads nothing even without the page's policy, which would stop it", async () => {
  await using project = await tempProject();
  await using browser = await launchBrowser();
  async function opened(html: string) {
    await project.write("page.html", html);
    return await browser.open(join(project.root, "page.html"));
  }
  const runs = await fc.sample(hostileRun, { seed: 7, numRuns: 15 });
  const pages = await Array.fromAsync(
    runs,
    async (run) => tracePage(await turnOf({ run, earlier: [] }), true),
  );
  for (const html of pages) {
    await using page = await opened(html.replace("Content-Security-Policy", "none"));
    assert.equal(await page.locator("script, img, iframe, [onerror], [onclick], [href^=java i]").count(), 0);
    assert.equal(await page.locator("main > section > .steps > .step").count(), runs[0].steps.length);
    assert.equal(await page.locator("body > footer").count(), 1);
    assert.deepEqual(page.trouble, []);
  }

  await using page = await opened(
    pages[0].replace("<main>", "<main><script>alert(1)</script><img src=x.png>"),
  );
  assert.deepEqual(page.trouble.map((line) => /Content Security Policy/.test(line)), [true, true]);
});

Deno.test("ten times the steps make each format at most twelve times as large, and the page opens", async () => {
  await using small = await longRun(200);
  await using large = await longRun(2000);
  const exports = ["html", "md", "json"].map((format) => ["export", "--format", format, "--out", "-"]);
  for (const args of [["trace"], ...exports]) {
    const [before, after] = [await written(small, ...args), await written(large, ...args)];
    assert.ok(after.length <= 12 * before.length, `${args}: from ${before.length} to ${after.length}`);
  }
  await using browser = await launchBrowser();
  await using page = await browser.open(await written(large, "trace", "--html"));
  await page.locator("#step-2000 > summary").click();
  assert.match(await page.locator("#step-2000 > .body").innerText(), /export const limit11/);
  assert.deepEqual(page.trouble, []);
});
