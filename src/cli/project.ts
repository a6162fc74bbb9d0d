import type { SessionEvent } from "../session/events.ts";
import { Project, type ProjectOptions } from "../session/project.ts";
import { inert } from "../views/terminal/text.ts";
import { isAttended } from "./input.ts";
import { stderr, warn } from "./output.ts";

/** The project that a command's flags name. */
export function openProject(flags: ProjectOptions): Project {
  return new Project({ ...flags, attended: isAttended() }, showProjectEvent);
}

/** Shows the events that come outside a run. */
export function showProjectEvent(event: SessionEvent): void {
  if (event.type === "notice") stderr.line(stderr.style.dim(inert(event.text)));
  else if (event.type === "warning") warn(event.text);
  else if (event.type === "trust") {
    import("./questions.ts").then(({ askForTrust }) => askForTrust(event.requests)).then(event.answer);
  }
}
