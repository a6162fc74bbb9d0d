// Private keys, whole or in the pieces that a page of a file or a search shows.
import { MASK } from "./secrets.ts";

const KEY_EDGE = /(-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)/;
const LONGEST_KEY = 16_384;

/** How the encodings of RSA and OpenSSH keys begin, and those of certificates do not. */
const KEY_START = /(?:MII[A-Za-z0-9+/]{3}IBA[AD]|b3BlbnNzaC1rZXktdjE)[A-Za-z0-9+/]{16,9999}=*/g;
/** After a line's number, its file's name or a diff's sign. `name: value` has one space, and is no such line. */
const LINE_START = /(?<=(?:^|\t|\\[nt]|(?:^|-)\d{1,9}-|:(?! \S))[+-]? {0,64})/;
/** PEM wraps its lines at 64 characters and OpenSSH at 70, where other base64 has 76 or is not wrapped. */
const WRAPPED_LINE = /[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?(?=$|\\[rn])/;
const EDGE_OR_LINE = new RegExp(
  `-----(?:BEGIN|END) [A-Z0-9 ]{1,40}-----|(?=\\S)${LINE_START.source}${WRAPPED_LINE.source}`,
  "gm",
);

export function maskPrivateKeys(text: string): string {
  return maskLooseLines(maskBetweenEdges(text)).replace(KEY_START, MASK);
}

/** Lines that are wrapped as a key's are, unless an edge before them says that they are something else. */
function maskLooseLines(text: string): string {
  let isPublic = false;
  return text.replace(EDGE_OR_LINE, (found) => {
    if (found.startsWith("-")) isPublic = found.includes("BEGIN") && !found.includes("PRIVATE");
    else if (!isPublic && hasBothCases(found)) return MASK;
    return found;
  });
}

function maskBetweenEdges(text: string): string {
  // Text and edges take turns.
  const parts = text.split(KEY_EDGE);
  for (let i = 0; i < parts.length; i += 2) {
    const body = parts[i]!;
    const [isOpened, isClosed] = [parts[i - 1]?.includes("BEGIN"), parts[i + 1]?.includes("END")];
    if (isOpened && isClosed && body.length <= LONGEST_KEY && isKeyBody(body)) {
      [parts[i - 1], parts[i], parts[i + 1]] = ["", MASK, ""];
      continue;
    }
    // Clipped output may hold one edge alone.
    const head = isOpened ? body.slice(0, LONGEST_KEY) : "";
    const tail = isClosed ? body.slice(Math.max(head.length, body.length - LONGEST_KEY)) : "";
    parts[i] = maskKeyLines(head) + body.slice(head.length, body.length - tail.length) + maskKeyLines(tail);
  }
  return parts.join("");
}

/** Not the code between two mentions of the edges, as a parser of keys has. */
function isKeyBody(body: string): boolean {
  const rest = body.replace(/[A-Za-z0-9+/]{32,}/g, "");
  return rest.length < body.length * 3 / 4 || /^[A-Za-z0-9+/=\s]{8,}$/.test(body);
}

function maskKeyLines(text: string): string {
  return text.replace(/(?<!\\)[A-Za-z0-9+/]{40,9999}=*/g, (run) => isEncoded(run) ? MASK : run);
}

function isEncoded(run: string): boolean {
  return hasBothCases(run) && /\d/.test(run);
}

/** A hash in hexadecimal has one. */
function hasBothCases(run: string): boolean {
  return /[A-Z]/.test(run) && /[a-z]/.test(run);
}
