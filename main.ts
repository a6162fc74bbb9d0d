import { runCommand } from "./src/cli/app.ts";

Deno.exit(await runCommand(Deno.args, true));
