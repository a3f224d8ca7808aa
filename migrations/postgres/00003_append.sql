-- +goose Up

DROP PROCEDURE onceward_append;
DROP FUNCTION onceward_write;

-- Writes the entries of a batch whose streams are at the expected versions, and
-- whose heads, unless 0, are the log's. Events and payloads name their entry by
-- its index, and their content by its place in bytes. For each entry, shifts has
-- what to add to a version to get its position, or NULL if it was not written.
-- For those, the kept arrays have the events that stand in their place.
-- vouched marks the entries that the node knows to fit while the log ends at vouched_head.
--
-- Plans are made once, perhaps while the tables are tiny, and must suit them when they are not.
-- unnest stands in select lists, because in FROM it would first copy each array into a table.
-- +goose StatementBegin
CREATE FUNCTION onceward_write(
    streams text[], expected bigint[], heads bigint[], sizes bigint[], vouched_head bigint, vouched boolean[],
    event_entries int[], event_versions bigint[], event_starts int[], event_lengths int[],
    payload_entries int[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_starts int[], payload_lengths int[],
    bytes bytea,
    OUT shifts bigint[], OUT kept_positions bigint[], OUT kept_records bytea[])
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan SET lock_timeout = '3s'
AS $$
DECLARE
    head bigint;
    last bigint;
    versions bigint[];
    refused boolean := false;
BEGIN
    -- Locking a row writes to the WAL. So even a repeat, which adds nothing, is
    -- answered only once all before it is on disk and on any synchronous standby.
    PERFORM FROM onceward_head WHERE one FOR UPDATE;

    head := coalesce((SELECT position FROM onceward_events ORDER BY position DESC LIMIT 1), 0);

    IF head = vouched_head AND true = ALL (vouched) THEN
        versions := expected; -- as the query below would find, without starting it
    ELSE
        -- A stream that is behind what is expected counts as 0. Without that bound on
        -- the version, each search would go through a whole page of the index.
        versions := ARRAY(
            SELECT CASE WHEN head = vouched_head AND s.fits THEN s.at ELSE coalesce(
                (SELECT version FROM onceward_events WHERE stream = s.name AND version >= s.at ORDER BY version DESC LIMIT 1), 0) END
            FROM (SELECT unnest(streams), unnest(expected), unnest(vouched)) AS s (name, at, fits));
    END IF;

    last := head;
    FOR i IN 1 .. cardinality(streams) LOOP
        IF versions[i] = expected[i] AND (heads[i] = head OR heads[i] = 0) THEN
            shifts[i] := last - expected[i];
            last := last + sizes[i];
        ELSE
            shifts[i] := NULL;
            refused := true;
        END IF;
    END LOOP;

    INSERT INTO onceward_events (position, version, stream, record)
    SELECT shifts[e.entry] + e.version, e.version, streams[e.entry], substr(bytes, e.start, e.length)
    FROM (SELECT unnest(event_entries), unnest(event_versions), unnest(event_starts), unnest(event_lengths)) AS e (entry, version, start, length)
    WHERE shifts[e.entry] IS NOT NULL;

    IF cardinality(payload_ids) > 0 THEN
        INSERT INTO onceward_payloads (id, owner, stream, sealed)
        SELECT p.id, p.owner, p.stream, substr(bytes, p.start, p.length)
        FROM (SELECT unnest(payload_entries), unnest(payload_ids), unnest(payload_owners), unnest(payload_streams),
            unnest(payload_starts), unnest(payload_lengths)) AS p (entry, id, owner, stream, start, length)
        WHERE shifts[p.entry] IS NOT NULL
        ON CONFLICT (id) DO NOTHING;
    END IF;

    IF refused THEN
        SELECT array_agg(kept.position ORDER BY kept.position), array_agg(kept.record ORDER BY kept.position)
        INTO kept_positions, kept_records
        FROM unnest(event_entries, event_versions) AS e (entry, version),
        LATERAL (SELECT position, record FROM onceward_events WHERE stream = streams[e.entry] AND version = e.version LIMIT 1) AS kept
        WHERE shifts[e.entry] IS NULL;
    END IF;
END $$;
-- +goose StatementEnd

-- Commits onceward_write without waiting for another message from the node, or
-- for the node to read the answer. So a frozen node never holds the head row.
-- +goose StatementBegin
CREATE PROCEDURE onceward_append(
    streams text[], expected bigint[], heads bigint[], sizes bigint[], vouched_head bigint, vouched boolean[],
    event_entries int[], event_versions bigint[], event_starts int[], event_lengths int[],
    payload_entries int[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_starts int[], payload_lengths int[],
    bytes bytea,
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
    written := onceward_write(streams, expected, heads, sizes, vouched_head, vouched,
        event_entries, event_versions, event_starts, event_lengths,
        payload_entries, payload_ids, payload_owners, payload_streams, payload_starts, payload_lengths, bytes);
    COMMIT;
    shifts := written.shifts;
    kept_positions := written.kept_positions;
    kept_records := written.kept_records;
END $$;
-- +goose StatementEnd
