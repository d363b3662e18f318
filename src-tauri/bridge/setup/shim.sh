#!/bin/sh
# Dotbar's shim: stands in for `status hook AGENT`, `set` and `clear`, or for iTerm2's cc-status, under `status wrap`.
# It prints nothing, exits 0, and gives up within two seconds.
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
  printf '%s\r\n' "$bearer" "$session" "$agent" ''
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
    wget -q -O - $limits --header "$bearer" --header "$session" --header "$agent" --post-data "$body" "http://$2:$3$route"
    return
  fi
  [ "$answer" ]
}

forward() {
  # `claude -p`, which an agent may run as a tool, must not speak for the tab.
  case $CLAUDE_CODE_ENTRYPOINT in sdk-*) DOTBAR_SESSION= ;; esac
  case ${1:-hook} in
    hook)
      [ -t 0 ] && return
      [ "$DOTBAR_SESSION" ] || { cat; return; }
      route=/iterm-status agent="X-Dotbar-Agent: ${2-}" body=$(trim) ;;
    set | clear)
      [ "$DOTBAR_SESSION" ] || return
      route=/declare agent='X-Dotbar-Agent: '
      body=$(for word; do printf %s "$word" | tr '\r\n' '  '; echo; done) ;;
    *) return ;;
  esac
  bearer="Authorization: Bearer $DOTBAR_BROKER_TOKEN" session="X-Asylum-Session: $DOTBAR_SESSION"
  [ -S "$DOTBAR_BROKER_SOCK" ] && post "$DOTBAR_BROKER_SOCK" '' '' && return
  [ "$DOTBAR_BROKER_PORT" ] && post '' "${DOTBAR_BROKER_HOST:-127.0.0.1}" "$DOTBAR_BROKER_PORT"
}

# Both are waited for, since a container's first process may reap no orphans.
sleep 1.8 3<&- &
timer=$!
{ forward "$@"; kill "$timer"; } <&3 &
worker=$!
wait "$timer" && kill "$worker"
wait "$worker"
exit 0
