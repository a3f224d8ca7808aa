-- +goose Up

DROP PROCEDURE IF EXISTS onceward_append;
DROP FUNCTION IF EXISTS onceward_write, onceward_durably;

-- Makes this transaction's commit wait for the disk and for any synchronous standby,
-- whatever the server, the database or the role says. If that wait is cancelled the
-- commit succeeds with only a warning, so this also makes sure that warnings are sent.
-- +goose StatementBegin
CREATE FUNCTION onceward_durably() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'remote_apply' THEN
        SET LOCAL synchronous_commit = remote_apply;
    ELSE
        SET LOCAL synchronous_commit = on;
    END IF;
    SET LOCAL client_min_messages = warning;
END $$;
-- +goose StatementEnd

CREATE TABLE onceward_barrier (one boolean PRIMARY KEY CHECK (one));
INSERT INTO onceward_barrier VALUES (true);

-- The last step of every transaction, other than an append, that must be durable.
-- PostgreSQL waits for a standby only if the transaction wrote to the WAL, which a
-- repeated write may not. Locking a row always does. It also means that while the
-- standby is away one such transaction waits for it, and the rest time out on the lock
-- instead of using up the server's connections.
-- +goose StatementBegin
CREATE FUNCTION onceward_before_commit() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM onceward_durably();
    IF current_setting('synchronous_standby_names') <> '' THEN
        SET LOCAL lock_timeout = '3s';
        PERFORM FROM onceward_barrier WHERE one FOR UPDATE;
    END IF;
END $$;
-- +goose StatementEnd

-- A turn that lost its last events would offer their calls again.
-- +goose StatementBegin
CREATE FUNCTION onceward_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = 'onceward_events is append-only',
        HINT = 'To remove content, use onceward erase.';
END $$;
-- +goose StatementEnd
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON onceward_events EXECUTE FUNCTION onceward_refuse_change();

-- Writes the entries of a batch whose streams are at the expected versions. Events
-- and payloads name their entry by its index, and their content by its place in bytes.
-- For each entry, shifts has what to add to a version to get its position, or NULL if
-- it was not written. For those, the stored arrays have the events that are in their place.
--
-- Plans are made once, perhaps while the tables are tiny, and must suit them when they are not.
-- unnest stands in select lists, because in FROM it would first copy each array into a table.
-- +goose StatementBegin
CREATE FUNCTION onceward_write(
    streams text[], expected bigint[], sizes bigint[],
    event_entries int[], event_versions bigint[], event_starts int[], event_lengths int[],
    payload_entries int[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_starts int[], payload_lengths int[],
    bytes bytea,
    OUT shifts bigint[], OUT stored_positions bigint[], OUT stored_records bytea[])
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan SET lock_timeout = '3s'
AS $$
DECLARE
    last bigint;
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
        FROM (SELECT unnest(streams), unnest(expected)) AS s (name, at))
    INTO last, versions;

    FOR i IN 1 .. cardinality(streams) LOOP
        IF versions[i] = expected[i] THEN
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
        SELECT array_agg(stored.position ORDER BY stored.position), array_agg(stored.record ORDER BY stored.position)
        INTO stored_positions, stored_records
        FROM unnest(event_entries, event_versions) AS e (entry, version),
        LATERAL (SELECT position, record FROM onceward_events WHERE stream = streams[e.entry] AND version = e.version LIMIT 1) AS stored
        WHERE shifts[e.entry] IS NULL;
    END IF;
END $$;
-- +goose StatementEnd

-- Commits onceward_write without waiting for another message from the node, or
-- for the node to read the answer. So a frozen node never holds the head row.
-- +goose StatementBegin
CREATE PROCEDURE onceward_append(
    streams text[], expected bigint[], sizes bigint[],
    event_entries int[], event_versions bigint[], event_starts int[], event_lengths int[],
    payload_entries int[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_starts int[], payload_lengths int[],
    bytes bytea,
    INOUT shifts bigint[] DEFAULT NULL, INOUT stored_positions bigint[] DEFAULT NULL, INOUT stored_records bytea[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    written record;
BEGIN
    -- After waiting for the head row, the write must see what its last holder committed.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    PERFORM onceward_durably();
    written := onceward_write(streams, expected, sizes,
        event_entries, event_versions, event_starts, event_lengths,
        payload_entries, payload_ids, payload_owners, payload_streams, payload_starts, payload_lengths, bytes);
    COMMIT;
    shifts := written.shifts;
    stored_positions := written.stored_positions;
    stored_records := written.stored_records;
END $$;
-- +goose StatementEnd
