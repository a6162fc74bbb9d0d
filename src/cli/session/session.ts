import { randomHex } from "../../base/bytes.ts";
import type { Run } from "../../record/schema.ts";
import { today } from "../../views/format.ts";
import { renderEnding } from "../../views/terminal/activity.ts";
import { inert } from "../../views/terminal/text.ts";
import { cancellation } from "../cancellation.ts";
import type { AgentFlags } from "../flags.ts";
import { stderr } from "../output.ts";
import type { Progress } from "../progress.ts";
import type { Project } from "../project.ts";
import type { Crew } from "../wiring/crew.ts";
import type { Keyboard } from "./keyboard.ts";

export function newSessionName(): string {
  return `${today()}-${randomHex(6)}`;
}

/** One conversation in the terminal. */
export class Session {
  isOver = false;

  constructor(
    public name: string,
    /** The runs that the next one follows. */
    private earlier: Run[],
    readonly project: Project,
    readonly flags: AgentFlags,
    readonly crew: Crew,
    readonly keyboard: Keyboard,
    private progress: Progress,
  ) {}

  async hasRuns(): Promise<boolean> {
    return (await this.crew.history.runs({ session: this.name, limit: 1 })).length > 0;
  }

  async run(prompt: string): Promise<void> {
    using cancel = cancellation();
    this.keyboard.onCancel = cancel.request;
    try {
      const { name: session, earlier, progress: { observer } } = this;
      const { run } = await this.crew.run({ session, prompt, earlier, observer, signal: cancel.signal });
      this.earlier = [...earlier, run];
      stderr.line(renderEnding(run, "/trace", stderr.style));
    } finally {
      this.keyboard.onCancel = undefined;
      this.progress.stop();
    }
    if (cancel.isTerminating) this.leave();
  }

  startAfresh(): void {
    [this.name, this.earlier] = [newSessionName(), []];
    stderr.line(inert(`New session ${this.name}.`));
  }

  leave(): void {
    this.isOver = true;
  }
}
