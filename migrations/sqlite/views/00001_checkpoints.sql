-- +goose Up
CREATE TABLE checkpoints (
    name     TEXT PRIMARY KEY,
    version  INTEGER NOT NULL,
    position INTEGER NOT NULL,
    state    BLOB NOT NULL
) STRICT;
