-- +goose Up

-- The index of streams gains checksums, so that a lookup notices a row that was
-- deleted, changed or added. adapters/sqlite/index.go explains them. The tables
-- start empty, and are filled from the log when the store is opened.
DROP TABLE streams;
DROP TABLE marks;

CREATE TABLE streams (
    name     TEXT PRIMARY KEY,
    id       INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Block 0 is a stream's newest event, and block n its event of version 64 * n.
CREATE TABLE marks (
    stream   INTEGER NOT NULL,
    block    INTEGER NOT NULL,
    version  INTEGER NOT NULL,
    position INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (stream, block)
) STRICT, WITHOUT ROWID;
