import { bold, code, edit, green, lines, red, reply, shell, table, think, user, yellow } from "../steps.mjs";

/** @type {import("../steps.mjs").Project} */
export const ledgerline = {
  folder: "ledgerline",
  conversations: [
    {
      agent: "codex",
      hoursAgo: 2,
      title: "Splitting a bill loses a cent",
      steps: [
        user("Splitting 100.00 three ways gives 33.33 each, and then the books don't balance."),
        think("Integer division drops the remainder. Handing it out one cent at a time keeps the sum exact."),
        edit(
          "src/money.rs",
          "    vec![Cents(self.0 / n); n as usize]",
          lines(
            "    let (share, extra) = (self.0.div_euclid(n), self.0.rem_euclid(n));",
            "    (0..n).map(|i| Cents(share + i64::from(i < extra))).collect()",
          ),
        ),
        shell("cargo test money", [
          `test money::shares_sum_to_the_total ... ${green("ok")}`,
          `test money::refunds_split_evenly ... ${green("ok")}`,
          "",
          `test result: ${green("ok")}. 9 passed; 0 failed`,
        ]),
        reply("The first shares now take the spare cents: `33.34, 33.33, 33.33`."),
        user("And for a refund?"),
        reply(
          "`-100.00` becomes `-33.33, -33.33, -33.34`. Euclidean division keeps the remainder positive, so the same code covers both signs.",
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 30,
      title: "Borrow error in the account cache",
      steps: [
        user(
          "Why won't this compile?",
          code(
            "rust",
            "let parent = self.accounts.get(&parent_id).unwrap();",
            "self.accounts.insert(id, Account::new(name));",
            "log_created(&parent.name, id);",
          ),
        ),
        shell(
          "cargo check",
          [
            `${red("error[E0502]")}${bold(": cannot borrow `self.accounts` as mutable because it is also borrowed as immutable")}`,
            "  --> src/accounts.rs:48:9",
          ],
          101,
        ),
        reply(
          "`parent` points into the map, and `insert` may move the map's contents when it grows. Finish with the reference before inserting:",
          code(
            "rust",
            "let parent = self.accounts.get(&parent_id).ok_or(Error::NoParent)?;",
            "log_created(&parent.name, id);",
            "self.accounts.insert(id, Account::new(name));",
          ),
        ),
      ],
    },
    {
      agent: "reasonix",
      hoursAgo: 100,
      title: "Import bank CSV files",
      steps: [
        user("The credit union's export fails with `missing field Date`, but the Date column is right there."),
        shell("head -c 32 fixtures/credit-union.csv | xxd", [
          "00000000: 4461 7465 3b50 6179 6565 3b41 6d6f 756e  Date;Payee;Amoun",
          "00000010: 740d 0a30 332e 3039 2e3b 4261 6b65 7279  t..03.09.;Bakery",
        ]),
        think("Semicolons. The whole header is being read as a single column."),
        edit(
          "src/import/csv.rs",
          "    let reader = Reader::from_path(path)?;",
          "    let reader = ReaderBuilder::new().delimiter(bank.delimiter).from_path(path)?;",
        ),
        reply(
          "That bank separates columns with semicolons. The delimiter is now part of each bank's profile:",
          code("toml", "[banks.credit-union]", 'delimiter = ";"', 'decimal = ","'),
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 220,
      title: "Monthly report takes nine seconds",
      steps: [
        user("`ledgerline report --monthly` takes 9 s on ten years of data. Make it quick."),
        shell(
          "sqlite3 books.db 'EXPLAIN QUERY PLAN SELECT sum(cents) FROM postings WHERE account = 4 AND day < 19000'",
          [`\`--${yellow("SCAN postings")}`],
        ),
        think(
          "A full scan for every account and month. One grouped query with a window function replaces all of them.",
        ),
        reply(
          "It scanned the whole table once per account per month. One query does the same job:",
          code(
            "sql",
            "SELECT account, month,",
            "       sum(sum(cents)) OVER (PARTITION BY account ORDER BY month) AS balance",
            "FROM postings",
            "GROUP BY account, month;",
          ),
          table(
            "Version | Queries | Time",
            "Before | 7,440 | 9.1 s",
            "Grouped | 1 | 84 ms",
            "With a covering index | 1 | 19 ms",
          ),
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 800,
      steps: [
        user("write release notes for 0.7 from the git log"),
        shell("git log --oneline v0.6.0..", [
          `${yellow("c41e9a2")} Add recurring transactions`,
          `${yellow("7b03d55")} Rename --acct to --account`,
          `${yellow("19fa6c8")} Fix budgets in leap years`,
        ]),
        reply(
          "# 0.7.0",
          "### New",
          "Recurring transactions: enter the rent once with `--every month`.",
          "### Changed",
          "~~`--acct`~~ is now `--account`.",
          "### Fixed",
          "February budgets include the 29th.",
        ),
      ],
    },
  ],
};
