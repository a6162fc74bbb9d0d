// Debian's Chromium, and pages opened in it from a file.
import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, chromium } from "playwright-core";

export const CHROMIUM = "/usr/bin/chromium";

export async function launchBrowser() {
  const browser = await chromium.launch({ executablePath: CHROMIUM });

  /** `trouble` gathers every error, dialog and request other than that for the file, which is not let out. */
  async function open(path: string, options: BrowserContextOptions = {}) {
    const address = pathToFileURL(path).href;
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
    const trouble: string[] = [];
    await page.route((url) => url.href !== address, (route) => {
      trouble.push(`request for ${route.request().url()}`);
      return route.abort();
    });
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("dialog", (dialog) => trouble.push(`dialog ${dialog.message()}`) && dialog.dismiss());
    await page.goto(address, { timeout: 120_000 });
    return Object.assign(page, { trouble });
  }

  return { open, [Symbol.asyncDispose]: () => browser.close() };
}
