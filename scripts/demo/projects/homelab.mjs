import { code, edit, green, lines, red, reply, shell, table, think, user, yellow } from "../steps.mjs";

/** @type {import("../steps.mjs").Project} */
export const homelab = {
  folder: "homelab",
  conversations: [
    {
      agent: "claude-code",
      hoursAgo: 20,
      title: "502 from the photo server",
      steps: [
        user("The photo app gives 502 Bad Gateway since I moved the proxy into Docker."),
        shell("docker compose logs proxy --tail 2", [
          `proxy | ${red("ERROR")} dial tcp 127.0.0.1:2283: connect: connection refused`,
        ]),
        think("Inside a container, localhost is that container. The proxy needs the service name."),
        edit("Caddyfile", "  reverse_proxy localhost:2283", "  reverse_proxy photos:2283"),
        shell("docker compose restart proxy && curl -sI https://photos.home.example | head -1", [green("HTTP/2 200")]),
        reply(
          "It's back. `localhost` now meant the proxy's own container; the Compose service name reaches the right one.",
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 52,
      title: "Nightly backups with restic",
      steps: [
        user("Set up a nightly restic backup of /srv. The machine is sometimes off at night."),
        reply(
          "Use a systemd timer: unlike cron, it catches up on a missed run.",
          code(
            "ini",
            "[Timer]",
            "OnCalendar=*-*-* 03:30",
            "Persistent=true",
            "",
            "[Install]",
            "WantedBy=timers.target",
          ),
          code(
            "bash",
            "restic backup /srv --exclude-caches",
            "restic forget --keep-daily 7 --keep-weekly 5 --keep-monthly 12 --prune",
          ),
        ),
        user("How do I know that it can really restore?"),
        shell("restic check --read-data-subset 5%", ["read 5.0% of data packs", green("no errors were found")]),
        reply(
          lines(
            "1. **Weekly:** run that check, which reads a random 5% of the data.",
            "2. **Quarterly:** restore one folder and `diff -r` it.",
            "3. **Today:** put the repository password somewhere that isn't this machine.",
          ),
        ),
      ],
    },
    {
      agent: "reasonix",
      hoursAgo: 150,
      steps: [
        user("df says the disk is full but du only finds 31G of 100G. where is the rest"),
        think("Space that du cannot see is usually a deleted file that a process still holds open."),
        shell("sudo lsof +L1", [
          "COMMAND    PID  SIZE/OFF     NLINK NAME",
          "mosquitto  812  68719476736  0     /var/log/mosquitto/mosquitto.log.1 (deleted)",
        ]),
        reply(
          "Mosquitto is still writing to a 64 GiB log that was rotated and deleted. Restart it to get the space back, then have logrotate tell it to reopen the file:",
          code("text", "postrotate", "    systemctl reload mosquitto", "endscript"),
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 500,
      title: "Mirror or RAIDZ for four disks",
      steps: [
        user("I have four 8 TB disks for photos and a few VMs. Mirrors or RAIDZ2?"),
        reply(
          table(
            "Layout | Usable | Survives | Random I/O",
            "Two mirrors | 16 TB | One disk, two if lucky | Better",
            "RAIDZ2 | 16 TB | Any two disks | Like one disk",
            "RAIDZ1 | 24 TB | One disk | Like one disk",
          ),
          "Take **RAIDZ2** for the photos and put the VMs on a small SSD. Neither layout is a backup.",
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 1300,
      title: "WireGuard connects but pages hang",
      steps: [
        user("On mobile data WireGuard connects and ping works, but web pages hang halfway."),
        shell("ping -M do -s 1372 -c 1 10.8.0.2", [yellow("1 packets transmitted, 0 received, 100% packet loss")], 1),
        shell("ping -M do -s 1252 -c 1 10.8.0.2", [green("1 packets transmitted, 1 received, 0% packet loss")]),
        edit("wireguard/phone.conf", "[Interface]", lines("[Interface]", "MTU = 1280")),
        reply(
          "Small packets get through and large ones vanish, so the carrier's MTU is lower than the tunnel assumes. Import the phone's profile again to pick up `MTU = 1280`.",
        ),
      ],
    },
  ],
};
