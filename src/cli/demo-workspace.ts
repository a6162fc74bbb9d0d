import { failureOf, isPermitted, UsageError } from "../base/errors.ts";
import { join } from "../base/path.ts";
import { Secrets } from "../base/secrets.ts";
import { DEMO_FILES } from "../replay/demo-script.ts";
import { mergeConfigs, type Settings } from "../settings/settings.ts";
import { Variables } from "../settings/variables.ts";
import { entryAt, makeDataFolder } from "../workspace/paths.ts";
import { Project } from "./project.ts";

/** Has no settings at all, so the demo is the same for everyone and reaches no database, collector or server. */
class DemoProject extends Project {
  override async settings(): Promise<Settings> {
    const [variables, config] = [new Variables([]), mergeConfigs({})];
    return { variables, config, secrets: await this.secrets(), requireTrust: () => Promise.resolve() };
  }

  override database(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  override secrets(): Promise<Secrets> {
    return Promise.resolve(new Secrets([]));
  }
}

/** Puts the sample files in a folder, or in a new temporary one. It replaces no file. */
export function makeDemoWorkspace(chosen: string | undefined): Project {
  try {
    const directory = chosen ?? temporaryFolder();
    const missing = Object.entries(DEMO_FILES).filter(([name, text]) =>
      isMissing(join(directory, name), text)
    );
    Deno.mkdirSync(directory, { recursive: true });
    makeDataFolder(directory);
    for (const [name, text] of missing) {
      Deno.writeTextFileSync(join(directory, name), text, { createNew: true });
    }
    return new DemoProject({ directory });
  } catch (error) {
    throw new UsageError(
      `Cannot make the sample workspace: ${failureOf(error).message}\nName another folder with -C.`,
    );
  }
}

/** The sandboxed build may write only under the current folder. */
function temporaryFolder(): string {
  return Deno.makeTempDirSync({
    prefix: "ivralo-demo-",
    dir: isPermitted({ name: "write" }) ? undefined : ".",
  });
}

/** False where an earlier demo left this very file. */
function isMissing(path: string, text: string): boolean {
  const entry = entryAt(path);
  if (!entry) return true;
  if (entry.isFile && entry.size === text.length && Deno.readTextFileSync(path) === text) return false;
  throw new Error(`${path} exists, and is left as it is.`);
}
