-- The first released schema is number 3. Its routines for appending are left out,
-- because the next migration replaces them.

-- +goose Up

-- record is the whole event, in the format of package store/packed.
CREATE TABLE onceward_events (
    position bigint PRIMARY KEY,
    version  bigint NOT NULL,
    stream   text COLLATE "C" NOT NULL,
    record   bytea NOT NULL,
    CONSTRAINT onceward_events_by_stream UNIQUE (stream, version)
);
ALTER TABLE onceward_events ALTER record SET STATISTICS 0;

-- An append holds this table's one row locked until it commits, so positions are
-- gapless and in commit order. The row is never updated: under a long transaction
-- elsewhere, such as a dump, its dead versions would slow every append.
CREATE TABLE onceward_head (one boolean PRIMARY KEY CHECK (one));
INSERT INTO onceward_head VALUES (true);

CREATE TABLE onceward_payloads (
    id     uuid PRIMARY KEY,
    owner  text COLLATE "C" NOT NULL,
    stream text NOT NULL,
    sealed bytea NOT NULL
);
-- The condition keeps the planner from choosing this index for a search by id alone.
CREATE INDEX ON onceward_payloads (owner, id) WHERE owner <> '';
-- Sealed bytes do not compress, and samples of them in pg_statistic would outlive an erasure.
ALTER TABLE onceward_payloads ALTER sealed SET STORAGE EXTERNAL, ALTER sealed SET STATISTICS 0;

-- A scrub swaps the names of these two tables, and then moves every row back to
-- onceward_payloads. At other times this one is empty. Whoever locks both locks this one first.
CREATE TABLE onceward_retiring_payloads (LIKE onceward_payloads INCLUDING ALL);
ALTER TABLE onceward_retiring_payloads ALTER sealed SET STATISTICS 0;

CREATE TABLE onceward_checkpoints (
    name     text PRIMARY KEY,
    version  bigint NOT NULL,
    position bigint NOT NULL,
    state    bytea NOT NULL
);

CREATE TABLE onceward_settings (
    name  text PRIMARY KEY,
    value bytea NOT NULL
);

CREATE TABLE onceward_presence (
    device text COLLATE "C" PRIMARY KEY,
    seen   bigint NOT NULL
) WITH (fillfactor = 50);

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

-- One step of a scrub. Moves up to 500 rows or about 4 MiB, from the id start on,
-- out of the retiring table, and returns where to go on. Once the table is empty
-- it discards its files, swaps the two tables if asked to, and returns NULL.
-- +goose StatementBegin
CREATE FUNCTION onceward_retire(start uuid, swap boolean) RETURNS uuid LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET lock_timeout = '2s'
AS $$
DECLARE
    last uuid;
BEGIN
    -- This keeps out other scrubs, and deletions, which would miss a row on the move.
    LOCK onceward_retiring_payloads IN SHARE ROW EXCLUSIVE MODE;
    SELECT id INTO last FROM (
        SELECT id, sum(size) OVER (ORDER BY id) - size AS before
        FROM (SELECT id, length(sealed) AS size FROM onceward_retiring_payloads WHERE id >= start ORDER BY id LIMIT 500) AS next
    ) AS sized WHERE before < 4194304 ORDER BY id DESC LIMIT 1;
    IF FOUND THEN
        WITH moved AS (DELETE FROM onceward_retiring_payloads WHERE id BETWEEN start AND last RETURNING *)
        INSERT INTO onceward_payloads SELECT * FROM moved
        ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, stream = excluded.stream, sealed = excluded.sealed;
        RETURN last;
    END IF;

    -- Rows before start are there if another scrub has swapped the tables since the last step.
    SELECT id INTO last FROM onceward_retiring_payloads ORDER BY id LIMIT 1;
    IF FOUND THEN
        RETURN last;
    END IF;
    TRUNCATE onceward_retiring_payloads;
    IF swap THEN
        ALTER TABLE onceward_payloads RENAME TO onceward_swapping;
        ALTER TABLE onceward_retiring_payloads RENAME TO onceward_payloads;
        ALTER TABLE onceward_swapping RENAME TO onceward_retiring_payloads;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- Deletes from the retiring table first, which waits for a step of a scrub that is moving the rows.
-- +goose StatementBegin
CREATE FUNCTION onceward_delete(ids uuid[]) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    DELETE FROM onceward_retiring_payloads WHERE id = ANY (ids);
    DELETE FROM onceward_payloads WHERE id = ANY (ids);
END $$;
-- +goose StatementEnd
