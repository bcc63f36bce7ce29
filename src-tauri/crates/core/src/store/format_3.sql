-- The sums of the usage that a session counts as its own. `model` is empty where the source names none.
CREATE TABLE usage_totals (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    model TEXT NOT NULL,
    responses INTEGER NOT NULL,
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    PRIMARY KEY (session, model)
) STRICT, WITHOUT ROWID;

INSERT INTO usage_totals SELECT session, coalesce(model, ''), count(*), sum(input), sum(cached), sum(output)
FROM usage WHERE NOT is_copy GROUP BY 1, 2;
