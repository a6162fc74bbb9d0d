// What must hold for commands, in the sandbox and outside it.
import assert from "node:assert/strict";
import { calls, type Said, says, scriptedModel, type Turn } from "./model.ts";
import { finished, type Options, tempProject, until } from "./project.ts";

type Project = Awaited<ReturnType<typeof tempProject>>;

export const sh = (command: string, more = {}): Said => calls("shell", { command, ...more });

/** Writes the user's own ivralo.json, which needs no trust. */
export const userConfig = (project: Project, config: unknown) =>
  project.write(`${project.home}/.config/ivralo/ivralo.json`, JSON.stringify(config));

/** Makes the calls in one run with `--yes`, and gives their steps. */
export async function toolSteps(project: Project, flags: string[], turns: Turn[], options: Options = {}) {
  await using model = scriptedModel([...turns, says("done")]);
  const env = { ...model.env, ...options.env };
  const run = await project.json(["run", "--yes", ...flags, "the task"], { ...options, env });
  assert.equal(run.status, "ok");
  return run.steps.filter(({ kind }) => kind === "tool");
}

/** Each step's failure code, or else its output. */
export const outcomes = (steps) => steps.map(({ failure, output }) => failure?.code ?? output);

/**
 * A process id means nothing outside its sandbox, so a process shows that it lives by holding a pipe open.
 * `started` waits until something has written to the pipe, and `ended` until nothing holds it any more.
 */
export async function lifeSign(project: Project, name = "alive") {
  await new Deno.Command("mkfifo", { args: [name], cwd: project.root }).output();
  const reader = new Deno.Command("cat", { args: [name], cwd: project.root, stdout: "piped" }).spawn();
  let [hasStarted, hasEnded] = [false, false];
  const reading = reader.stdout.pipeTo(new WritableStream({ write: () => void (hasStarted = true) }))
    .then(() => hasEnded = true);
  return {
    started: () => until(() => hasStarted, "the process to start"),
    ended: () => until(() => hasStarted && hasEnded, "the process to end"),
    async [Symbol.asyncDispose]() {
      await Promise.all([reader[Symbol.asyncDispose](), reading]);
    },
  };
}

/** Processes that do not go easily: one ignores SIGTERM, and one has a process group of its own. */
const STUBBORN = "exec 7>alive; (trap '' TERM; sleep 100) & set -m; sleep 100 & set +m; echo up; echo up >&7";

