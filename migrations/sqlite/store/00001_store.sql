-- +goose Up

-- Callers choose stream names, so an index of them is written at random places.
-- This is the only such index, and a stream writes to it once. A stream's id is
-- the position of its first event, which keeps the streams in use side by side.
CREATE TABLE streams (
    name TEXT PRIMARY KEY,
    id   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- record is the whole event, in the format of package store/packed.
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    stream   INTEGER NOT NULL,
    version  INTEGER NOT NULL,
    record   BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX events_by_stream ON events (stream, version);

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
