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

-- Makes this transaction's commit wait for the disk, whatever the server's default.
-- +goose StatementBegin
CREATE FUNCTION onceward_durably() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
END $$;
-- +goose StatementEnd

-- Writes the entries of a batch whose streams are at the expected versions.
-- Events and payloads name their entry by its index. For each entry, shifts has
-- what to add to a version to get its position, or NULL if it was not written.
-- For those, the kept arrays have the events that stand in their place.
--
-- Plans are made once, perhaps while the tables are tiny, and must suit them when they are not.
-- +goose StatementBegin
CREATE FUNCTION onceward_write(
    streams text[], expected bigint[], sizes bigint[],
    event_entries int[], event_streams text[], event_versions bigint[], event_records bytea[],
    payload_entries int[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_bytes bytea[],
    OUT shifts bigint[], OUT kept_positions bigint[], OUT kept_records bytea[])
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan SET lock_timeout = '3s'
AS $$
DECLARE
    head bigint;
    versions bigint[];
    refused boolean := false;
BEGIN
    -- Locking a row writes to the WAL. So even a repeat, which adds nothing, is
    -- answered only once all before it is on disk and on any synchronous standby.
    PERFORM FROM onceward_head WHERE one FOR UPDATE;

    -- A stream that is behind what is expected counts as 0. Without that bound on
    -- the version, each search would go through a whole page of the index.
    SELECT coalesce((SELECT position FROM onceward_events ORDER BY position DESC LIMIT 1), 0), ARRAY(
        SELECT coalesce((SELECT version FROM onceward_events WHERE stream = s.name AND version >= s.at ORDER BY version DESC LIMIT 1), 0)
        FROM unnest(streams, expected) AS s (name, at))
    INTO head, versions;

    FOR i IN 1 .. cardinality(streams) LOOP
        IF versions[i] = expected[i] THEN
            shifts[i] := head - expected[i];
            head := head + sizes[i];
        ELSE
            shifts[i] := NULL;
            refused := true;
        END IF;
    END LOOP;

    INSERT INTO onceward_events (position, version, stream, record)
    SELECT shifts[e.entry] + e.version, e.version, e.stream, e.record
    FROM unnest(event_entries, event_streams, event_versions, event_records) AS e (entry, stream, version, record)
    WHERE shifts[e.entry] IS NOT NULL;

    IF cardinality(payload_ids) > 0 THEN
        INSERT INTO onceward_payloads (id, owner, stream, sealed)
        SELECT p.id, p.owner, p.stream, p.sealed
        FROM unnest(payload_entries, payload_ids, payload_owners, payload_streams, payload_bytes) AS p (entry, id, owner, stream, sealed)
        WHERE shifts[p.entry] IS NOT NULL
        ON CONFLICT (id) DO NOTHING;
    END IF;

    IF refused THEN
        SELECT array_agg(kept.position ORDER BY kept.position), array_agg(kept.record ORDER BY kept.position)
        INTO kept_positions, kept_records
        FROM unnest(event_entries, event_streams, event_versions) AS e (entry, stream, version),
        LATERAL (SELECT position, record FROM onceward_events WHERE stream = e.stream AND version = e.version LIMIT 1) AS kept
        WHERE shifts[e.entry] IS NULL;
    END IF;
END $$;
-- +goose StatementEnd

-- Commits onceward_write without waiting for another message from the node, or
-- for the node to read the answer. So a frozen node never holds the head row.
-- +goose StatementBegin
CREATE PROCEDURE onceward_append(
    streams text[], expected bigint[], sizes bigint[],
    event_entries int[], event_streams text[], event_versions bigint[], event_records bytea[],
    payload_entries int[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_bytes bytea[],
    INOUT shifts bigint[] DEFAULT NULL, INOUT kept_positions bigint[] DEFAULT NULL, INOUT kept_records bytea[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    written record;
BEGIN
    -- After waiting for the head row, the write must see what its last holder committed.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM onceward_durably();
    END IF;
    written := onceward_write(streams, expected, sizes,
        event_entries, event_streams, event_versions, event_records,
        payload_entries, payload_ids, payload_owners, payload_streams, payload_bytes);
    COMMIT;
    shifts := written.shifts;
    kept_positions := written.kept_positions;
    kept_records := written.kept_records;
END $$;
-- +goose StatementEnd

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
