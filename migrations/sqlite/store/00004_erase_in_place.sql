-- +goose Up

-- The index of payloads by user. adapters/sqlite/owners.go explains it. A compaction
-- swaps the names of these two tables with those of the payloads.
CREATE TABLE payload_owners (
    block INTEGER NOT NULL,
    user  TEXT NOT NULL,
    id    BLOB NOT NULL,
    PRIMARY KEY (block, user, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE retiring_owners (
    block INTEGER NOT NULL,
    user  TEXT NOT NULL,
    id    BLOB NOT NULL,
    PRIMARY KEY (block, user, id)
) STRICT, WITHOUT ROWID;

-- From here on no row is deleted from payloads, because that leaves copies of its
-- neighbours behind. The present table may have such copies, so this begins a compaction.
REPLACE INTO payloads SELECT * FROM retiring_payloads;
DELETE FROM retiring_payloads;
ALTER TABLE payloads RENAME TO swapping;
ALTER TABLE retiring_payloads RENAME TO payloads;
ALTER TABLE swapping RENAME TO retiring_payloads;
