// The shell side of a supervisor, in plain POSIX sh. It is a shell that reads its script from ivralo: first
// these functions, then a line for each command.

export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Stands between ivralo and the shell, whose path is `$0`. However ivralo ends, its end of the pipe closes,
 * and so does `cat`: that stops the shell, even in mid-command. `pkill` finds what has left its process group
 * but is still in the session that ivralo started.
 */
export const LIFELINE = `trap : TERM
{ cat; kill -s TERM 0; } | { trap : TERM; "$0" || pkill -KILL -s $$; kill -s KILL 0; }`;

/** The note of the mark before a command's output. The one after it holds the exit status. */
export const STARTED = "...";
export const READY = "---";
export const KILLED = 137;

const LABEL = "IVRALO_COMMAND_ID";

/** `token` signs a mark. Each command has its own, and does not get to see it. */
export function supervisorScript(token: string, root: string, commandPath: string): string {
  return `
__mark() { printf '\\036%s%s' "$1" "$2"; }

# Makes 3 a new pipe, which a relay copies from 4 to ivralo.
# Processes that still hold the pipe before this one may go on writing, and nobody hears them.
__new_pipe() {
  if [ "$__relay" ]; then
    kill -s KILL "$__relay"; wait "$__relay"
    cat <&4 >/dev/null 3>&- &
  fi
  for __pipe in "\${TMPDIR:-/tmp}/ivralo-$1" "/tmp/ivralo-$1"; do mkfifo -m 600 "$__pipe" && break; done || exit
  exec 5<>"$__pipe" 4<"$__pipe" 3>"$__pipe" 5>&-
  (trap '' TERM; exec cat <&4 3>&-) &
  __relay=$!
  rm "$__pipe"
}

__list_processes() { set -- /proc/[0-9]*; __processes=$*; }
# A process that outlives its command could write into the next one's output, so that gets a new pipe,
# unless /proc shows that there is none.
__renew_pipe() {
  __aborted=
  __before=$__processes
  __list_processes
  [ "$__relay" ] && [ -d /proc/self ] && [ "$__processes" = "$__before" ] || __new_pipe "$1"
}

# Runs $2 in a process group of its own, between two marks signed with $1. Its processes carry the label $3.
__run() {
  __list_processes
  __mark "$1" ${STARTED}
  set -m
  (set +m; cd ${quoted(root)} || exit; export PATH=${
    quoted(commandPath)
  } ${LABEL}=$3; eval "$2") </dev/null 2>&1 3>&- 4>&- &
  __running=$!
  set +m
  [ "$__aborted" ] || wait "$__running"
  __status=$(($? + 1000))
  if [ "$__aborted" ]; then __abort "$3"; fi
  if kill -s 0 -- "-$__running"; then __groups="$__groups $__running"; fi
  __running=
  __mark "$1" "\${__status#1}"
}

# Ends the running command alone: its process group, and what has left that but has its label.
__abort() {
  for __name in TERM KILL; do
    __labelled=$(grep -ls "${LABEL}=$1" /proc/[0-9]*/environ | cut -d / -f 3)
    kill -s $__name -- "-$__running" $__labelled
    [ $__name = KILL ] || sleep 0.2
  done
  wait "$__running"
  __status=$((1000 + ${KILLED}))
}

__signal() {
  __reached=
  [ "$__running" ] && kill -s "$1" -- "-$__running" && __reached=1
  # The leaders of these groups have ended. If one seems alive, its PID has been reused.
  for __group in $__groups; do
    kill -s 0 "$__group" || { kill -s "$1" -- "-$__group" && __reached=1; }
  done
  [ "$__reached" ]
}

# A moment between the signals lets a program remove its lock files. A status of 1 has the lifeline sweep up.
__stop() {
  trap '' TERM PIPE
  if __signal TERM; then sleep 0.2; __signal KILL; fi
  if [ "$__relay" ]; then exit 1; else exit 0; fi
}

trap __stop TERM PIPE EXIT
trap __aborted=1 URG
exec 2>/dev/null
__mark ${token} ${READY}
`;
}
