# shellcheck shell=sh
# Runs the agent as a job, so that Ctrl-Z gives a shell, and leaves a shell after it. $0 is the reservation.

# A Mac can have zsh as its sh, which goes on waiting for a suspended job unless it is interactive.
if [ -n "${ZSH_VERSION-}" ] && [ "${-#*i}" = "$-" ]; then exec zsh -f -i -c "$ZSH_EXECUTION_STRING" "$0" "$@"; fi
set -m
trap : INT
# bash skips the rest of the script when Ctrl-C ends a job. It runs this at a hangup too, when no shell is wanted.
trap 'rm -f -- "$0"; [ ! -t 0 ] || exec "$SHELL" -l' EXIT

# This calls itself because bash leaves every loop when a job is suspended.
attend() {
  [ "$1" -gt 128 ] || return
  case $(kill -l "$1" 2>/dev/null) in *STOP | *TSTP) ;; *) return ;; esac
  echo 'Leave this shell to return to the agent.'
  "$SHELL" -l
  fg >/dev/null
  attend $?
}

"$@"
attend $?
