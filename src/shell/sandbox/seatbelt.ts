import { resolvePath } from "../../workspace/paths.ts";
import { type Layout, movableParents } from "./layout.ts";

/** The system's services that ordinary programs need. None starts a program or holds a password. */
const SERVICES = [
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.system.notification_center",
  "com.apple.system.logger",
  "com.apple.logd",
  "com.apple.bsd.dirhelper",
  "com.apple.PowerManagement.control",
];

const NETWORK_SERVICES = [
  "com.apple.SystemConfiguration.configd",
  "com.apple.SystemConfiguration.DNSConfiguration",
  "com.apple.networkd",
  "com.apple.trustd.agent",
  "com.apple.ocspd",
  // TLS needs it. The keychain's files stay hidden.
  "com.apple.SecurityServer",
];

const DEVICES = ["/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/dtracehelper"];

function filters(kind: string, values: string[]): string {
  return values.map((value) => `(${kind} "${value.replace(/["\\]/g, "\\$&")}")`).join(" ");
}

/** Where `mktemp` and Apple's git, python3 and clang write, whatever TMPDIR says. */
export function userTemporaryFolder(): string | undefined {
  const { stdout } = new Deno.Command("/usr/bin/getconf", { args: ["DARWIN_USER_TEMP_DIR"] }).outputSync();
  const folder = new TextDecoder().decode(stdout).trim();
  return folder ? resolvePath("/", folder) : undefined;
}

/** The profile for macOS's sandbox-exec. Of the rules that match, the last one decides. */
export function seatbeltProfile(
  layout: Layout,
  temporary: string,
  network: boolean,
  userTemporary?: string,
): string {
  // Rules see real paths: a link is guarded both where it is and where it leads.
  const withTargets = (paths: string[]): string[] => [
    ...new Set(paths.flatMap((path) => [path, resolvePath("/", path)])),
  ];
  const [readOnly, hidden] = [withTargets(layout.readOnly), withTargets(layout.hidden)];
  const pinned = [...layout.pinned, ...movableParents(layout, [...readOnly, ...hidden])];
  return [
    "(version 1)",
    "(deny default)",
    "(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm user-preference-read)",
    "(allow signal (target same-sandbox))",
    "(allow process-info* (target same-sandbox))",
    `(allow mach-lookup ${filters("global-name", network ? [...SERVICES, ...NETWORK_SERVICES] : SERVICES)})`,
    '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
    // Java asks for the processor's type by writing it.
    '(allow sysctl-write (sysctl-name "kern.grade_cputype"))',
    "(allow file-read*)",
    "(allow pseudo-tty)",
    '(allow file-write* file-ioctl (literal "/dev/ptmx"))',
    // Only the terminals that a command has made itself, not the user's.
    '(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))',
    // bash 3.2 keeps a here-document there.
    '(allow file-write* (regex #"^/private/var/tmp/sh-thd"))',
    `(allow file-write-data file-ioctl ${filters("literal", DEVICES)} (subpath "/dev/fd"))`,
    `(allow file-write* ${
      filters("subpath", [...layout.writable, temporary, ...userTemporary ? [userTemporary] : []])
    })`,
    `(deny file-write* ${filters("subpath", [...readOnly, ...hidden])})`,
    `(deny file-read-data ${filters("subpath", hidden)})`,
    `(deny file-write-unlink ${filters("literal", [layout.root, ...pinned])})`,
    "(allow system-socket)",
    `(allow network-bind network-inbound network-outbound ${filters("subpath", [temporary])})`,
    ...network
      ? [
        '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
        '(allow network-bind network-inbound (local ip "*:*"))',
      ]
      : [],
  ].join("\n");
}
