// A real terminal, on a tmux server of the test's own.
import { join } from "node:path";
import { IVRALO, type tempProject, until } from "./project.ts";

export async function terminal(
  project: Awaited<ReturnType<typeof tempProject>>,
  env: Record<string, string>,
) {
  async function tmux(...args: string[]) {
    const { stdout, stderr, success } = await new Deno.Command("tmux", {
      args: ["-u", "-f", "/dev/null", "-S", join(project.base, "tmux"), ...args],
      cwd: project.root,
      clearEnv: true,
      // A shell that is hung up on would write its history while the home is being removed.
      env: { ...project.env, ...env, HISTFILE: "/dev/null", LANG: "C.UTF-8", PS1: "$ ", IVRALO },
    }).output();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout);
  }
  await tmux("new-session", "-d", "-x", "80", "-y", "24", "bash", "--norc");
  const screen = async () => (await tmux("capture-pane", "-p", "-S", "-")).trimEnd();
  const shows = (pattern: RegExp) =>
    until(async () => (await screen()).match(pattern)).catch(async () => {
      throw new Error(`the screen never matched ${pattern}:\n${await screen()}`);
    });
  await shows(/\$$/);
  return {
    screen,
    shows,
    press: (...keys: string[]) => tmux("send-keys", ...keys),
    type: (text: string) => tmux("send-keys", "-l", "--", text),
    enter: (text: string) => tmux("send-keys", "-l", "--", `${text}\r`),
    paste: (text: string) => tmux("set-buffer", text, ";", "paste-buffer", "-p"),
    [Symbol.asyncDispose]: async () => void await tmux("kill-server"),
  };
}
