-- +goose Up

-- Callers choose stream names, so an index of them is written at random places.
-- This is the only such index, and a stream writes to it once. A stream's id is
-- the position of its first event, which keeps the streams in use side by side.
CREATE TABLE streams (
    name TEXT PRIMARY KEY,
    id   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- record is the whole event, in the format of package store/packed. previous is
-- the position of the event before it in its stream, or 0.
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    previous INTEGER NOT NULL,
    version  INTEGER NOT NULL,
    record   BLOB NOT NULL
) STRICT;

-- The newest event in each block of 64 versions of a stream, from which a read
-- follows previous. An index of every event would cost each commit a page for
-- each stream in it; the marks of all streams in use fit in a few.
CREATE TABLE marks (
    stream   INTEGER NOT NULL,
    block    INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (stream, block)
) STRICT, WITHOUT ROWID;

-- There is no index by user: it would cost every commit a page for each user in
-- it, to save an erasure one pass over the table.
CREATE TABLE payloads (
    id     BLOB NOT NULL UNIQUE,
    user   TEXT NOT NULL,
    stream TEXT NOT NULL,
    sealed BLOB NOT NULL
) STRICT;

-- A scrub swaps the names of these two tables, and then moves every row back to
-- payloads. At other times this one is empty.
CREATE TABLE retiring_payloads (
    id     BLOB NOT NULL UNIQUE,
    user   TEXT NOT NULL,
    stream TEXT NOT NULL,
    sealed BLOB NOT NULL
) STRICT;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;
