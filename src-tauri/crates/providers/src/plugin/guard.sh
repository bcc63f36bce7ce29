# Runs a plugin, given as the arguments, and ends every process it started once it exits or the app lets go.
# The app holds the other end of the pipe on descriptor 2, so that pipe closes however the app ends.
exec 3<&0 4<&2 2>/dev/null

sweep() {
  # On Linux, orphans become our children, even those that left the process group.
  rounds=0
  while [ $((rounds += 1)) -le 200 ]; do
    children=
    read -r children <"/proc/self/task/$$/children"
    [ -n "$children" ] || break
    kill -KILL $children
    # Waiting for any program also collects the dead.
    /bin/sh -c :
  done
  kill -KILL 0
}
trap sweep USR1 HUP INT TERM

{
  "$@" <&3 3<&- 4<&-
  kill -USR1 $$
} &
exec <&4 >/dev/null 3<&- 4<&-
read -r _
sweep