export function commandTests(flags: string[]) {
  const isConfined = !flags.includes("--no-sandbox");

  Deno.test("a command's output, in order, and its status are recorded, with whether it was confined", async () => {
    await using project = await tempProject({ "it's here/çğış.txt": "İ\n" });
    const steps = await toolSteps(project, flags, [
      sh("echo one; echo two >&2; printf three; exit 3"),
      sh(`cat "it's here/çğış.txt"`),
      sh("true\nno-such-program"),
      sh("yes | head -1"),
      sh("cat <<'END'\n'$HOME' \\n `x`\nEND"),
    ]);
    assert.deepEqual(steps.map(({ output, exit_code, failure }) => [output, exit_code, failure?.code]), [
      ["one\ntwo\nthree", 3, "COMMAND_FAILED"],
      ["İ\n", 0, undefined],
      ["bash: line 2: no-such-program: command not found\n", 127, "COMMAND_FAILED"],
      ["y\n", 0, undefined],
      ["'$HOME' \\n `x`\n", 0, undefined],
    ]);
    assert.deepEqual(steps.map(({ confined }) => confined), steps.map(() => isConfined));
    const { stdout } = await project.ivralo(["trace", "--full"]);
    assert.match(stdout, isConfined ? /(?<!not )sandboxed/ : /not sandboxed/);
  });

  Deno.test("nothing that a command does to its shell reaches the next one", async () => {
    await using project = await tempProject({ "sub/file": "" });
    const disturbances = [
      "cd sub; export LEFT=1; set -e; umask 777; PATH=; exec >/dev/null",
      "echo 'unclosed",
      "cat <<END",
      "kill $$",
      "kill 0",
      "kill -KILL $PPID",
    ];
    const probe = (i: number) => sh(`echo ${i} "$PWD" "[$LEFT]"; ls sub`);
    const steps = await toolSteps(project, flags, disturbances.flatMap((each, i) => [sh(each), probe(i)]));
    assert.deepEqual(
      steps.filter((_, i) => i % 2).map(({ output, exit_code }) => [output, exit_code]),
      disturbances.map((_, i) => [`${i} ${project.root} []\nfile\n`, 0]),
    );
  });

  Deno.test("a background process returns at once, lives on, and is not heard in later results", async () => {
    await using project = await tempProject({
      "chatter.sh": "(until [ -e go ]; do sleep 0.05; done; echo noise; touch said; sleep 100) &\necho ok",
    });
    const steps = await toolSteps(project, flags, [
      sh("sh chatter.sh"),
      sh("touch go; until [ -e said ]; do sleep 0.05; done; echo mine"),
      sh("echo plain"),
      sh("sleep 60 & echo ok", { timeout_s: 30 }),
    ]);
    assert.deepEqual(outcomes(steps), ["ok\n", "mine\n", "plain\n", "ok\n"]);
  });

  Deno.test("output that looks like the end of a command is only output", async () => {
    await using project = await tempProject();
    const [step] = await toolSteps(project, flags, [
      sh(`printf '\\036%s000' "$1" ${crypto.randomUUID()}; declare -F; echo end; exit 4`),
    ]);
    assert.equal(step.exit_code, 4);
    assert.match(step.output, /000end\n$/);
  });

  Deno.test("a command has no input and no terminal, so an editor or a pager cannot hang it", async () => {
    await using project = await tempProject();
    const steps = await toolSteps(project, flags, [
      sh("cat"),
      sh("read -r answer </dev/tty"),
      sh("$EDITOR notes.md"),
      sh("seq 500 | $PAGER | tail -1"),
    ], { env: { EDITOR: "vi", PAGER: "less" } });
    assert.deepEqual(steps.map(({ exit_code }) => exit_code), [0, 1, 1, 0]);
    assert.equal(steps[3].output, "500\n");
  });

  Deno.test("200 MB of output keeps its head, tail, status and true size, and random bytes do no harm", async () => {
    await using project = await tempProject();
    const [flood, random, after] = await toolSteps(project, flags, [
      sh("echo first; yes 'a line' | head -c 200000000; echo last; exit 5"),
      sh("head -c 300000 /dev/urandom"),
      sh("echo fine"),
    ]);
    assert.match(flood.output, /^first\na line\n[^]*bytes were not kept[^]*last\n$/);
    assert.deepEqual([flood.exit_code, flood.output_bytes], [5, 200_000_011]);
    assert.deepEqual([random.exit_code, after.output], [0, "fine\n"]);
  });

  Deno.test("a timeout ends all that the command started, keeps its output, and the run goes on", async () => {
    await using project = await tempProject();
    await using sign = await lifeSign(project);
    const [stopped, next] = await toolSteps(project, flags, [
      sh(`${STUBBORN}; sleep 100`, { timeout_s: 2 }),
      async () => (await sign.ended(), sh("echo next")),
    ]);
    assert.deepEqual([stopped.failure.code, stopped.output, next.output], ["TIMEOUT", "up\n", "next\n"]);
  });

  Deno.test("what a command left in the background ends with the run", async () => {
    await using project = await tempProject();
    await using sign = await lifeSign(project);
    await toolSteps(project, flags, [sh(STUBBORN)]);
    await sign.ended();
  });

  for (const [signal, code] of [["SIGINT", "CANCELLED"], ["SIGKILL", "INTERRUPTED"]] as const) {
    Deno.test(`${signal} to ivralo ends all that a command started`, async () => {
      await using project = await tempProject();
      await using sign = await lifeSign(project);
      await using model = scriptedModel([sh(`${STUBBORN}; sleep 100`)]);
      const env = { ...model.env, TMPDIR: project.base };
      const child = project.spawn(["run", "--yes", ...flags, "the task"], { env });
      await sign.started();
      child.kill(signal);
      await Promise.all([finished(child), sign.ended()]);
      assert.deepEqual((await project.json(["trace"])).failures, { [code]: 1 });
    });
  }
}
