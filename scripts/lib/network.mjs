/** Arguments for `unshare`, which then runs the command after them with no network but its own loopback. */
export const LOOPBACK_ONLY = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
