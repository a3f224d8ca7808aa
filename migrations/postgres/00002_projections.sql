-- +goose Up

-- One row for each generation of each projection. Package projections makes and
-- drops the generations' own tables, whose names are listed in tables.
CREATE TABLE onceward_projections (
    name       text NOT NULL,
    generation bigint NOT NULL,
    version    bigint NOT NULL,
    state      text NOT NULL,
    position   bigint NOT NULL,
    touched    bigint NOT NULL,
    tables     text NOT NULL,
    PRIMARY KEY (name, generation)
);
CREATE UNIQUE INDEX onceward_projections_one_each ON onceward_projections (name, version, state)
    WHERE state IN ('live', 'building');
