-- +goose Up

-- One row for each generation of each projection. Package projections makes and
-- drops the generations' own tables, whose names are listed in tables.
CREATE TABLE onceward_projections (
    name       TEXT NOT NULL,
    generation INTEGER NOT NULL,
    version    INTEGER NOT NULL,
    state      TEXT NOT NULL,
    position   INTEGER NOT NULL,
    touched    INTEGER NOT NULL,
    tables     TEXT NOT NULL,
    PRIMARY KEY (name, generation)
) STRICT;
CREATE UNIQUE INDEX onceward_projections_one_each ON onceward_projections (name, version, state)
    WHERE state IN ('live', 'building');
