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
CREATE INDEX onceward_payloads_by_owner ON onceward_payloads (owner, id);
-- Sealed bytes do not compress, and samples of them in pg_statistic would outlive an erasure.
ALTER TABLE onceward_payloads ALTER sealed SET STORAGE EXTERNAL, ALTER sealed SET STATISTICS 0;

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
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off
SET lock_timeout = '3s'
AS $$
DECLARE
    head bigint;
    versions bigint[];
    refused boolean := false;
BEGIN
    -- Locking a row writes to the WAL. So even a repeat, which adds nothing, is
    -- answered only once all before it is on disk and on any synchronous standby.
    PERFORM FROM onceward_head WHERE one FOR UPDATE;

    SELECT coalesce(max(position), 0), ARRAY(
        SELECT coalesce((SELECT max(version) FROM onceward_events WHERE stream = name), 0)
        FROM unnest(streams) AS name)
    INTO head, versions FROM onceward_events;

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
