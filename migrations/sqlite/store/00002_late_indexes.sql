-- +goose Up

-- Each index costs a commit one more page, which is much of a small commit's
-- time. So the marks and the index of payloads may lag by the log's newest 64
-- events, and a read looks through what they lack.

-- The id of the event's stream. Events from before this column have 0, and are all marked.
ALTER TABLE events ADD COLUMN stream INTEGER NOT NULL DEFAULT 0;

-- Small payloads of the newest events, until they move to payloads.
CREATE TABLE recent_payloads (
    id     BLOB NOT NULL,
    user   TEXT NOT NULL,
    stream TEXT NOT NULL,
    sealed BLOB NOT NULL
) STRICT;
