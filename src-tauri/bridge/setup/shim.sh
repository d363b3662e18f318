#!/bin/sh
# Dotbar's shim: stands in for `status hook AGENT`, `set` and `clear`, or for iTerm2's cc-status, under `status wrap`.
# It prints nothing, exits 0, and gives up within two seconds.
if [ "$1" = wrap ]; then
  shift
  [ "$1" != -- ] || shift
  [ ! -t 2 ] || echo 'status: no status for this command: a wrap inside a wrap cannot reach the tab' >&2
  unset DOTBAR_SESSION DOTBAR_RUN_SESSION DOTBAR_ORIGIN
  unset DOTBAR_BROKER_TOKEN DOTBAR_BROKER_SOCK DOTBAR_BROKER_HOST DOTBAR_BROKER_PORT
  exec "$@"
fi
exec 3<&0 >/dev/null 2>&1
export LC_ALL=C

# Shortens each long string of the JSON, and drops a field that is still too large. A turn's last message keeps its end
# too, which may be a question.
trim() {
  command -v awk >/dev/null || { head -c 65536; cat >/dev/null; return; }
  awk 'BEGIN { RS = "\"" }
    quoted {
      if (length(text) < 4000) text = text substr($0, 1, 4000)
      if (is_message) { last = last $0 "\""; if (length(last) > 7000) last = substr(last, length(last) - 7000) }
      for (end = size = length($0); end && substr($0, end, 1) == "\\"; end--);
      if ((size - end) % 2) { if (length(text) < 4000) text = text "\""; next }
      if (length(text) >= 4000) { text = substr(text, 1, 4000); sub(/\\+(u[0-9a-fA-F]*)?$/, "", text) }
      last = substr(last, 1, length(last) - 1)
      if (length(last) >= 7000) { sub(/^[\\"]+/, "", last); text = text "\\n" last } else if (is_message) text = last
      if (length(field) < 24000) field = field "\"" text "\""
      quoted = 0; text = last = ""; next
    }
    {
      quoted = 1; gsub(/[ \t\r\n]/, ""); depth += gsub(/[[{]/, "&") - gsub(/[]}]/, "&")
      if (NR == 1) next
      if (length(field) < 24000) field = field $0
      is_message = field ~ /^"(last_assistant_message|prompt_response|answer|last_message.*"text)":$/
      if (depth > 1 || (depth == 1 && $0 !~ /,$/)) next
      size = length(field)
      if (size && size < 24000 && length(kept) + size < (size < 300 ? 65000 : 60000))
        kept = kept (kept == "" ? "" : ",") substr(field, 1, size - 1)
      field = ""
    }
    END { printf "{%s}", kept }'
}

request() {
  printf 'POST %s HTTP/1.1\r\nHost: dotbar\r\nConnection: close\r\nContent-Length: %s\r\n' "$route" "${#body}"
  printf '%s\r\n' "$bearer" "$session" "$agent" "$pane" ''
  printf %s "$body"
}

# To a socket ($1) or to a host and port ($2, $3). Fails if the broker did not answer.
post() {
  if command -v curl; then
    printf %s "$body" | curl -q -s -m 2 --noproxy '*' ${1:+--unix-socket "$1"} -H Expect: -K /dev/fd/4 \
      --data-binary @- "http://${2:-localhost}:${3:-80}$route" 4<<END
header = "$bearer"
header = "$session"
header = "$agent"
header = "$pane"
END
    return
  elif command -v socat; then
    if [ "$1" ]; then peer=UNIX-CONNECT:$1; else peer=TCP:$2:$3,connect-timeout=2; fi
    answer=$(request | socat -t 2 -T 2 - "$peer")
  elif command -v python3; then
    answer=$(request | python3 -I -S -c 'import socket as s, sys
_, path, host, port = sys.argv
s.setdefaulttimeout(2)
c = s.socket(s.AF_UNIX) if path else s.create_connection((host, port))
if path: c.connect(path)
c.sendall(sys.stdin.buffer.read()); print(c.recv(12))' "$1" "$2" "$3")
  elif command -v node; then
    answer=$(request | NODE_OPTIONS='' node -e 'const [path, host, port] = process.argv.slice(1)
const c = require("net").connect(path ? {path} : {host, port})
c.on("data", () => { console.log("answered"); process.exit() }); setTimeout(process.exit, 2000)
process.stdin.pipe(c, {end: false})' "$1" "$2" "$3")
  elif [ "$1" ]; then
    answer=$(request | nc -w 2 -U "$1")
  elif command -v nc; then
    answer=$(request | nc -w 2 "$2" "$3")
  else
    # Last, since it takes all this on its command line. GNU's would try twenty times, and BusyBox's has no flag for that.
    if wget --version; then limits='-t 1 -T 2 --no-proxy'; else limits='-Y off'; fi
    # shellcheck disable=SC2086
    wget -q -O - $limits --header "$bearer" --header "$session" --header "$agent" --header "$pane" \
      --post-data "$body" "http://$2:$3$route"
    return
  fi
  [ "$answer" ]
}

# A file beside the socket says that an answer is overdue. Until one comes, callers do not wait for theirs.
note_if_overdue() {
  trap 'kill $!; wait; exit' TERM
  sleep 1 &
  wait $! && true >>"$lost"
}

send() {
  bearer="Authorization: Bearer $DOTBAR_BROKER_TOKEN" session="X-Asylum-Session: $DOTBAR_SESSION"
  if [ -S "$DOTBAR_BROKER_SOCK" ]; then
    lost=$DOTBAR_BROKER_SOCK.lost
    if [ -e "$lost" ]; then kill -KILL "$timer"; else note_if_overdue & overdue=$!; fi
    post "$DOTBAR_BROKER_SOCK" '' '' && answered=yes
    [ -z "$overdue" ] || { kill "$overdue"; wait "$overdue"; }
    [ -z "$answered" ] || { [ ! -e "$lost" ] || rm -f "$lost"; return; }
  fi
  [ "$DOTBAR_BROKER_PORT" ] && post '' "${DOTBAR_BROKER_HOST:-127.0.0.1}" "$DOTBAR_BROKER_PORT"
}

# Sets $parent and $tty to those of process $1.
# shellcheck disable=SC2046,SC2086
look_at() {
  if read -r stat <"/proc/$1/stat"; then set -- ${stat##*) }; else set -- - $(ps -o ppid= -p "$1"); fi
  parent=${2:-0} tty=${5:-0}
}

# Whether the envelope is that of process $1. An exec that nobody wrapped has the one of the container's first process.
has_envelope() {
  [ "$DOTBAR_SESSION" ] || return
  [ "$DOTBAR_SESSION" = "$DOTBAR_RUN_SESSION" ] || return 0
  parent=$1
  while [ "$parent" -gt 1 ]; do look_at "$parent"; done
  [ "$parent" = 1 ]
}

# Takes the route and the pane of process $1 in place of our own.
adopt() {
  unset DOTBAR_SESSION DOTBAR_RUN_SESSION DOTBAR_BROKER_SOCK DOTBAR_BROKER_PORT TMUX
  while IFS= read -r line; do
    case $line in DOTBAR_*SESSION=* | DOTBAR_BROKER_*=* | TMUX=* | TMUX_PANE=*) export "${line?}" ;; esac
  done <<END
$(tr '\0' '\n' <"/proc/$1/environ" || ps eww -o command= -p "$1" | tr ' ' '\n')
END
}

# A daemon has the variables of the tab that started it. So only a lone tab of agent $1 in this folder counts.
adopt_client() {
  lone='' lone_tty=''
  for process in /proc/[0-9]*; do
    # shellcheck disable=SC3013
    if [ "$process/cwd" -ef . ] && read -r name <"$process/comm" && [ "$name" = "$1" ]; then
      look_at "${process#/proc/}"
      case " $ancestors " in *" ${process#/proc/} "*) continue ;; esac
      [ "$tty" != 0 ] || continue
      [ "$tty" = "${lone_tty:-$tty}" ] || return
      lone=${process#/proc/} lone_tty=$tty
    fi
  done
  [ "$lone" ] && adopt "$lone"
}

ask_tmux() { TMUX=$server tmux "$1" -t "$own_pane" "$2" "$3"; }
clients() { ask_tmux list-clients -F '#{client_activity} #{client_pid}' | sort -rn | cut -d ' ' -f 2; }
pane_command() { ask_tmux display-message -p '#{pane_current_command}'; }

# Fails unless a tab shows this session now.
find_tab() {
  pid=$PPID ancestors='' daemon='' lone=$$
  while [ "$pid" -gt 1 ]; do
    case $(tr '\0' ' ' <"/proc/$pid/cmdline" || ps -o args= -p "$pid") in
      *codex*' app-server'*) daemon=codex ancestors="$ancestors $pid" ;;
      *' --bg-pty-host'* | *' --bg-spare'*) daemon=claude ancestors="$ancestors $pid" ;;
      *) [ "$daemon" ] || ancestors="$ancestors $pid" ;;
    esac
    look_at "$pid"
    pid=$parent
  done
  [ -z "$daemon" ] || adopt_client "$daemon" || return
  # With DOTBAR_ORIGIN, a pane is one on the host.
  if [ -z "$TMUX" ] || [ "$DOTBAR_ORIGIN" ]; then has_envelope "$lone"; return; fi
  # A pane has the variables of the login that started its server, so those of the latest client count instead.
  server=$TMUX own_pane=$TMUX_PANE
  pane=$pane$(ask_tmux display-message -p '#{pid}#{pane_id} #{window_active} #I:#W' | tr -cd ' !#-[]-~')
  for client in $(clients); do
    adopt "$client" && [ -z "$TMUX" ] && has_envelope "$client" && return
  done
  return 1
}

# Stays beside a pane, to tell its tab when the agent has ended, the login has detached or another has got an event.
# A file beside the server's socket names the client and the command of the pane's last event.
follow() {
  trap '' HUP INT TERM
  while read -r last <"$note" && [ "$last" = "$client $running" ]; do
    if ! clients | grep -qx "$client" || [ "$(pane_command)" != "$running" ]; then rm -f "$note"; else sleep 2; fi
  done
  [ -e "$note" ] && [ "${last%% *}" = "$client" ] && return
  route=/left body='' timer=''
  send
}

forward() {
  pane='X-Dotbar-Pane: ' client='' overdue='' answered=''
  case ${1:-hook} in
    hook)
      [ -t 0 ] && return
      route=/iterm-status agent="X-Dotbar-Agent: ${2-}" body=$(trim) ;;
    set | clear)
      route=/declare agent='X-Dotbar-Agent: '
      body=$(for word; do printf %s "$word" | tr '\r\n' '  '; echo; done) ;;
    *) return ;;
  esac
  # `claude -p`, which an agent may run as a tool, must not speak for the tab.
  case $CLAUDE_CODE_ENTRYPOINT in sdk-*) return ;; esac
  [ "$DOTBAR_SESSION$TMUX" ] && find_tab || return
  if [ "$client" ]; then
    note=${server%,*,*}.dotbar$own_pane running=$(pane_command)
    if ! read -r last <"$note" || [ "$last" != "$client $running" ]; then
      printf '%s %s\n' "$client" "$running" >"$note" && { follow </dev/null 3<&- & }
    fi
  fi
  send
}

# Both are waited for, since a container's first process may reap no orphans. A worker that finds the link lost
# kills the timer outright, and goes on alone.
sleep 1.8 3<&- &
timer=$!
{ forward "$@"; kill "$timer"; } <&3 &
worker=$!
wait "$timer"
case $? in 0) kill "$worker" ;; 137) exit 0 ;; esac
wait "$worker"
exit 0
