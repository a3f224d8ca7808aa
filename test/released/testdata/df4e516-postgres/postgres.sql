--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: onceward_append(text[], bigint[], bigint[], bigint[], bigint, boolean[], integer[], bigint[], integer[], integer[], integer[], uuid[], text[], text[], integer[], integer[], bytea, bigint[], bigint[], bytea[]); Type: PROCEDURE; Schema: public; Owner: -
--

CREATE PROCEDURE public.onceward_append(IN streams text[], IN expected bigint[], IN heads bigint[], IN sizes bigint[], IN vouched_head bigint, IN vouched boolean[], IN event_entries integer[], IN event_versions bigint[], IN event_starts integer[], IN event_lengths integer[], IN payload_entries integer[], IN payload_ids uuid[], IN payload_owners text[], IN payload_streams text[], IN payload_starts integer[], IN payload_lengths integer[], IN bytes bytea, INOUT shifts bigint[] DEFAULT NULL::bigint[], INOUT kept_positions bigint[] DEFAULT NULL::bigint[], INOUT kept_records bytea[] DEFAULT NULL::bytea[])
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: onceward_delete(uuid[]); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.onceward_delete(ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    DELETE FROM onceward_retiring_payloads WHERE id = ANY (ids);
    DELETE FROM onceward_payloads WHERE id = ANY (ids);
END $$;


--
-- Name: onceward_durably(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.onceward_durably() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
END $$;


--
-- Name: onceward_retire(uuid, boolean); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.onceward_retire(start uuid, swap boolean) RETURNS uuid
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '2s'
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


--
-- Name: onceward_write(text[], bigint[], bigint[], bigint[], bigint, boolean[], integer[], bigint[], integer[], integer[], integer[], uuid[], text[], text[], integer[], integer[], bytea); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.onceward_write(streams text[], expected bigint[], heads bigint[], sizes bigint[], vouched_head bigint, vouched boolean[], event_entries integer[], event_versions bigint[], event_starts integer[], event_lengths integer[], payload_entries integer[], payload_ids uuid[], payload_owners text[], payload_streams text[], payload_starts integer[], payload_lengths integer[], bytes bytea, OUT shifts bigint[], OUT kept_positions bigint[], OUT kept_records bytea[]) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '3s'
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


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: onceward_activity_v1_g1_hours; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_activity_v1_g1_hours (
    start bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed bigint NOT NULL,
    not_started bigint NOT NULL,
    outcome_unknown bigint NOT NULL,
    latency_0 bigint NOT NULL,
    latency_1 bigint NOT NULL,
    latency_2 bigint NOT NULL,
    latency_3 bigint NOT NULL,
    latency_4 bigint NOT NULL,
    latency_5 bigint NOT NULL,
    latency_6 bigint NOT NULL,
    latency_7 bigint NOT NULL,
    latency_8 bigint NOT NULL,
    latency_9 bigint NOT NULL,
    latency_10 bigint NOT NULL,
    latency_11 bigint NOT NULL,
    latency_12 bigint NOT NULL,
    latency_13 bigint NOT NULL,
    latency_14 bigint NOT NULL,
    latency_15 bigint NOT NULL,
    latency_16 bigint NOT NULL,
    latency_17 bigint NOT NULL,
    latency_18 bigint NOT NULL,
    latency_19 bigint NOT NULL,
    latency_20 bigint NOT NULL,
    latency_21 bigint NOT NULL,
    latency_22 bigint NOT NULL,
    latency_23 bigint NOT NULL,
    latency_24 bigint NOT NULL,
    latency_25 bigint NOT NULL,
    latency_26 bigint NOT NULL,
    latency_27 bigint NOT NULL
);


--
-- Name: onceward_activity_v1_g1_minutes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_activity_v1_g1_minutes (
    start bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed bigint NOT NULL,
    not_started bigint NOT NULL,
    outcome_unknown bigint NOT NULL,
    latency_0 bigint NOT NULL,
    latency_1 bigint NOT NULL,
    latency_2 bigint NOT NULL,
    latency_3 bigint NOT NULL,
    latency_4 bigint NOT NULL,
    latency_5 bigint NOT NULL,
    latency_6 bigint NOT NULL,
    latency_7 bigint NOT NULL,
    latency_8 bigint NOT NULL,
    latency_9 bigint NOT NULL,
    latency_10 bigint NOT NULL,
    latency_11 bigint NOT NULL,
    latency_12 bigint NOT NULL,
    latency_13 bigint NOT NULL,
    latency_14 bigint NOT NULL,
    latency_15 bigint NOT NULL,
    latency_16 bigint NOT NULL,
    latency_17 bigint NOT NULL,
    latency_18 bigint NOT NULL,
    latency_19 bigint NOT NULL,
    latency_20 bigint NOT NULL,
    latency_21 bigint NOT NULL,
    latency_22 bigint NOT NULL,
    latency_23 bigint NOT NULL,
    latency_24 bigint NOT NULL,
    latency_25 bigint NOT NULL,
    latency_26 bigint NOT NULL,
    latency_27 bigint NOT NULL
);


--
-- Name: onceward_activity_v1_g1_open; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_activity_v1_g1_open (
    id text NOT NULL COLLATE pg_catalog."C",
    submitted bigint NOT NULL
);


--
-- Name: onceward_calls_v1_g1_calls; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_calls_v1_g1_calls (
    number bigint NOT NULL,
    submitted bigint NOT NULL,
    settled bigint NOT NULL,
    latest bigint NOT NULL,
    first_version bigint NOT NULL,
    last_version bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C",
    device text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    finding text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: onceward_calls_v1_g1_terms; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_calls_v1_g1_terms (
    term text NOT NULL COLLATE pg_catalog."C",
    calls bytea NOT NULL
);


--
-- Name: onceward_calls_v1_g1_turns; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_calls_v1_g1_turns (
    id text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C",
    device text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: onceward_checkpoints; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_checkpoints (
    name text NOT NULL,
    version bigint NOT NULL,
    "position" bigint NOT NULL,
    state bytea NOT NULL
);


--
-- Name: onceward_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_events (
    "position" bigint NOT NULL,
    version bigint NOT NULL,
    stream text NOT NULL COLLATE pg_catalog."C",
    record bytea NOT NULL
);
ALTER TABLE ONLY public.onceward_events ALTER COLUMN record SET STATISTICS 0;


--
-- Name: onceward_head; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_head (
    one boolean NOT NULL,
    CONSTRAINT onceward_head_one_check CHECK (one)
);


--
-- Name: onceward_merkle_v1_g1_tiles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_merkle_v1_g1_tiles (
    id bigint NOT NULL,
    start bigint NOT NULL,
    hashes bytea NOT NULL,
    gaps bytea NOT NULL
);


--
-- Name: onceward_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: onceward_migrations_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.onceward_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.onceward_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: onceward_payloads; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_payloads (
    id uuid NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL,
    sealed bytea NOT NULL
);
ALTER TABLE ONLY public.onceward_payloads ALTER COLUMN sealed SET STATISTICS 0;
ALTER TABLE ONLY public.onceward_payloads ALTER COLUMN sealed SET STORAGE EXTERNAL;


--
-- Name: onceward_presence; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_presence (
    device text NOT NULL COLLATE pg_catalog."C",
    seen bigint NOT NULL
)
WITH (fillfactor='50');


--
-- Name: onceward_projections; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_projections (
    name text NOT NULL,
    generation bigint NOT NULL,
    version bigint NOT NULL,
    state text NOT NULL,
    "position" bigint NOT NULL,
    touched bigint NOT NULL,
    tables text NOT NULL
);


--
-- Name: onceward_retiring_payloads; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_retiring_payloads (
    id uuid NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    stream text NOT NULL,
    sealed bytea NOT NULL
);
ALTER TABLE ONLY public.onceward_retiring_payloads ALTER COLUMN sealed SET STATISTICS 0;
ALTER TABLE ONLY public.onceward_retiring_payloads ALTER COLUMN sealed SET STORAGE EXTERNAL;


--
-- Name: onceward_settings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.onceward_settings (
    name text NOT NULL,
    value bytea NOT NULL
);


--
-- Data for Name: onceward_activity_v1_g1_hours; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_activity_v1_g1_hours VALUES
	(1798909200000, 22, 1, 2, 0, 0, 0, 0, 0, 1, 12, 5, 5, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);


--
-- Data for Name: onceward_activity_v1_g1_minutes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_activity_v1_g1_minutes VALUES
	(1798912620000, 22, 1, 2, 0, 0, 0, 0, 0, 1, 12, 5, 5, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);


--
-- Data for Name: onceward_activity_v1_g1_open; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_activity_v1_g1_open VALUES
	('waiting.k1', 1798912646868),
	('open.running', 1798912646524),
	('open.queued', 1798912646652),
	('open.undelivered', 1798912647000);


--
-- Data for Name: onceward_calls_v1_g1_calls; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_calls_v1_g1_calls VALUES
	(1, 1798912641877, 1798912641896, 1798912641877, 2, 5, 'done.k1', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(2, 1798912641989, 1798912642032, 1798912641989, 6, 9, 'done.k2', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(3, 1798912642249, 1798912642313, 1798912642249, 10, 13, 'done.k3', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(4, 1798912642531, 1798912642650, 1798912642531, 14, 17, 'done.k4', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(5, 1798912642748, 1798912642860, 1798912642748, 18, 21, 'done.k5', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(6, 1798912642963, 1798912642991, 1798912642963, 22, 25, 'done.k6', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(7, 1798912643066, 1798912643084, 1798912643066, 26, 29, 'done.k7', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(8, 1798912643183, 1798912643223, 1798912643183, 30, 33, 'done.k8', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(9, 1798912643293, 1798912643330, 1798912643293, 34, 37, 'done.k9', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(10, 1798912643634, 1798912643654, 1798912643634, 38, 41, 'done.k10', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(11, 1798912643757, 1798912643800, 1798912643757, 42, 45, 'done.k11', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(12, 1798912643880, 1798912643904, 1798912643880, 46, 49, 'done.k12', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(13, 1798912643973, 1798912643991, 1798912643973, 50, 53, 'done.k13', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(14, 1798912644109, 1798912644148, 1798912644109, 54, 57, 'done.k14', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(15, 1798912644372, 1798912644394, 1798912644372, 58, 61, 'done.k15', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(16, 1798912644468, 1798912644482, 1798912644468, 62, 65, 'done.k16', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(17, 1798912644586, 1798912644612, 1798912644586, 66, 69, 'done.k17', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(18, 1798912644708, 1798912644731, 1798912644708, 70, 73, 'done.k18', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(19, 1798912644831, 1798912644862, 1798912644831, 74, 77, 'done.k19', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(20, 1798912645030, 1798912645052, 1798912645030, 78, 81, 'done.k20', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(21, 1798912645149, 1798912645176, 1798912645149, 82, 85, 'done.failed', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'failed', '', ''),
	(22, 1798912645362, 1798912645496, 1798912645362, 86, 91, 'done.allow_chat', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(23, 1798912645621, 1798912645780, 1798912645621, 92, 97, 'done.always_allow', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'succeeded', '', ''),
	(24, 1798912645853, 1798912645968, 1798912645853, 98, 101, 'done.skip', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'settled', 'not_started', 'declined', ''),
	(25, 1798912646332, 1798912646406, 1798912646332, 2, 5, 'erased.k1', 'user-2', '', '', 'note', '', 'settled', 'not_started', 'stopped', ''),
	(26, 1798912646524, 0, 1798912646524, 2, 5, 'open.running', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', 'deploy', 'running', '', '', ''),
	(27, 1798912646652, 0, 1798912646652, 6, 7, 'open.queued', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', 'deploy', 'queued', '', '', ''),
	(28, 1798912646868, 0, 1798912646868, 2, 3, 'waiting.k1', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'awaiting_approval', '', '', ''),
	(29, 1798912647000, 0, 1798912647000, 8, 10, 'open.undelivered', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '', 'terminal', '', 'running', '', '', '');


--
-- Data for Name: onceward_calls_v1_g1_terms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_calls_v1_g1_terms VALUES
	('000000 outcome=failed', '\x3a3000000100000000000000100000001500'),
	('000000 outcome=succeeded', '\x3a3000000100000000001500100000000100020003000400050006000700080009000a000b000c000d000e000f001000110012001300140016001700'),
	('000000 turn=done', '\x3a3000000100000000001700100000000100020003000400050006000700080009000a000b000c000d000e000f00100011001200130014001500160017001800'),
	('000000 tool=note', '\x3a3000000100000000000000100000001900'),
	('000000 turn=erased', '\x3a3000000100000000000000100000001900'),
	('000000 user=user-2', '\x3a3000000100000000000000100000001900'),
	('000000 outcome=not_started', '\x3a30000001000000000001001000000018001900'),
	('000000 state=awaiting_approval', '\x3a3000000100000000000000100000001c00'),
	('000000 state=queued', '\x3a3000000100000000000000100000001b00'),
	('000000 state=settled', '\x3a3000000100000000001800100000000100020003000400050006000700080009000a000b000c000d000e000f001000110012001300140015001600170018001900'),
	('000000 turn=waiting', '\x3a3000000100000000000000100000001c00'),
	('000000 device=c43c96ed-c61a-4b41-847b-46406b69841e', '\x3a3000000100000000001b00100000000100020003000400050006000700080009000a000b000c000d000e000f001000110012001300140015001600170018001a001b001c001d00'),
	('000000 state=running', '\x3a3000000100000000000100100000001a001d00'),
	('000000 tool=terminal', '\x3a3000000100000000001b00100000000100020003000400050006000700080009000a000b000c000d000e000f001000110012001300140015001600170018001a001b001c001d00'),
	('000000 turn=open', '\x3a3000000100000000000200100000001a001b001d00'),
	('000000 user=user-1', '\x3a3000000100000000001b00100000000100020003000400050006000700080009000a000b000c000d000e000f001000110012001300140015001600170018001a001b001c001d00');


--
-- Data for Name: onceward_calls_v1_g1_turns; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_calls_v1_g1_turns VALUES
	('done', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', ''),
	('erased', 'user-2', '', ''),
	('open', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', ''),
	('waiting', 'user-1', 'c43c96ed-c61a-4b41-847b-46406b69841e', '');


--
-- Data for Name: onceward_checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_checkpoints VALUES
	('live', 1, 139, '\x1f8b08000000000004ffec586b6feabad2fe2ffedaac5d274e1c27d2fa10eeb700054a285baf969cc4a1815c201702adf8efaf1c28972e7ad473b4cf91b6b4fb05354e663c33cf33f3d8efa0cbf629d0df818c1d8a544445483c49b21d8c34913f4f9993b00ce86094c668f05a1db693dd72350fd5dd7ad4f5bdde6a9bb743da40c412b3d4f3c78d8722fe090490c401033aa0b9eb67710204504d18cd986b644017558d68a284651169ea41003641aaecd89aec78d0b1a9aa521101fd1da4ece43bafb966fefc56ecb18bebf2c61f359ef34253ea6da23c7b661a148e32df6fa37adb223f81009238604007d40dfd0808a07ac733548874100053b0876dd1f334495324440813b59ba8154b4b5a8fabf5f3d21f349d5d327e9807a3441c480dff65b29ef461d081b8f7568524bef6bc6051060490a72c017af9f343fc6227a22c12be135bb52956896c3357c54895a1e7ddec04a33c64f56de62e5de351ca378b4a4526a37eb0b2f770d10f0a3bcb7a2fe26cb17f78bada894d9d158bdcaf7c2355391c04306669eac7d11108924b3ce242c5f16c49c232422ae31bc9e2158b800e9eb2a50c1b6f6a3b7c7af3e2ea8307c9bc8907bbf93a356bdb86dcb2c8a2190dac4d4de6fbf89c02b6634e9ec509d0b324670701c89e684b8eed7a1e84924d98ec3176ed6fb24bd3ad478caeac0cd56436f4e026b1dcb9532fde36381b65ede91afb3b465c63f50d7f07010ca99ff8d1a20c56612e8104cbaa8a54c751b04355873b7f3e16ce2677802980fa6eed272cbd401949b24820e1d66b6ceb3bac34eec8c8d130737f3858a43f645b167f1059b57fc85886d8c61a91c532b39f53941eab01f4fbb911c03a893d9f43fc1df82ed00114cd4a65341667d658929b52c5840d6bd69f1915190820f5df18d0250cb1005c7fc1524ee687da73e5351d8d9d5d1b2a9e3ded4db3bc22eff74f96a65523ad83168bcc5efaf132287e8283001cbaa6b61ff899cfcad02e55140560277151e6cba341ca0490b124f4231a1c4b2c80207668d0f0039e9553d1b3380e52a0fff90e221af23e71fee6209c9f258cbabfca8f7f95e15e2d15899fb1eb3501d0f53a89b71f5eafde0dfc34bb7a35bdb693329a38afb7abff77b195f22e12ed012f6c33a1515606af881a74a9e342476118335b2636e4a0296b71775100a913afef16db2df102f4efa145283307f44bbe04e0c46148238e83d96c1b6f5a45a35189b7a64b07b13c7b36e3421d454d84a7fe83bc0c0b054d1aebd429ab5aa501b7e5c611fb830605dda7bf6810c4c517dd4251157410002558d13094880819959046a157f6cc32fcbb8bffddf05f294774f9739d8c7a2fb6a761a7678f0263efbc58dd0ad2da34aeb3a8bdacef46f55a7ff25ce4700b2bc69d640471f1eb64b27a677c28b25ab27d9227c7ae19af79737cff8dcba50dfdf82380cccf7ea7ad6a58d5119acd514d83e6d4c2dd798767aca4ed356791f4ac15fb4a61d1e1ea1962d1450f64ddde88cd41c58aa28eeb55a9389c90c96b989601fdbbc8a2e98ab9c7f6c577fc9de675104041fdcc8f161cff9ffbd87762ef6bd58a386e6afdfac492a5ba6155efc6be9a2fc6ddc5ac222d8641bc6a2b1312b8ab87516dd4a8b52a79d17b9ad6b5a1b17ddbb9f07f16fb41280954b6045efe3f3639cb99cb33b1627ba083d3fff7384b93e3fc2939736adf6ac3c29d6143b68623a3d692e6b3b971ce85220997e6ad342bd69bb9ca44d9ae4866ebe5b5e16e6a748edef6bb49bb471e932cdf3c14524d528a321969107386b86c1dc47b20003b77172c3353a0230cf99f50e2986ffc3f29e1df1abee3dc0efdecb32ec598277c9cd18c53e15cc71aa36ee0470c9c142c9664ac2848009532a38d240e3f96247c32d289fd8883820f3e01b46b40bf018b70d901d045241e84e3729247d1895647307d3cf8369a2ad6bc3519cbf34acb9890977e53322f68825768325aadee5b271f6d06f55a132e1f15d49dd92fdad36b98b6b7bdb73aca5cfc6260fcb2acff83a67fa5e4b88ebe8f26459285339a2e85fc0c2749855891bf845369e5164ed580fa2147d7fb1d941ce5ba3adf3993acb3d9b3d7c7a1326a77913585d66423f6cd344574b48f462471b71e4d0897cf290bbc068b9c127b47cc068ca68c778bb259f02116b21ef3ae1bc841003dfe569dcb10512d4f77b7c15cad94ace1615ec870c9c939834017254500867ba4e7514b7eb0238f5c16f85b965cc77efdf0db2c998ca4be494666bf8ea6ad6e878ca5334bb07ac59270f05c180f499d21c9cbd3e6a09a3ba9df5ec7c5fad1ab6dc9de9c3767d4d87b189a254bfee9b1a7f3cd97ac502184df64850aa1fa45933d5af98d079fb170e482317d51f256fe18ceea6d2f254961794db6a274bd1c3a41b25b2f1fc5567f825f729afed55cb80ee1960bc7950b176eb77ecd07a45ef4d61fabf276e6381b56fc6e811fa96e0f067745c6d01c378ceeb48ab0a9c23a9c8c9533e0f924733f4e88e660306c65863c0913f1553207a4e12ee9481bfacace83d3ce2ca01d47311bcc65ab12f0691e8634d9731171236a86a66822754efa64825e0c0b19b5b33ff15ad46ca9f5d87f5c046bb86c3ebab095aba3d5a6d5d8d472356f4f8ab0d77d7294ca1236b355e9eff6b82780c57156a76507feeb45cedf58a75e490c23bbd62704930b01e949c8ff3a2756f83ca0340dcac78f4ab49e3ee048bc72c155ccf14e29888fc7e593eed4dfc1a088f87dd87ba99b3f84d0a5f7777d3e3e80c34fa50218fb9173565a5c4e29a89c33a5fefaf3d6c659a1fdf6918a247ea037d6ebc0e7c342449200a62ce1d75d40470298f8fcfee134b3b05c7e7010403da1699eb014e8ef87c3ff070000ffffc61891e626150000');


--
-- Data for Name: onceward_events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_events VALUES
	(1, 1, 'key-b8374cb94cf0cba77a13', '\x0101a2d78c864671c639cdcd6a5256e3b10101c68cb2bcad34180b060a006b65792d62383337346362393463663063626137376131336b65792e637265617465647365727665726372656174655f6b65797b22736563726574223a227544644d75557a777936643645347169524655757739354549383555664d736c7763355a79766e454957383d222c22726f6c65223a2261646d696e227d'),
	(2, 1, 'pairing-c98a06a7ba0f65b87c57', '\x0101a2d78c86eda3a8842dc330003c37d20101ed8db2bcad341c0f180e0070616972696e672d633938613036613762613066363562383763353770616972696e672e637265617465646b65793a62383337346362393463663063626137376131336372656174655f70616972696e677b2275736572223a22757365722d31222c2274746c4d73223a3630303030307d'),
	(3, 2, 'pairing-c98a06a7ba0f65b87c57', '\x0101a2d78c879c8bc421b926dbc37f763002019c8fb2bcad341c1006040070616972696e672d633938613036613762613066363562383763353770616972696e672e72656465656d6564736572766572706169727b2275736572223a22757365722d31227d'),
	(4, 1, 'session-4f1b2cbdff002b8e4fee', '\x0101a2d78c87a8e61bd2e1ae080670a9f40101a88fb2bcad341c0e06040073657373696f6e2d346631623263626466663030326238653466656573657373696f6e2e6f70656e6564736572766572706169727b22746f6b656e223a2254787373766638414b343550377258506630717257645a6345777a7136745274495670366978653864416b3d222c2275736572223a22757365722d31222c226578656375746f72223a747275657d'),
	(5, 1, 'device-c43c96ed-c61a-4b41-847b-46406b69841e', '\x0101a2d78c87ba643300428b8f2350ac2e0101ba8fb2bcad342b111c08006465766963652d63343363393665642d633631612d346234312d383437622d3436343036623639383431656465766963652e7265676973746572656473657373696f6e3a346631623263626466663030326238653466656572656769737465727b2275736572223a22757365722d31222c2273657373696f6e223a223466316232636264666630303262386534666565222c2270726f66696c65223a7b226964223a2230314d424252533158575332344732424d304657584e58414234222c2273697a65223a323630362c22646967657374223a222b4455426873525363784930356662564c5674754234797951573939436e394a33676774626a696f6a6c773d227d2c226361706162696c6974696573223a7b226578656375746f72223a312c2262726f77736572223a66616c73652c227465726d696e616c223a747275652c226c6f63616c46696c6573223a747275657d2c22746f6f6c73223a5b7b226e616d65223a227465726d696e616c227d2c7b226e616d65223a22726561645f6c6f63616c5f66696c65227d2c7b226e616d65223a2277726974655f6c6f63616c5f66696c65222c22617070726f76616c223a747275657d2c7b226e616d65223a226c6973745f6c6f63616c5f66696c6573227d2c7b226e616d65223a227365617263685f6c6f63616c5f66696c6573227d5d2c22617070726f76616c73223a22616e79227d'),
	(6, 1, 'key-9391629b4778e331c98f', '\x0101a2d78c88a6e7fdb067f34ca0deaa880101a691b2bcad34180b180a006b65792d39333931363239623437373865333331633938666b65792e637265617465646b65793a62383337346362393463663063626137376131336372656174655f6b65797b22736563726574223a226b3546696d306434347a484a6a795731684d63305947646c593932614a30302b314d643472375942366c6f3d222c22726f6c65223a226261636b656e64227d'),
	(7, 2, 'key-9391629b4778e331c98f', '\x0101a2d78c893ea585ab1099f385dc3adc0201be92b2bcad34180b180a006b65792d39333931363239623437373865333331633938666b65792e7265766f6b65646b65793a62383337346362393463663063626137376131337265766f6b655f6b65797b7d'),
	(8, 1, 'key-eb7ba6784bed763740ff', '\x0101a2d78c895fcdfda1f8a36008a123360101df92b2bcad34180b180a006b65792d65623762613637383462656437363337343066666b65792e637265617465646b65793a62383337346362393463663063626137376131336372656174655f6b65797b22736563726574223a223633756d65457674646a64412f3275716742423438524e6c6b627930674e6c776274744c59315867792b513d222c22726f6c65223a226261636b656e64227d'),
	(9, 1, 'key-46ca373a108f22bc6391', '\x0101a2d78c8975d3edb4ee3d825792c36b0101f592b2bcad34180b180a006b65792d34366361333733613130386632326263363339316b65792e637265617465646b65793a62383337346362393463663063626137376131336372656174655f6b65797b22736563726574223a2252736f334f6843504972786a6b5a6d377870524b69664c6b7675496d6146333857317473666953462b776f3d222c22726f6c65223a2261756469746f72227d'),
	(10, 1, 'key-e56f6b1ff92952388e19', '\x0101a2d78c898a0728cfc6c0e78eedba7e01018a93b2bcad34180b180a006b65792d65353666366231666639323935323338386531396b65792e637265617465646b65793a62383337346362393463663063626137376131336372656174655f6b65797b22736563726574223a2235573972482f6b70556a694f47637872532b5a6c5272314f324669595470544e306c4a30364c7a4330386f3d222c22726f6c65223a226167656e74222c2275736572223a22757365722d31227d'),
	(11, 1, 'session-42d8f8d05cfb2264337e', '\x0101a2d78c89ba193dffe36adccc9591310101ba93b2bcad341c0e180c0073657373696f6e2d343264386638643035636662323236343333376573657373696f6e2e6f70656e65646b65793a62383337346362393463663063626137376131336f70656e5f73657373696f6e7b22746f6b656e223a2251746a3430467a37496d517a666f432b6630385a47364f785a70734d4476463448573867476e4f577144343d222c2275736572223a22757365722d31222c226578656375746f72223a747275657d'),
	(12, 1, 'pairing-776c77fc0a7c67d6f143', '\x0101a2d78c8a7a74ec1894a97fa514fbfe0101fa94b2bcad341c0f180e0070616972696e672d373736633737666330613763363764366631343370616972696e672e637265617465646b65793a62383337346362393463663063626137376131336372656174655f7369676e5f696e7b2275736572223a226238333734636239346366306362613737613133222c2274746c4d73223a3630303030307d'),
	(13, 2, 'pairing-776c77fc0a7c67d6f143', '\x0101a2d78c8ab060ba46951219a598968a0201b095b2bcad341c1006070070616972696e672d373736633737666330613763363764366631343370616972696e672e72656465656d65647365727665727369676e5f696e7b2275736572223a226238333734636239346366306362613737613133227d'),
	(14, 1, 'pairing-5ed808647737cc56ca7c', '\x0101a2d78c8b10d1fa25acd6e87f591f6901019096b2bcad341c0f180e0070616972696e672d356564383038363437373337636335366361376370616972696e672e637265617465646b65793a62383337346362393463663063626137376131336372656174655f7369676e5f696e7b2275736572223a226238333734636239346366306362613737613133222c2274746c4d73223a3630303030307d'),
	(15, 1, 'turn-done', '\x0101a2d78c8b2505d7bdbc4e60143cc95f0101a596b2bcad34090b1809007475726e2d646f6e657475726e2e6f70656e65646b65793a62383337346362393463663063626137376131336f70656e5f7475726e7b2275736572223a22757365722d31222c2263686174223a2263686174222c227469746c65223a7b226964223a2230314d424252533253345137424b435256413359585744584353222c2273697a65223a362c22646967657374223a2235534878326f5247594870475638472f45414d67354868534c5366654478596e326e4f735155516e6975733d227d2c22646576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165222c2261736b6564446576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165227d'),
	(16, 2, 'turn-done', '\x0101a2d78c8b55b94b0c448fc01aa576780201d596b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b31222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525332544e50353751593237523241443357594b30222c2273697a65223a34372c22646967657374223a226a4f4e39724a48517a742f306d6b6f583157315575786b59634c74723031354b4e54475a643057306c336f3d227d2c226275646765744d73223a333630303030307d'),
	(17, 3, 'turn-done', '\x0101a2d78c8b55b94b0c448fc042f6f0f30301d596b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b31222c2277696e646f774d73223a31353030307d'),
	(18, 4, 'turn-done', '\x0101a2d78c8b581a73bdba07c4ea20ffeb0401d896b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b31222c22746f6b656e223a22775853684b796b31306e436c5a445339445777376952415248636c6e734b38566a5139506579304a65754d3d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(19, 5, 'turn-done', '\x0101a2d78c8b689ea2bd6cdbaa4ab1dc1e0501e896b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b31222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d424252533256383252564536394e4344514545324d4236222c2273697a65223a3134342c22646967657374223a227a456a316d6d654a4f386f626763774e3245687159622b7275696831693357515735337266396a6135684d3d227d7d7d'),
	(20, 6, 'turn-done', '\x0101a2d78c8bc5e0dde802ec7b9b41281d0601c597b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b32222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d424252533259355841393332334e514243543650534b4e222c2273697a65223a34372c22646967657374223a2231583648766b584d7358494770764d6576354a6a38794368473172346b414c6177374642666d325a7570673d227d2c226275646765744d73223a333630303030307d'),
	(21, 7, 'turn-done', '\x0101a2d78c8bc5e0dde802ec7bab238efd0701c597b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b32222c2277696e646f774d73223a31353030307d'),
	(22, 8, 'turn-done', '\x0101a2d78c8bcde55120ed502b27744e600801cd97b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b32222c22746f6b656e223a226e716a2b4f584a4c5142555a3434634661446c395a5a304e755477526234436676443032454f454635706f3d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(23, 9, 'turn-done', '\x0101a2d78c8bf0ebf59cff4e044b8b47260901f097b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b32222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253325a47585731325a5a585a505a454137504358222c2273697a65223a3134342c22646967657374223a22444433324574634231412b5244646b4f566a6e4b6d2b50324648584b68362f455063615a4a4c514b7135493d227d7d7d'),
	(24, 10, 'turn-done', '\x0101a2d78c8cc9ed6d4d681fbc8bf31e980a01c999b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b33222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d424252533336394635424151394b423139454741375345222c2273697a65223a34372c22646967657374223a2277736c594967584876545633467862557767554e48764d727a587067336b6b3752417a777a49646a7148493d227d2c226275646765744d73223a333630303030307d'),
	(25, 11, 'turn-done', '\x0101a2d78c8cc9ed6d4d681fbcae0c34330b01c999b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b33222c2277696e646f774d73223a31353030307d'),
	(26, 12, 'turn-done', '\x0101a2d78c8cd6c7fa2e3ba472ede06cb70c01d699b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b33222c22746f6b656e223a22724a2b5a4e335242506d6c58596a4d675a6b6574586f2b3043545676537654426e576a58316d4e474b44383d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(27, 13, 'turn-done', '\x0101a2d78c8d095c249e474d0af17238d70d01899ab2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b33222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d424252533338414648354e454d51565a47394b30343650222c2273697a65223a3134342c22646967657374223a225a41334959686d512b65682b467276415438456347796b61394f4773426b2b61647931325a392b596c2f513d227d7d7d'),
	(28, 14, 'turn-done', '\x0101a2d78c8de3828d04404024db0f54610e01e39bb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b34222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525333463446455838324836344a5a544548353251222c2273697a65223a34372c22646967657374223a2244646f675832517772756e79366e665a7862747270314e35316437765a7a626954414749695474477a62383d227d2c226275646765744d73223a333630303030307d'),
	(29, 15, 'turn-done', '\x0101a2d78c8de3828d0440402551f054640f01e39bb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b34222c2277696e646f774d73223a31353030307d'),
	(30, 16, 'turn-done', '\x0101a2d78c8e49deddd9d136d5f57c780f1001c99cb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b34222c22746f6b656e223a222b35566b434e453674574466584a6338437056536178627452514c6f3943795a4f334a564667494c79716f3d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333539393839387d'),
	(31, 17, 'turn-done', '\x0101a2d78c8e5a3afc8cbaf2109cdfae381101da9cb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b34222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253334a544342565137415143453354504b373248222c2273697a65223a3134342c22646967657374223a22663756655231504a6f2b3162612b2f545a585463766f367777466556764346772f762f7253716f38506c413d227d7d7d'),
	(32, 18, 'turn-done', '\x0101a2d78c8ebcf73dcd510d5ef93988191201bc9db2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b35222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253334e57565338314d53424d52534e303159564d222c2273697a65223a34372c22646967657374223a22566e5363326d6f6c5573675746696365645867597036542b3572585072784e456c347575324871543772493d227d2c226275646765744d73223a333630303030307d'),
	(33, 19, 'turn-done', '\x0101a2d78c8ebcf73dcd510d5ff72a26d31301bc9db2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b35222c2277696e646f774d73223a31353030307d'),
	(34, 20, 'turn-done', '\x0101a2d78c8f0fe8aae34289264fa438d914018f9eb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b35222c22746f6b656e223a222b4871717532383075726133466636367a42466c6970774e717066306e59796d58723377794c4d77346a303d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(35, 21, 'turn-done', '\x0101a2d78c8f2c55bb8ea4ef0b610be7f41501ac9eb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b35222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d424252533353434e57595639483641545048384d565252222c2273697a65223a3134342c22646967657374223a222b5342467973522b2f3472346d5261315a4c37384145727832796459427430794f3773354a6f77754b366b3d227d7d7d'),
	(36, 22, 'turn-done', '\x0101a2d78c8f9368734a3d158fcc052d1b1601939fb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b36222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525333574b304b4b4a51365947334330464345464d222c2273697a65223a34372c22646967657374223a225148423675716270577048666b6459776431344b6f462b5166503138764776394c727a6138744c476370773d227d2c226275646765744d73223a333630303030307d'),
	(37, 23, 'turn-done', '\x0101a2d78c8f9368734a3d1590401c8b711701939fb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b36222c2277696e646f774d73223a31353030307d'),
	(38, 24, 'turn-done', '\x0101a2d78c8f970e8f6d0865125246feb91801979fb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b36222c22746f6b656e223a226c4669695159317a52584a41346b77363535535a764979594e445a2f6e746a43577a764b35467472634e383d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(39, 25, 'turn-done', '\x0101a2d78c8fafdc14f64bf92a99ecf4791901af9fb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b36222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253335846334e38434b4832454e5934524e524331222c2273697a65223a3134342c22646967657374223a2241476e2f566450433148727a6174557441496d4e714c4e30397968415172396f5641427839434b6e4f6c593d227d7d7d'),
	(40, 26, 'turn-done', '\x0101a2d78c8ffa6de5f013b6b9d492733f1a01fa9fb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b37222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253335a544a305148484d564e4543395035314d32222c2273697a65223a34372c22646967657374223a2237556137733769757864314b48574e744e554b42713656634e6b6130487361723176316e7a6d33333278493d227d2c226275646765744d73223a333630303030307d'),
	(41, 27, 'turn-done', '\x0101a2d78c8ffa6de5f013b6ba6a0148c21b01fa9fb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b37222c2277696e646f774d73223a31353030307d'),
	(42, 28, 'turn-done', '\x0101a2d78c9005a9bbc2c544cbdb6729e71c0185a0b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b37222c22746f6b656e223a2261337a33624d675557674b66394d366f4a43772f657363363449793776774162354431416d41654d6163513d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(43, 29, 'turn-done', '\x0101a2d78c900c1ce800196d8bede8a3cd1d018ca0b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b37222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d424252533430435a574d48433233504b30303932304444222c2273697a65223a3134342c22646967657374223a22366a714e31534e3446706346572f6f572b46536f59557173494d78775233416c7939424c462b462f4e6e513d227d7d7d'),
	(44, 30, 'turn-done', '\x0101a2d78c906ff4b3db17e5ba15b34ee21e01efa0b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b38222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d424252533433464b35393859524a5a4d583251375a5234222c2273697a65223a34372c22646967657374223a2277522f4473535859453958635a51717269596e494b4d7667417033725a6653466872724c32716d676c6d673d227d2c226275646765744d73223a333630303030307d'),
	(45, 31, 'turn-done', '\x0101a2d78c906ff4b3db17e5baf42f09ee1f01efa0b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b38222c2277696e646f774d73223a31353030307d'),
	(46, 32, 'turn-done', '\x0101a2d78c9077d194674f05693da367ac2001f7a0b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b38222c22746f6b656e223a22303757654942643271784c49464f376f4176484355415062544a737831766d68636a3479626c47762f49493d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(47, 33, 'turn-done', '\x0101a2d78c909764bccf5c9f5f66282f28210197a1b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b38222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d424252533434514d31344d315158455239344433415054222c2273697a65223a3134342c22646967657374223a225158687751627a59506e5a46337353576b756b626f582f3464786f6f3444544c3476544c724577356443413d227d7d7d'),
	(48, 34, 'turn-done', '\x0101a2d78c90dd0dd62c1dbe924d91571a2201dda1b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b39222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d424252533436585834425058424b453843323741304731222c2273697a65223a34372c22646967657374223a2267494541552f2b68314373304f4e4f4b714a436839666f2f707951585359494c6645534b765948703747673d227d2c226275646765744d73223a333630303030307d'),
	(49, 35, 'turn-done', '\x0101a2d78c90dd0dd62c1dbe9307d803422301dda1b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b39222c2277696e646f774d73223a31353030307d'),
	(50, 36, 'turn-done', '\x0101a2d78c90e1a161914fdead65e8b2222401e1a1b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b39222c22746f6b656e223a224e356277535432645a486b385361444e544e4d475477414c75555439636865424e344f6e727731676366513d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(51, 37, 'turn-done', '\x0101a2d78c9102d5d4614dfe262d0f6854250182a2b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b39222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253343832444a58394d585946474b4e4739474436222c2273697a65223a3134342c22646967657374223a22464973614b772b4971454f66412f7137446339466c4d6c44623250714c6d50306e7135456c484e4f712f413d227d7d7d'),
	(52, 38, 'turn-done', '\x0101a2d78c9232620d26a28f1bfd1a6b012601b2a4b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3130222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253344848504d4437363553305050524733334b4d222c2273697a65223a34382c22646967657374223a2244712b5875637676473645765332784e5467475776714e486a3779446c436b4d757a4e6235776870336a453d227d2c226275646765744d73223a333630303030307d'),
	(53, 39, 'turn-done', '\x0101a2d78c9232620d26a28f1cf981b9c42701b2a4b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3130222c2277696e646f774d73223a31353030307d'),
	(54, 40, 'turn-done', '\x0101a2d78c9236c29c47dc943beb4118b12801b6a4b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3130222c22746f6b656e223a226d6d524331446448557457304c356d4e472b6d4c49614f786f5232424d697a675530766f3050466558636b3d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(55, 41, 'turn-done', '\x0101a2d78c9246a112872fb5c927273b6c2901c6a4b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3130222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253344a365a51414334484750464d384534535753222c2273697a65223a3134352c22646967657374223a22395931397569687255444c41736a663452576e67485a4375634b657139374a454f4d3634655a757755726b3d227d7d7d'),
	(56, 42, 'turn-done', '\x0101a2d78c92aded9d1d91e4b4c21e2cc32a01ada5b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3131222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253344e4458514e33414839435144593650413730222c2273697a65223a34382c22646967657374223a222b46713035372b317157677266657142384e672f694c6c4f4a357a67665663796c31596e374948683754553d227d2c226275646765744d73223a333630303030307d'),
	(57, 43, 'turn-done', '\x0101a2d78c92aded9d1d91e4b535a55ce62b01ada5b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3131222c2277696e646f774d73223a31353030307d'),
	(58, 44, 'turn-done', '\x0101a2d78c92b052bc70630b574e13e4bb2c01b0a5b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3131222c22746f6b656e223a2236595a754146676a4d4b4f41734f70374c78636b4e4f7a662b736e4d4d4949377452677369656b686b32733d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(59, 45, 'turn-done', '\x0101a2d78c92d812cb1a1000aaf40b83182d01d8a5b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3131222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253345052563652304548363344484b413537504d222c2273697a65223a3134352c22646967657374223a226d7939616c2b48495841666a3745686e767a4c305335572f54416a64794a36555372354b546a636e3062303d227d7d7d'),
	(60, 46, 'turn-done', '\x0101a2d78c9328e0d1ba3ca167b6ef1b472e01a8a6b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3132222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253345338484b3739365259333248484834585844222c2273697a65223a34382c22646967657374223a225a4f63334d6a384159645a6c6b31533853486754426b3369304c583665536f5a516d344d6333436669584d3d227d2c226275646765744d73223a333630303030307d'),
	(61, 47, 'turn-done', '\x0101a2d78c9328e0d1ba3ca16852dd83bb2f01a8a6b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3132222c2277696e646f774d73223a31353030307d'),
	(62, 48, 'turn-done', '\x0101a2d78c93298833a767874d1746ae383001a9a6b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3132222c22746f6b656e223a224c51766a49524650653136756546636b2b4d2b457933684a647873796f4d7a6c5a73454749446737302b303d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(63, 49, 'turn-done', '\x0101a2d78c9340db0cf409010fa08ee9423101c0a6b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3132222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d4242525334543051334734414336534652394548344530222c2273697a65223a3134352c22646967657374223a227432395a4e484573554d5a724958697873544941676d7a624355694f4b4c66526c58567971683134652b4d3d227d7d7d'),
	(64, 50, 'turn-done', '\x0101a2d78c938537a15f24910f4ff9ec71320185a7b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3133222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525334573544395254374a465a59414d435a443437222c2273697a65223a34382c22646967657374223a22683041356451777472576e4e572b6b722f44427a2b5167647668694b3652516765374e536548372b4457593d227d2c226275646765744d73223a333630303030307d'),
	(65, 51, 'turn-done', '\x0101a2d78c938537a15f249110127297de330185a7b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3133222c2277696e646f774d73223a31353030307d'),
	(66, 52, 'turn-done', '\x0101a2d78c9389b43cd010f1a10f0cef07340189a7b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3133222c22746f6b656e223a22326346654467576576613970625a50784e4f675a5031466862347147793276626a655249454447666471413d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(67, 53, 'turn-done', '\x0101a2d78c9397999fd90e6f5ae3649e0f350197a7b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3133222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253345752524553534246344559334a384247595a222c2273697a65223a3134352c22646967657374223a226e346351306d5762516879574f6f6a7354754e2b3353466d506a70375954614e652b4a30684d6a3865566b3d227d7d7d'),
	(68, 54, 'turn-done', '\x0101a2d78c940dddd68e952a9d65ec113e36018da8b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3134222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525335304454505051543332474a4231384b595756222c2273697a65223a34382c22646967657374223a2268462f68544e4871467a497264524438485672505461373230776f347976326f685a666947536e627043673d227d2c226275646765744d73223a333630303030307d'),
	(69, 55, 'turn-done', '\x0101a2d78c940dddd68e952a9e0d35d45337018da8b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3134222c2277696e646f774d73223a31353030307d'),
	(70, 56, 'turn-done', '\x0101a2d78c9417721d79f743a5f9394f50380197a8b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3134222c22746f6b656e223a225a4d3757553744317139694d71734c436b676a42437173706d6a5a58707650674b53734e45487562666b303d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(71, 57, 'turn-done', '\x0101a2d78c9434ae767973f82178fba4653901b4a8b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3134222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d4242525335314d373530454d30544254344b4d54583043222c2273697a65223a3134352c22646967657374223a226d7a754e636f2f76546e7347666369324e547264664d49444e675369306e3479445a736f5a6356423270303d227d7d7d'),
	(72, 58, 'turn-done', '\x0101a2d78c951442234659bc6a6f24d4a43a0194aab2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3135222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525335384d355131425757505a4d343045584d5639222c2273697a65223a34382c22646967657374223a224359302b4144713166584675694f72725042713757776d70373037426e4a2f6670625a466f5965756e79513d227d2c226275646765744d73223a333630303030307d'),
	(73, 59, 'turn-done', '\x0101a2d78c951442234659bc6a95c880903b0194aab2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3135222c2277696e646f774d73223a31353030307d'),
	(74, 60, 'turn-done', '\x0101a2d78c951722a49ea67de308dd979f3c0197aab2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3135222c22746f6b656e223a227a46376b743955646c535636593549586e565551544d34417977353163736554714367367a6d467938784d3d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(75, 61, 'turn-done', '\x0101a2d78c952a38707d4fee14fb17503e3d01aaaab2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3135222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253353941533930475645474230354435364d3439222c2273697a65223a3134352c22646967657374223a226c31535659306c4157354a616848516e3941485171747a777975385a6e31437170796a61586e46384257593d227d7d7d'),
	(76, 62, 'turn-done', '\x0101a2d78c95742f606937dab3797a11213e01f4aab2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3136222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525335424d475836575654304a3838543854383230222c2273697a65223a34382c22646967657374223a22735176306134644c4459617a2f2f7a6e72535336586663534670513933755164326551614a3353755048553d227d2c226275646765744d73223a333630303030307d'),
	(77, 63, 'turn-done', '\x0101a2d78c95742f606937dab4713575aa3f01f4aab2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3136222c2277696e646f774d73223a31353030307d'),
	(78, 64, 'turn-done', '\x0101a2d78c9576de21830a3dd476bff3da4001f6aab2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3136222c22746f6b656e223a22794f6542514a5a3557476e777342354f475445726b52687a43676657486c50592b4a44412f364b465262453d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(79, 65, 'turn-done', '\x0101a2d78c95826dfcf7562893a510d06f410182abb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3136222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d4242525335433233463454594d52514639343835533544222c2273697a65223a3134352c22646967657374223a22723737516f42647941494f65452f316151433067696d4a6f616e68584a6e636b44507a436b4353726276633d227d7d7d'),
	(80, 66, 'turn-done', '\x0101a2d78c95eaff62f7b4a9848deb97084201eaabb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3137222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253354641445a5739505a4b30345838505351564b222c2273697a65223a34382c22646967657374223a2247444a7666704d3274345862495335796e683064517831722b757872744d55557256344750766a566742493d227d2c226275646765744d73223a333630303030307d'),
	(81, 67, 'turn-done', '\x0101a2d78c95eaff62f7b4a985301bef7d4301eaabb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3137222c2277696e646f774d73223a31353030307d'),
	(82, 68, 'turn-done', '\x0101a2d78c95eda9daf9e69c08e6e5f64b4401edabb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3137222c22746f6b656e223a223134344d4b624156345956743364765161644e5a5a596247396877453341413661797134722b67433235453d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(83, 69, 'turn-done', '\x0101a2d78c9604805cb7fc11166e35abeb450184acb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3137222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253354734465043305242524e5144374d434e4d31222c2273697a65223a3134352c22646967657374223a223473645857335262464c736d656f434c444e30364d426e324c7a417a4757326f313461683372707233644d3d227d7d7d'),
	(84, 70, 'turn-done', '\x0101a2d78c96644c3d0882ade04217701f4601e4acb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3138222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253354b3458585741443431365a393941534d4233222c2273697a65223a34382c22646967657374223a226a7a6d6d2b736953314a6e32782f6a446d7364424a336d3275445174633750795666684b486c67415539733d227d2c226275646765744d73223a333630303030307d'),
	(85, 71, 'turn-done', '\x0101a2d78c96644c3d0882ade0b6bdb5784701e4acb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3138222c2277696e646f774d73223a31353030307d'),
	(86, 72, 'turn-done', '\x0101a2d78c966fe998c348f5555c2f361e4801efacb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3138222c22746f6b656e223a226e6d4950386e743954517357374778674d4249632f52576970544871334e6b752b53506e64425a2f4957413d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(87, 73, 'turn-done', '\x0101a2d78c967b1f9fad74c63f97e80cb54901fbacb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3138222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253354b5636565a333547334344374b3841565246222c2273697a65223a3134352c22646967657374223a22674c5763784a30755139514848346346724c65566f2b2f593533386f73645a784f7844714f7a54666e52633d227d7d7d'),
	(88, 74, 'turn-done', '\x0101a2d78c96dfb2921844e82b02801f274a01dfadb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3139222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525335505a545447365a30524d4233594d414e3854222c2273697a65223a34382c22646967657374223a226e5a42452f74472f677633756e705a4230684855383074316b2b4e73695a7178572b39455541486d6676513d227d2c226275646765744d73223a333630303030307d'),
	(89, 75, 'turn-done', '\x0101a2d78c96dfb2921844e82b20b2c51c4b01dfadb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3139222c2277696e646f774d73223a31353030307d'),
	(90, 76, 'turn-done', '\x0101a2d78c96e364eceb7473c0dd7044374c01e3adb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3139222c22746f6b656e223a2273695438484e6c6e374c307473754f66363249594d396d4c454670384b6b5343512f4a444b7539587873453d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(91, 77, 'turn-done', '\x0101a2d78c96fed42b62c6fa57912517974d01feadb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3139222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253355159514258463648534241483952414d4357222c2273697a65223a3134352c22646967657374223a22453034393633555467674d6e49553634673074767445562b79586e37323975723454766269652b4d7436773d227d7d7d'),
	(92, 78, 'turn-done', '\x0101a2d78c97a6791fbf15f356d13683864e01a6afb2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3230222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525335583652374732354a4d385044574a4a385442222c2273697a65223a34382c22646967657374223a2236395671536e626253624658672b4430472f4a7868766f6a6b51456d61684735722b486b4d4a7a697833513d227d2c226275646765744d73223a333630303030307d'),
	(93, 79, 'turn-done', '\x0101a2d78c97a6791fbf15f3572f41dc124f01a6afb2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b3230222c2277696e646f774d73223a31353030307d'),
	(94, 80, 'turn-done', '\x0101a2d78c97aab3912b124fba3373b0a15001aaafb2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226b3230222c22746f6b656e223a22797a3057387a396e61574977314255363150747639736163382f55316931307a716974616b2f514a71424d3d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(95, 81, 'turn-done', '\x0101a2d78c97bc6de9af3198a6dcb26dce5101bcafb2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226b3230222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253355857445a59484b51463844394a4a4e445634222c2273697a65223a3134352c22646967657374223a227178637a70504f6637794970394f726b517549796c536e48564d6669357153734f70767452324c323875673d227d7d7d'),
	(96, 82, 'turn-done', '\x0101a2d78c981de334c8801b196e58381852019db0b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226661696c6564222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253363058574257585032504b3656304545335838222c2273697a65223a34372c22646967657374223a2259494562504930504674463636496936492b616b52677a5a627457632f4a432f70437572367564436c716f3d227d2c226275646765744d73223a333630303030307d'),
	(97, 83, 'turn-done', '\x0101a2d78c981de334c8801b19d5be584453019db0b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226661696c6564222c2277696e646f774d73223a31353030307d'),
	(98, 84, 'turn-done', '\x0101a2d78c98241eaddf6430de65df4b0b5401a4b0b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a226661696c6564222c22746f6b656e223a22584b5a3233312b4a51727a59317172484f70765632687a57696958324f314b715249756a685233324755493d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(99, 85, 'turn-done', '\x0101a2d78c983845adda726598810760675501b8b0b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a226661696c6564222c226f7574636f6d65223a226661696c6564222c227265706f7274223a7b22737461747573223a226572726f72222c22726573756c74223a7b226964223a2230314d424252533631523638475334325242374b383148325650222c2273697a65223a3134312c22646967657374223a226662615455526a497762437863694f324a3048384a7458497241324130764241753378694e3346506a4e343d227d7d7d'),
	(100, 86, 'turn-done', '\x0101a2d78c98f20e36841af759bbf7fc6b5601f2b1b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22616c6c6f775f63686174222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525336374a574644305a585436484a425946585344222c2273697a65223a35362c22646967657374223a2252484549624c573333324e4457574d6b506a4e2f6e46546a4f77702f5034705771556236585357423278383d227d2c2273756d6d617279223a7b226964223a2230314d4242525336374a4241475450524151325650314d483847222c2273697a65223a31352c22646967657374223a2233414259326478707862747373434454437a5a51314751385264584248724b424e486559663850302b64453d227d2c22617070726f76616c223a747275652c2267617465223a227375626d6974222c226275646765744d73223a333630303030307d');
INSERT INTO public.onceward_events VALUES
	(101, 87, 'turn-done', '\x0101a2d78c98f20e36841af75a986d92405701f2b1b2bcad3409171806007475726e2d646f6e6563616c6c2e617070726f76616c5f7265717565737465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22616c6c6f775f63686174222c2277696e646f774d73223a38363430303030307d'),
	(102, 88, 'turn-done', '\x0101a2d78c9966c72235b7c2eaaaea377e5801e6b2b2bcad34090c1806007475726e2d646f6e6563616c6c2e646563696465646b65793a62383337346362393463663063626137376131336465636964657b226b6579223a22616c6c6f775f63686174222c226465636973696f6e223a22616c6c6f775f63686174222c226279223a226261636b656e64222c226772616e74223a7b226964223a226138363539363032383130656132333961306639222c2273636f7065223a7b2275736572223a22757365722d31222c22646576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165222c22746f6f6c223a227465726d696e616c222c2263686174223a2263686174222c22636f6d6d616e64223a22454c6f62566d4a4c62526c41796359574b42333949616f45656e496a45785245444e5455777530763042413d227d7d7d'),
	(103, 89, 'turn-done', '\x0101a2d78c9966c72235b7c2eadee9d2d55901e6b2b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131336465636964657b226b6579223a22616c6c6f775f63686174222c2277696e646f774d73223a31353030307d'),
	(104, 90, 'turn-done', '\x0101a2d78c996802be50fe347f40f40bf25a01e8b2b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a22616c6c6f775f63686174222c22746f6b656e223a226958762f4a51453441794968584d523253302f526e487863703741645331436f5033724f41512b546361413d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(105, 91, 'turn-done', '\x0101a2d78c99789920caded2c576c8e2ed5b01f8b2b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a22616c6c6f775f63686174222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253364252543842423037513646355a3654365731222c2273697a65223a3135342c22646967657374223a22414b48634e384a51714a456f6a4a31642b2b63646a376c30706e74754d3235624b33656c787a55687876593d227d7d7d'),
	(106, 92, 'turn-done', '\x0101a2d78c99f5fa08abbe1b4586d799a75c01f5b3b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22616c776179735f616c6c6f77222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525336464e4756565836525748385841424e574141222c2273697a65223a35382c22646967657374223a226b6d467a526b2b6948624b57733230754d557a2b66336376774e784b5545712b6e7231646a622f583671513d227d2c2273756d6d617279223a7b226964223a2230314d4242525336464e584b3732524234573552354344345a41222c2273697a65223a31372c22646967657374223a222b6d6e6b64684d6f31384932694a4d733055432f7475737a6d6f344a655050684a6c6e546b7273375148673d227d2c22617070726f76616c223a747275652c2267617465223a227375626d6974222c226275646765744d73223a333630303030307d'),
	(107, 93, 'turn-done', '\x0101a2d78c99f5fa08abbe1b4659957c915d01f5b3b2bcad3409171806007475726e2d646f6e6563616c6c2e617070726f76616c5f7265717565737465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22616c776179735f616c6c6f77222c2277696e646f774d73223a38363430303030307d'),
	(108, 94, 'turn-done', '\x0101a2d78c9a79ec4e79687937dd5d27225e01f9b4b2bcad34090c1806007475726e2d646f6e6563616c6c2e646563696465646b65793a62383337346362393463663063626137376131336465636964657b226b6579223a22616c776179735f616c6c6f77222c226465636973696f6e223a22616c776179735f616c6c6f77222c226279223a226261636b656e64222c226772616e74223a7b226964223a223531393064616364306335653636656234386230222c2273636f7065223a7b2275736572223a22757365722d31222c22646576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165222c22746f6f6c223a227465726d696e616c222c22636f6d6d616e64223a225858766f7148774646426f764d64614f6f3458554d6f7737526e47333656692b346a6d77353354467073633d227d7d7d'),
	(109, 95, 'turn-done', '\x0101a2d78c9a79ec4e79687938140e512f5f01f9b4b2bcad34090c1806007475726e2d646f6e6563616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131336465636964657b226b6579223a22616c776179735f616c6c6f77222c2277696e646f774d73223a31353030307d'),
	(110, 96, 'turn-done', '\x0101a2d78c9a7d5bb5305516f9b13888786001fdb4b2bcad34090c2b05007475726e2d646f6e6563616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a22616c776179735f616c6c6f77222c22746f6b656e223a2233743041367574515a6f344d512f48496f462f4769695069456244454c41374a4530376c4a3443784a65773d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(111, 97, 'turn-done', '\x0101a2d78c9a94e2c6e0557fbf268b9ad0610194b5b2bcad34090c2b08007475726e2d646f6e6563616c6c2e736574746c65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636f6d706c6574657b226b6579223a22616c776179735f616c6c6f77222c226f7574636f6d65223a22737563636565646564222c227265706f7274223a7b22737461747573223a2273756363657373222c22726573756c74223a7b226964223a2230314d42425253364d4d5643524d56414b415756304638415257222c2273697a65223a3135362c22646967657374223a2272496d764c536c7341446e74416b704b49326e31692b362b4e452b4f376255717572655149752b644634493d227d7d7d'),
	(112, 98, 'turn-done', '\x0101a2d78c9add0a108e880462a9ee21f36201ddb5b2bcad34090e1806007475726e2d646f6e6563616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22736b6970222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d424252533650584543514535424d454444323547413146222c2273697a65223a35302c22646967657374223a226538706d65306e3930434b6f426c656837795a45364333722f70423443787934634945546a56486b3751733d227d2c2273756d6d617279223a7b226964223a2230314d424252533650584d5739574d56514a4d303850304b3345222c2273697a65223a392c22646967657374223a222f7672324a36746a4a35463859616658304b4d507872434572514742746a53584e73344e537553455a4f773d227d2c22617070726f76616c223a747275652c2267617465223a227375626d6974222c226275646765744d73223a333630303030307d'),
	(113, 99, 'turn-done', '\x0101a2d78c9add0a108e8804635aa53dad6301ddb5b2bcad3409171806007475726e2d646f6e6563616c6c2e617070726f76616c5f7265717565737465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22736b6970222c2277696e646f774d73223a38363430303030307d'),
	(114, 100, 'turn-done', '\x0101a2d78c9b502eb1d0175d7e8ec37ad06401d0b6b2bcad34090c1806007475726e2d646f6e6563616c6c2e646563696465646b65793a62383337346362393463663063626137376131336465636964657b226b6579223a22736b6970222c226465636973696f6e223a22736b6970222c226279223a226261636b656e64227d'),
	(115, 101, 'turn-done', '\x0101a2d78c9b502eb1d0175d7f8497f0c66501d0b6b2bcad34090c1806007475726e2d646f6e6563616c6c2e736574746c65646b65793a62383337346362393463663063626137376131336465636964657b226b6579223a22736b6970222c226f7574636f6d65223a226e6f745f73746172746564222c22726561736f6e223a226465636c696e6564227d'),
	(116, 102, 'turn-done', '\x0101a2d78c9bd3464cc86f0c803b6bf5c86601d3b7b2bcad34090a1808007475726e2d646f6e657475726e2e656e6465646b65793a6238333734636239346366306362613737613133656e645f7475726e7b22726561736f6e223a227475726e5f656e646564227d'),
	(117, 1, 'turn-erased', '\x0101a2d78c9c9847ae65bb7fd3aa23807d010198b9b2bcad340b0b1809007475726e2d6572617365647475726e2e6f70656e65646b65793a62383337346362393463663063626137376131336f70656e5f7475726e7b2275736572223a22757365722d32222c2263686174223a22657261736564222c227469746c65223a7b226964223a2230314d424252533734524e473743424a544e3658304433543850222c2273697a65223a31342c22646967657374223a2250445a4d362f65494d4c534f4b4a707a37537666704c78427a7939496764354b5a554948456171485631733d227d2c22756e626f756e64526561736f6e223a226e6f5f646576696365227d'),
	(118, 2, 'turn-erased', '\x0101a2d78c9cbc602917c91390630dc1400201bcb9b2bcad340b0e1806007475726e2d65726173656463616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b31222c22746f6f6c223a226e6f7465222c2261726773223a7b226964223a2230314d42425253373557574d44414d594651584b4e305957344e222c2273697a65223a31382c22646967657374223a224b4d4367755666334975626954545a336e335879707650444c2b2f323963453133424172613343725339343d227d2c226275646765744d73223a333630303030307d'),
	(119, 3, 'turn-erased', '\x0101a2d78c9cbc602917c9139097c952420301bcb9b2bcad340b0c1806007475726e2d65726173656463616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b31222c2277696e646f774d73223a31353030307d'),
	(120, 1, 'erasure-user:user-2', '\x0101a2d78c9d03e046b2b2e5209c9d7709010183bab2bcad341311180500657261737572652d757365723a757365722d32657261737572652e7265717565737465646b65793a623833373463623934636630636261373761313365726173657b2275736572223a22757365722d32227d'),
	(121, 4, 'turn-erased', '\x0101a2d78c9d06f34f4e25a5a1e8eab370040186bab2bcad340b0c0605007475726e2d6572617365647475726e2e73746f7070656473657276657265726173657b7d'),
	(122, 5, 'turn-erased', '\x0101a2d78c9d06f34f4e25a5a2b3927901050186bab2bcad340b0c0605007475726e2d65726173656463616c6c2e736574746c656473657276657265726173657b226b6579223a226b31222c226f7574636f6d65223a226e6f745f73746172746564222c22726561736f6e223a2273746f70706564227d'),
	(123, 2, 'erasure-user:user-2', '\x0101a2d78c9d308fe6f2b57da2ceaacbc70201b0bab2bcad341310060500657261737572652d757365723a757365722d32657261737572652e66696e697368656473657276657265726173657b2275736572223a22757365722d32222c22726571756573746564223a313739383931323634363430337d'),
	(124, 1, 'turn-open', '\x0101a2d78c9d5c7151bff410a488eaeccf0101dcbab2bcad34090b1809007475726e2d6f70656e7475726e2e6f70656e65646b65793a62383337346362393463663063626137376131336f70656e5f7475726e7b2275736572223a22757365722d31222c2263686174223a2263686174222c227469746c65223a7b226964223a2230314d42425253374157435233585a334439304d5657364b5a4a222c2273697a65223a362c22646967657374223a2233325539777942775761506b5530363164332b3870497131474f42576e6e4a646643613150543854686d733d227d2c22646576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165222c2261736b6564446576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165227d'),
	(125, 2, 'turn-open', '\x0101a2d78c9d7cdbbba28320e3295d8e2e0201fcbab2bcad34090e1806007475726e2d6f70656e63616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a2272756e6e696e67222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d424252533742575a485453345a4248415438594e47324d222c2273697a65223a35302c22646967657374223a224148484b7a4a7552714f454447306a2f35334b5862593951686d7349764c7a453374643659413636596a453d227d2c22736c6f74223a226465706c6f79222c226275646765744d73223a333630303030307d'),
	(126, 3, 'turn-open', '\x0101a2d78c9d7cdbbba28320e38704272c0301fcbab2bcad34090b1806007475726e2d6f70656e63616c6c2e7175657565646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a2272756e6e696e67227d'),
	(127, 1, 'slot-deploy', '\x0101a2d78c9d82d120b355517d9883360c010182bbb2bcad340b0b060800736c6f742d6465706c6f79736c6f742e6a6f696e656473657276657268616e645f6f66667b2263616c6c223a226f70656e2e72756e6e696e67222c226174223a3132367d'),
	(128, 2, 'slot-deploy', '\x0101a2d78c9d82d120b355517d9f1ace82020182bbb2bcad340b0d060800736c6f742d6465706c6f79736c6f742e61646d697474656473657276657268616e645f6f66667b2263616c6c223a226f70656e2e72756e6e696e67227d'),
	(129, 4, 'turn-open', '\x0101a2d78c9d872f1250bdf0b84455c494040187bbb2bcad34090c0608007475726e2d6f70656e63616c6c2e6f66666572656473657276657268616e645f6f66667b226b6579223a2272756e6e696e67222c2277696e646f774d73223a31353030307d'),
	(130, 5, 'turn-open', '\x0101a2d78c9d8ffe05efc001baccc6945c05018fbbb2bcad34090c2b05007475726e2d6f70656e63616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a2272756e6e696e67222c22746f6b656e223a22375a786354744a717965682f503552494b33575630575471314e4d7373336152796e5238726476666172383d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d'),
	(131, 6, 'turn-open', '\x0101a2d78c9dfccbcab32a3d5f383723e50601fcbbb2bcad34090e1806007475726e2d6f70656e63616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22717565756564222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253374657364a504634575052414448325a585a41222c2273697a65223a35322c22646967657374223a22354742577a4d6b7431346242324d48596846647144615a337a797854494c382f727475712b7732443235773d227d2c22736c6f74223a226465706c6f79222c226275646765744d73223a333630303030307d'),
	(132, 7, 'turn-open', '\x0101a2d78c9dfccbcab32a3d5f4ba757af0701fcbbb2bcad34090b1806007475726e2d6f70656e63616c6c2e7175657565646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22717565756564227d'),
	(133, 3, 'slot-deploy', '\x0101a2d78c9e4c9fec1b56e88c9932f2240301ccbcb2bcad340b0b060800736c6f742d6465706c6f79736c6f742e6a6f696e656473657276657268616e645f6f66667b2263616c6c223a226f70656e2e717565756564222c226174223a3133327d'),
	(134, 1, 'turn-waiting', '\x0101a2d78c9eaac2e0181e5456aac296050101aabdb2bcad340c0b1809007475726e2d77616974696e677475726e2e6f70656e65646b65793a62383337346362393463663063626137376131336f70656e5f7475726e7b2275736572223a22757365722d31222c2263686174223a2263686174222c227469746c65223a7b226964223a2230314d42425253374e394342315347394e455457343245415743222c2273697a65223a362c22646967657374223a226b5a67534b6758423267506c6f6b493554386c646b2b5244524644484275774c515645395041767a7864303d227d2c22646576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165222c2261736b6564446576696365223a2263343363393665642d633631612d346234312d383437622d343634303662363938343165227d'),
	(135, 2, 'turn-waiting', '\x0101a2d78c9ed4fd0e99d8924da5fca6d70201d4bdb2bcad340c0e1806007475726e2d77616974696e6763616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b31222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d4242525337504d5346414b564333364d37304530545335222c2273697a65223a35332c22646967657374223a224d4f4f5048744134546d723168324d4f3846646a615239506935786630564a586c614a63354d466564656b3d227d2c2273756d6d617279223a7b226964223a2230314d4242525337504d314d33375a384e385433594157334144222c2273697a65223a31322c22646967657374223a227661572f4e2f676c70306a472f6430487537526b71484671447537754954776d4c4b516335426a3047746b3d227d2c22617070726f76616c223a747275652c2267617465223a227375626d6974222c226275646765744d73223a333630303030307d'),
	(136, 3, 'turn-waiting', '\x0101a2d78c9ed4fd0e99d8924e33fc2f7f0301d4bdb2bcad340c171806007475726e2d77616974696e6763616c6c2e617070726f76616c5f7265717565737465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a226b31222c2277696e646f774d73223a38363430303030307d'),
	(137, 8, 'turn-open', '\x0101a2d78c9f58585f9a9d4243abe798550801d8beb2bcad34090e1806007475726e2d6f70656e63616c6c2e7375626d69747465646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22756e64656c697665726564222c22746f6f6c223a227465726d696e616c222c2261726773223a7b226964223a2230314d42425253375452324e4d38524d4e453356484b4a385332222c2273697a65223a36372c22646967657374223a226d4f5577412b7245653332667573474f437563736949706f77702f66447638794d5a47586141796636304d3d227d2c226275646765744d73223a333630303030307d'),
	(138, 9, 'turn-open', '\x0101a2d78c9f58585f9a9d424428e3e0ca0901d8beb2bcad34090c1806007475726e2d6f70656e63616c6c2e6f6666657265646b65793a62383337346362393463663063626137376131337375626d69747b226b6579223a22756e64656c697665726564222c2277696e646f774d73223a31353030307d'),
	(139, 10, 'turn-open', '\x0101a2d78c9f5fadbaba380a830cf2b1a20a01dfbeb2bcad34090c2b05007475726e2d6f70656e63616c6c2e636c61696d65646465766963653a63343363393665642d633631612d346234312d383437622d343634303662363938343165636c61696d7b226b6579223a22756e64656c697665726564222c22746f6b656e223a22415659357548752f6d5845496673387277576647656b6161706a50636c7278706a2f31484e5436597561733d222c2273656c6646656e63696e67223a747275652c226c656173654d73223a36303030302c2274696d654c6566744d73223a333630303030307d');


--
-- Data for Name: onceward_head; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_head VALUES
	(true);


--
-- Data for Name: onceward_merkle_v1_g1_tiles; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_merkle_v1_g1_tiles VALUES
	(0, 1, '\x17da330aa314150f7a2fd42da2aeffaa2822b77313ac9ff32183acb3bc5c1ac493774d4b783a84d424fb028f0ea4c31471095957a320ce673161eae3bc7d5fd95b23ac75ab6a51787f7e0d9362e1cf960013fadf31460f9041539dbd7fce4b2f86eba370e05c36eb107dbacdf3da33a505a54d58a0e667a218876b26ba7d03d3ed4251c09c6c3a82bd63530f7a3708f447447c8a7ba9c7accd0f28c03c03ec9d45ec66dae1bf8fbf883cba2e30d264e85690c618675203ef1f0b4be5ae6425fc12fb2728a46b8391aaf16cf88e01ec70db9da321c43d8b9450c613126170758e321d90d1137a6ced07f825de00a21cb0d7c535aefeae4d17d89b7987c52f9b4d5f853df4295b922e836a0173776924071114f5c3f7d14b269ead9c0992a7cb2bae545daa4f8f037bca2e04d9e14e0512cf408fd6c24b3f7b7ce1180c05c5ddae8cb53b7e559ba7b1421a129fa53ff650102b7087fdff6e4103b97519698a8eb0b8b2845f3ca4502eb2c3a1eacb1ea9129170653cdf4e6262c14891c6867ee63301101d2e85b6bf50010dc50deca1f090e300fde60a62e367f0363fc305012e36d71dc31989a59408c35dbcc1a445017f5bc1e3bc90629fe6650355da92f41583906e8f0a9e981aed63fd3dda000e0c8341108d91bc2dbdc259f56a712db01210af7b59de0e298729c3b9cd96f5fd988fc57d1b613b7ab0b06c385c97622162bec0cbaf3dd93199af217be9439fa01f7810739ca5d2a1f33e27c478b87c2276c17db0caa0d830b38f9bcbd0371cdcd7d327e7e637be28027a35655c8a169d97734fe2cdd0dfb5c2c2f16714e192b90d700a0377967fe498a39d2691ea01e226c7cdda68dfccff8ed4a2d92aa3f34a2c2a46c2e85b89692e130fb064aa68547b78ea049c1b8bb79e8c6092bf6fa55b371250c179b6e6c9b40bb7052f04984086799d86e00e09806ac39c061276686e12aba034cb195bd8e2582500cd90d8b4b2824b51c3738acb6375ac10741834a14584cfe95c9eabd4b67b0ae6d8018bd8cc92183612afe5dbefca157602249416b6bc2c37ffa87327543b8fe994161a2a5a8f6a641cd317c4007c532bcb767a9df60bddfc9b0e83ac16b787e0cb5d9e0f63427e411621f21660d73164f2ec92700487005973367f6d6f7befc6279ace27e4399e1184586106e311777838b74f185efbbacad35ab04214a11a3e397d0d661a5622158c95348f3ffb9b16c6a2555b1c3be66f76a9c1a4b12a3e213d8433e79eea359ce70bdea5278e4d3e0540632e000dea8b1a3ef863be07500d2a83201a258ea0f33c2802243eb4dc44b491abe2fde2ad38bacb73f943ada5cba9042d5d1df703bfdae3d6e9ccd61c10995f6aca104ed7493e6f40f2c6941a7263de64fd56f9b40e7362a2c8e67dd419b09d0106161515349a51f4e7864e39f3d2586442bc4b89a7a10eade3d2dc15b649a2e3fd9a79c535492e9916102309071e11237ff9a45f082c879ed02ba231d7de066f3d4a9e1771ba04d1833668c44fb10fe620ff2b20168b10b9b34f55205bbf58a0d455479144290d9fadbc96bb1261980284da6ffa7aa5f7b264baa0a72907c907fee4b3247c2c1a7e5716d37f56b5d1a40e253285827f75e26751e006f199e392b44f77a53004f3dcf29d6b15fb121f92f2b7e78cb0a12aea0bda7fac64e1828511af7053dca70dcbefa95909f4dd37a265f86afc6618542e3f19cc4a4931f83e6b55d2566241ab3305f854de0b0a9cd1209914fbb96215bb480ee53eb6262e6074b1ae0a815fd88ff587985a5b0a541578166d9f246d7cea57b6d1455c5cd84a93f36177efa4f8675ec44f001bf60a0dfc8018958f89a4d17a572c74167953ef748eb9cac0a23df1b75fd0d13cc3e6199b3217ec046c1636900919e2362fe7a9cde574c2777fe5919a24b5d04906a52550ebfc01c87aa0530fcddc5a33041065a3d84d34916595612ebab3235a4c512ce2469136023512436bc195081a66ec4420677da780d8be04f71509fdd2cc163f64062fa5c1508ffb358becbf9942f5a79e0b68f99604743f3606227dc569e84e8fb1c609c7750de8f4d74f3dbeea3d9aa82c0fcd9a9d69b64b5e7f125d822c587432981c1f4ade21680836f2f08d4fcc92b882d206b14ba1aadcc9321b5369ec6feb5e7a2b9a8abdb03e84a3be069b7adb44c72c5676c13e19a55e025d66a243b7341acefc0bb0a17e8c22310cd76ad35e1996567b06491d523761b42e17180144de08e65b11287d905f986a6b1b222a05080297e7724f23f4de3f0727eefa5d6ab1feaa588946f70d3b2fe9de67aae0de9610a6542f9dd1944276e86200315f08d8687e169c052ae4d90f1bd198b768fb9db208f2b96b0b051ea3c126368097d7dbf5addbb486030388bad4a8bc09c12df040b5f2b003b82af82f71955c03c7a664961a94d9ba3622467af9fd671cd38c1c870f8de33df0552b2db432f9dc2abce4a5b829053e33f66f7ed09bd41d6b47b9df0e646da59ab7e83f40b6b29e0c90747a994d3aa1970d0006520fa2da544a845dc6fd0b98ff8f09db87279dc98967f77b1a53557f4815db326a53b75776ba14a8d9a5b6bd30b2f4d207aa85e2ed4be89bf085cc045aec32b1d62a00c3999401580c1d7cd179d25d7c34e079f64f4a2ee0ba86cad3690016f376cdc0dd3c3b4f5b52ac2ca5edf171d17805ae6307864bbe5760e17fe3835169ad3786292cf44890bac4850e6990660b177775abfa50d4161ab9c2708949262cbf414c93318c1e363ab89c279c98373a663053e9641cf3c3bc6f0ef8fa03abf3abb17702475d08bebb4a47a268be775400e2ae522df6e5dd08b08d300f4a70d0f7fe402ac700b99540dddd322bf8cd9790ff52be077777327eec7cfe17d0d7677e672f106a70e1d877fa914a465f0459d00e2eb144d78210377897b22237f2cbddaa0201149ab1b0f4b1be8c2cae3e6c754b7445dca903184ea18e428a0aa34b6eae0ffd73fec48928f5ab11c9ec85d21274cc71a2181007440c2b614bfc8bed7b7f7e5ae2232a9f21c3a3145daddab0b639c211137da7040ed8b4f38a129cf4831a238c19591c7e96a569fa36e4e8b53e414f47bec0de9eb62ec1413fdf9b6e85790ad8c3363dd806ffc38c7a6aaf06bae49047521a14607022a6cd9fd8b135846ebe695c61c026e146b86a47a5b0af114fc6d1809c88a599cc5645994882ed744336ff5cfa82ef226d2491ffeb34f575fb5402f4973f2e3f37eb4580de1a670b1e898686fb2ba38c1af64ad03a6346d1e95b1a3f38585902f237674c3ed2c0866cc4559eea65867c9c9adbb2b55867a8b49028ed8db49ccb5ab35c4883e534a2400710966ca8d525243ebba9dc25aada2695cd0d8ac3cb578760a2abea0c51be27b256fe9b1bd20eed0e32a7a5fb8a56a106ce8290f813c00d0f65407647ce044efdbe11dab32afd5b198238c04f081a3b52582266e8d39ce24a8e388e2c6a636f8f8da1923a5a61b930ad85f17ad81faa4baab7fcbb8dfbabaee488be80cbe9cfc2a982d266d0a5b312b6f7159c6be6941222dc0bbb35863127b4e9793709826819dd489e2ca6e55dbc5fb86ff7637c5f41d4220f3acb55435364937059f06d10fdf047bf87177a7202f49892418913cc21c4efb427dc02d3583d978aa0e62e993911fd0ef15a05e98a258a6c2300e43dbc3fc179ad056fb9dd232f951dd3c7a80ed2e22c0f0bac4d83df6585d41b6724dc277c45c288dafdb970a2350c4d19375ca65857e02b146ac0adb4c6c74a9365f0e955f7658faf32721fdd2f2a942c7b1456c2e7d64b43b087856c1d907bb2602612d27a30772f0189bd5c1791214e7edf1c4905abfd420a668a1bb0ce496eddd3d965c52f8da44b4e5cabc99ed363f8f8b74a9bbc476f37439ff4319553d092de55b53397604efe62051f1b12fc59b4ab04b3fca24c61e7b89e7e1da502ab7d2a87fd21e6397816ccd68f210b5e038f34645add41e9f00e824986b57be116cfd2b20b922bbc13db94a1c6cff83b74b26d5bff7845e87ae910bb2e2feff59e688b7dedd00c5f52dbcf2724a20343aff336bb3987fc1926d34b5da311c6f0b881f863e451915ac52bc5c3ba9170e32f35095833dc1faa2f07e735e26755eaec70568e209007ed573daee76a44a9fa6a8f5ab9d517169502220e2a0fdcb1a3a9bd506ce78601b3a41b21be35e317d1da2bd9986c4e8febd00702f15a95aa33e8d80399ebd990bf00344db730fa8108b44ed14612cb0a4be9d576d7ff21bc8d1447fa7523991ce01bf2891dd9395239e0ff7d9ac55654b997fbb8bb60dc94391da35ee01e906a9c5cdf62482937d032b1f67261149939122750c0e859bec2bc85ca382926334e11fc3a5b000ad28cbf12ee8c39ff1feb94a6e478d65f270c13603313ac0abf492092195d83f4c8ac9689d2dc33fe67508e867ca5af4b5044cc07d5d986a794107512136204f3138f57de5e75aff473021c96d225dd9c635d49115f9ea105d5e974d62f22158e6a7d19ba1d2d60ae232dbc57127f254ab00c15dd8728a2058704183ab4799a6bde45dd8b6ac402de3675427c8d4be81aef0f647d5749f9bea354a71b1f77de97f871bcab2cd7dd185795e4503908193bc6591f70febdd46782ba865379bc00108d3d174c7b6edb1579f8e94b7876a4822313f60ccc192d93ac919be8431330a6b39d52775f8f901660196d6184ed9338d3bbedaaf2ece37e911e14102d52c8d8d85778f2aeafd20754c4e31efe25d2341e3037793839ab4b514abd665fabbeb766652a3b669bedd5116402c051d549ff5999800cd25719999a78e816e1758511904616adf57fd0dc687b1d26c5b653864b796c474980e41a5c733347ae455e77ca974b25d912fdab4a713be8978c52ce4a24afcd1987af6fd72f9c6010276e036128bf9b468fc1b6267fc917db7b129efdf94a557ba4da7533f06d0c62948814ab1d95d2ccfabb3cc6d113fd127cc26768cab989721fed8cfab96a59e38eb4f0e05ffab403b9a52ffea6464520b69a7d94710367e02d73350cec77622e213c83fa5c13fa667e0587eed4f2e8ca8a6e317b1c32cba34580c0688bd5499bf2ff82dc210e9ed269fd601a62d050c36f50c97edec226bc54a7463f2114816f1aa6595d6b47610fce79bc5ad734c66b415f02be949d059c031803b2b4161e05db53f53dfcce23346d01ec9deb1e1658f2b5c53a9ec3f1aa8c99ea5f53639ee75a9a515d7fff2fa808e0afbf5f4c92665154473846e62b4151d58d6292b4b1c11449e3e1a52e8a984e5adea37930ddb36c88aad3b8df22a5a515cfbcf6905894a03a55f9263b5bca18fcec690a41d6e46b70500ca956501a76132e761413b75e1aeab5daaa95c7e5ebb029e96214c266e6325c884faa61bdff0c4adc0344ab36e04ea112de735afde142e4426a0706d2d6e66fe33153228ade8692d6b6a77bd6e7f822a531f270dce7047be795d7c7c150a2633ed06bbac864d7aebe1a557fb3cf226fd7584b9393d69bf6f2295debbc97b72a4ff378219c79124e27565522677ebc8114f9ad658c896351cfe3a36a735e7d73ed65a5a6497786128a5dcb120113e258bd5b8e8c30420bdf29ed5234d0891d24bba3ea08eab9424118ebedf2138b0335e33a1ac4fe67dada30559114ba80d5357dbf006335f6cfadf349e7ddcc7a57cc3a311cda2776bece4a9a47515c02dadb7bfaf6627ad8fc3f546cd335671b3beceddbc10c23047c30c348532f66e00ba9a1c789e1a52c673300b522e527c823816d74dcaf0e0bdc77bba2aa5c3b11b831587deae0030b75fcacb860e09434b2a736b4098aa772e75a36dddfafff9652c0b6a15e46c27f36eb53601a4a90d78b2e02aef2efa9b18a7019366eaba4ddcf469e5e3882006577400cc97e616427df6f1a89e5a5628b838ae002676805340ed317ded894bbe733864130a5bffb989ab72e24ee862d58c2a9a5fe5e1bb43120e7f993734c1ad5796faa5628b9491557e306b54bc0bae2dc5b4c380fef67614510a6c51467af5b74ecdac8a1971387af6c6561094f0c4649083f2c93270241cf1a9628ff34571e277f507bdfc31c5ff2561350fa86990429fa555fbd196a006cefa7b6593cee613e2660911f2908490dfc2d5b7db40d9c1ccd457d9348c68956bb7004a95137e30b560b87777345c18dd1d0fe93ab71e66cf02dca6dd515de21d544d9a8d44c8c87abfb52db79f7af28c80c5e7b026b8e852806769e77d22679503e1d92b04a37053b48c584', '\x010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101');


--
-- Data for Name: onceward_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_migrations VALUES
	(1, 0, true, '2027-01-02 17:57:20.324064'),
	(2, 1, true, '2027-01-02 17:57:20.354005'),
	(3, 2, true, '2027-01-02 17:57:20.431544'),
	(4, 3, true, '2027-01-02 17:57:20.554947');


--
-- Data for Name: onceward_payloads; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_payloads VALUES
	('01a2d78c-87bc-c889-012e-807f3b5ea964', 'user-1', 'device-c43c96ed-c61a-4b41-847b-46406b69841e', '\x018cae51f6a7f80368567b5fbcc24dc6a8cebae113bfadfe83ca7bef65904a1eab34bb8c6c8245b877fed2229b9072cc154d207446491aba2187f7316dbcbc360f7dd4dc6cb28bd3c9848d2bf3d8affb09d89849a3a156baa85767c3a7348a657a34f8d28081ed505258184890079a13db9905d3418fc49d022588cf05a9da3272da4959bb5adb3c811e3fd4e0e6d384e45fe5c8518145be16774ebe8bcb92435572331f99015b59bd818439188c9c78ec3fcb8558a9b0e6009f208496cc87ed2e19fb5b19e487ade459415ca65e910365a7419c350a1519a73be516c5a98f62db272a0ac9e15a0655ca0d12ae90b36849919c793da229126eb1e755c928ca7f2d4758b1131fa73b393b831d056e74223d35cc8e3d90a0364f27d26d35758d0445baff86f1e513a175a27fc71b83ece76195e7bec8f7ccb74e14ec2bee35449839058adb0d0e8a7d1e034db27915f1fc60a7185942b383c23a666f811db24b1564896ff8a4b14cf3e8a0101383baf9ae7996e69a641cca5734c167a157cea7baa618b8bb375cdae148c2e33f73383ed50ae9c67a5943521187d82354d2553dd4f58c13adb9eb80f7927ecaf7d47c1e51f0e57f61dfdcc7944b586023d1e76872c3c4a6bc2a838290d151429dd898cdd9565807895256fa9430edd2ad798685bcb76af871ec26a2eff17f77b047358f5b3b62309df1c03feec70e6dc667b40d19d7663099298429f26df22c39996efc4dd47004c2ac2e3afe5c94cbebf36af7f46c0345fceeffb664d35f8f3a6b84fd377a20df1bed967a69800aa06fe3825ce04f04f5a6875787569b27e36d6abdd5f7755da43175feed10a2c06edbd2cd7289dc1777914669cb4ed8a9a3a98a8e2be31cce711fbbbc98e3b2f274c80c3dea77a97ad746a4730f6378d1e235e5185a95fffc6a46f1f4ad38224f1b9b200a2fc974e5156cb976e900e7075805e84a5d4650c7d4de01513d0862540384a62ff267d6076d530a8386bbacd821199f8e7e16fa808fcf3bf9c0abc674187e7266eb374438f5cb7aa77d7c8062a45e195dd750266ca881114c061c0f5e512b9ff7ba2bf9d8462c095bd2e7a6ec796fb7c118dc4aa488ef4bb76f8789791d41b5828d7793698eea5f056ca34baa86d8fb244f6737558bb801540759374a66003dc28794aff7ccbcec58f15f9f0bdf0bf2d673dc58b5b9c88f32c3ef909be7ed11fae3484049cb7b0f9bfe2ccdf2bd039810517aaf19c4b078f4a81cc40a52110eebc513dfce48d6152f5311dc5da0c5d7860e54ae12c4385d15a5f93df3fdf05d697bd3d0ecd382d65ce30c2a800ad9a5dab40082bd1f825169e9597fd938b97610a1c8464ccb418007627d391aa4f51eeadaee8c2e28225098bd61b56e4d07fa9c5acdf625e5262fedd1a86ff45411570a65ab47f21cde683d200b1f1b0fc58596ba0ab3e50cc01ddfb77c5f9761b349a9b2bc0c4322739051bc2025873f2787783a5554d04355060744d0d313aee0ee5ce60d49644cbb66fac53951a023d4b8f1c61a4454fb916b5f575dd897f9adff534c1297c6142d87f0bfe40c3f89aa2ad1346d8c595c576935feb19672425407e3147e2ae07ccae2512fe1880775f4519de9c9947ed5b95e2d0a1b268b46176718afa1d0aeafda8998a5753ea66a58fd7434c4d2ec7ee4ca2fa06b8da524c770589e88644c30c9255156b783108b7217a90afc34fc05140efa55880eeabef651ab377673fe4bd8b38aa5b1366c97a8e48cb4de8a4699a54e30a0a220e7ac98ff896cfd83ef253ec1003c5aee89a3230cc328ede569ec4c84e9a24f3a726af01cb3d012c39760c4056749ff59a89bbd9345b0bffbc02742d189e19e6134b672587f197501dcf6ddfe40ffe0acfd9770f32af7a105d805ebfd494d43cd631c9572fd568dc0180d094e4d3272880da47a9f8e84cb58f733b6a277a324426e5f21c912ba555aefb8ead8cb3e9c9ba2938ab3742fec0dd51c745f0bb1f9337aa6bc5b3234ba662bee599c4188dfd583ad276abe086c3d91e9a217fab04697378bf0e4bf3596ffda2e53e8df720004df91ab331a167298402d518b53797c63fa42b54e9229c2622304e22d005bc5e11f543e86d17796224a2f1f1eacbc00c30aabaf6ad02711b6ce65f4681c56639045ce1db40be11c087c2a5e2151e4144b933ba458976ccd6eb887099ec42954ee96627ec97de4b5a806f0eb00c76f0b5305902f68507c7347b64fe8b2f3a04f558e792ad347c7972adfc94d0130bc521e57e416036b2c70f75e3f01b8f869fc168eabddacf9ab9f031d4b4d27308bb6bc5b0d5d856cfacb43ef8c87c12ce7c69a69416f1e710d5a6a7cdb3612d04f290e4910f2515630bd7ae7be1fd75b624c8148b2d632fd353bc75cf1d6a126cba195d5a624561eca47e292b4a9f7c18d991968e771b31c72e116d34f4492ed079bfd4763f6285fd670a9efdf41f38334d3fa8e6f461b10432dd0aa17a7e5132426b673ff766a7642bbe73366d90458a2bf5f37fdc449c3847a5ff7961e0ce8148a3a8f9c0787f5581c99b9b20adefd691e883cf1b036c3a7c2cd6dbcebcd5b42d3f739b9d726b8a7e48c6844249c2259ee15789d4e92d6f31aff61234ec6e5189be50063faba2e6c0910ab0f476c1dfd3e9f2db344a6fa743a34066f15894ff39a3d58782a98309dac7a0765019c44c7bcd86a4381214134e2bf2e18605e4f3c032a0257d5903363110df7fb04e8c76e9783168067dce51aa189c9b676d8235e9c9869dd522c7cf4b01b295a2120e9d3777d9130547b2a8638e77c4407fa182682a3a3830bb707a65cfce7480eaa964ffd7b737646cacb62e1a9bb5de9c6a9c5319fef95f01907c70bf3c36f6eb44bc72f7f52fe139f831716837d8dba857e3a292b1b1e5e72e48cdccd89b2613afb7595d820a75877d94cfbac515edd92c21c0bbcd5b46da0501296fb6b9e73b61cc6b6a31167ec1883a14e55be47e9078731594981c1c580b445b29a9c24173973dd92efb800b2076e3c5ff4149d018ea4628be3ffc6f23ac798269be7a51a43add44de849b4db812db1c8a751a875abda2de890546b5fd669881e205575d03d44a3d926377f41a525cca2e72c6beaa1dd7766347e27f7a19411fba370af26d43ee6eae310839d136da122397ae2002fb3d4e2e46c1a8a133c76ebf76a5198c59e86aaa7a7604f0e03753dad8d5074c1bfa186dd3e4b11cea68260f061fc9633b6218d46d19d8dbd108a1b416c8ae28295c837f3c15ebc7dd4d8f7b0b08ff5497cda999f48262f7d7f7124a86d2b1f43978b41cc8721901e66faf05613aba9a33f41cae95b008e44c1947c1fbe1c2f787aec9cd30e3e4918757b48dcd1fc8e99ad003d8c4c677cb15a412fa53262b21bcefedaee425e3a27fe7bba38ace078c8fe06b1b2cfd128eb346b890ee182c0ea073151d143537b0f0a2276f6de2950c0e675621f71945cc38e67a172b1fc6f5e51c3c6d0c6a41b9c9d1ad14b27d4b503f6f48c42fd111bf10fc8a6f808a92d7bd9595718aae5305f4787c33d6b3c1bf973e2002ce6eff17cbb2d92712fb290fba1ad32e67b778aafaa3ca6bc430ddccb8a22ec53eaa51d4b0349c8a9458ffdbc3882f2d8d0c5f401e35f007e69386529503e490165ce04c8f0b824d4a2e267f12e66c62897c7afba19aed0d1c9ca5158c4979ca9ceb2f3f67e88489bf226541d977cd8509c8fd70bfe90256b11681ff09322f0de6a6aa468a2894381f5a5ffbf60ab'),
	('01a2d78c-8b24-b9d7-3663-6a1fbbc6f599', 'user-1', 'turn-done', '\x015d4d08e58c583342c9d73b954a360a960fcb0b8f9f411513de197e2750a7dbd0d36c672a28f7511c0abbc6dc5d6e3c1b4ac41317fdcadb3df944036d5665'),
	('01a2d78c-8b55-b14f-7f08-f8129a3e7a60', 'user-1', 'turn-done', '\x0149aef1bbaf59361551b237081409f04f82a056191ae55b75a0a3a36e0f9f5d8532624434fdc3cecd027eee6dc281247c1755c8dd37d0018863aa8b1f9f6fd9bc175c0b8d6926c6d2df430e30b1c3240ab22530d9dbf44c6d97c4e2ff62982f7a277168fb0016cb'),
	('01a2d78c-8b68-1636-e326-ac6ddce15166', 'user-1', 'turn-done', '\x01ac59c0875d33e8ae6dbb4ef3c354f4ced60bf1bc29ff0d0d3541ef6d1b8afe06464b3bead366d8625c687247ff14bfec6ceec643ea64b52c2bef4561a8044b0bb7a2e794e657257500908260e420fc87c4023ac304ed435185e4d7c3e7138d8f75db6c81c24c1bb9ecfc83e9a0aa1560b0d8e0375a253a1cc4762d54adde1936467a9dfd9f51316ed97a06a1e8386a7578efe1a100747a5cee5d09c6cbed5d9778bd52db5b8331c4c7afae3d5d84b0d0bfca22a6418e0ceb268622f22cee09eb028b6b628a62ccab'),
	('01a2d78c-8bc5-ea92-310e-b75b346b6675', 'user-1', 'turn-done', '\x0153f2801ddc8fa44ff91521e6743a33ef925901efb10c7db99ba5d61d3577aebaa5bd473e9c99da4622a86ce0db49da09f1ccc5be6c4fa18eb411a193db15431d21fa00303afcf419f400721cbceae9c3b86b2987e553fc04a4d63fd1dd01404f073016bb97490d'),
	('01a2d78c-8bf0-ef02-2fff-bfb7dca3d99d', 'user-1', 'turn-done', '\x0165f075c222bf19a2aa51e227693ab6b39be6b672a0947c5d9117affa2b42034a47b36d3ddc69d1768efc0d49866fff2ee9d892e8e69cc159d8ff083aad0ec2bdbe96bd33193ae408441d286171b7c2b47187c586d415b074ce0ce159c2617511c8d768011e192afe1fad6519fa7d07c5dceee03092fe3ce2b56ce76279cb52b8af9fb7cf6e85d9705884b0f85d9f70577a8d9b36a7894c38a23d283c93416d86a56777cbdcc7073254e1cd4ee2390a5da91b6b1113746ef0643c7d677df63cdc02749218e76fae82'),
	('01a2d78c-8cc9-7956-aba6-6b0a5d051f2e', 'user-1', 'turn-done', '\x013faa3b55ffa5ff8d28051e02ca922a50412dd0e13c695c0eb4e1a93188305da81b3a42b0c7754d80960bc86f461f0693e6f12e49df8ae08a7bd737bd3946277d96ee48731b2ca9d7790031ccc29fe63c3f66f7b803c0c6a3dba91fa51fd8d89e3278b87afe61bd'),
	('01a2d78c-8d0a-7c4b-5752-fbfc133010d6', 'user-1', 'turn-done', '\x019513075170f45912804417aa013a1f27f8bc047aeb358127cf31dedb6aecc3481b4450f16a2e0ec82eb222e6b724fe6bc992199797adca6f8ab984449965752d78288afdbb83f6808128e2228fb35dd09a14821c7dcb1a21d692fe28281eb7bbeda0b97fd7c17443d521e48a1a7db91e855d64fcbef31fb160303fb7bc255d36c85c2e2791c9065344b8bf17c39397d6391418d11dc2ceea3f6fc0a3a54e06491de60d4ca096cfae4eec6b61dfe4b6d8aefb10b41a16f387a4aa16331f5bd058852c8922741d66db'),
	('01a2d78c-8de4-7bba-8144-c497f4e89457', 'user-1', 'turn-done', '\x01b885736c747b197bf0112b6d47795acfc4de506448c2039525246bc846be55eb4b09087e32c3d8856d47d5b5d25e960e48fc579d33415691da1261c1f6a8fe1d76025f5884e3c6fd495a4c0e78ea89f2242a7c4e98ce50a4258b43ecb48166e06c009d637f91e5'),
	('01a2d78c-8e5a-62f7-73aa-ec70f5699c51', 'user-1', 'turn-done', '\x0110c4e20839bff5648cd8f27a08625a2670f298419086ffca852884e72f5856bf878d7c8df0f25d8dbe9bb557081d2ffaafc830efe83734503b8fcccfd74eb0eb637740a1b27ccd95e99f92fafa9fc39528cf7e75ea5f34425aa0aeb8b82b922d6cd7ebeac59653add0a364e4f9154397da17e99cfe57e931e607dfa89b9a3de33a932fb52b92f65f852b16ef5ae94ed2763e88062f139767e4a15be124f2bd4624d5cc56a9f31cb8697ae21882fb2103beac31c705486694ae8d3be9c433fd3b08159f9fbbb75a80'),
	('01a2d78c-8ebc-de50-1a65-74c66a00fb74', 'user-1', 'turn-done', '\x0196da9c32a48fa5c03c2a20b6321f8f445fe106fee33f264ef35087f2c0e45d9fc240330f13c9123a15b25683c616979d8142e5384ed2b0bc408d7888050fdaddd82a5b8d254b735f1ab0dc267681621f02324064a947276d929f3acaabfe0ba9d68a949178b482'),
	('01a2d78c-8f2c-af3d-b4c4-cad5a28a6f18', 'user-1', 'turn-done', '\x01abc7ca17802a80b9ce271872b6319fc22701f37809fd0e77cf15c830a3d3c0447cdc723fa870de747008b1689beb3f7a743546b082ffec7a2dcec1055e941324e1324e8acbf3efa19a08438ff108a10a94f1f0d34e2a67bf1f49a1cf29c6644e78c74635e2eb4bb4736cafa721de00e906badd1536a06ce82bb1daf154c664d82f9511af90c6c91e94c07e25419ad9603b979ed5b06f4690f96d233eac64089a7343445e910fb29f6bdc0f802214b51aeb062f11dda7bbaf3e8a515d4e44623af80ad9a05537f558'),
	('01a2d78c-8f93-04e7-2b9b-d01b00f639f4', 'user-1', 'turn-done', '\x0107be86e4a316aecd52d664467746fc900077023f4a96d744f583bac33c12edbefccb7b2d727abbd99a688dec3139cf552a82f71f316447d10555188e0a54ecc5f8dce26106a6a322dae1a3ca3dc108ed97ff7b3c1e9b6a36af1aa8b3a941bc35f19dfbddc6a584'),
	('01a2d78c-8faf-1d50-c9c4-4eaf898ae181', 'user-1', 'turn-done', '\x01c50fc434e7519be7ad10d40915bce3fe9fa4d8bc35d82f121165e89cf66f979d2b1eab2bd74f7213b763b10ddacb45403720e9d2c2d217e6d5468ae540a90077630ad9ff6cc876df40596669bfed6da9627050c594bc058b6720f510be3546a58fffec092a0e77969800f03624075582da93e064712f23a76bd3ce322c9b7560c717e730b0ade167d53f92cdd6ff2b4786da7724657df3debbc0f2f5a556d4c801238c179e7393d32323b2dbb61ac7449a2628cd378174c5d4af8fa9897370f2985eee106e6cb983'),
	('01a2d78c-8ffa-902f-18d3-757313628682', 'user-1', 'turn-done', '\x01f27d02dde1faf4fca23cae865fcbe1cb45ba97296125c1fbfc1c0220913e3705a77bfda190ccb86d76e4c9ea4bee8d16fa91f38f929eefe4ea217c3d84a862efe1824707308db05af118f92291d658a012ac92a2e3197d93065916ea3d28bba7c75c4002f2df0e'),
	('01a2d78c-900c-ff29-1608-7698009101ad', 'user-1', 'turn-done', '\x01fb64730763c890adad54981669c68fc515c199979e858394f0004c51ff8ab4b3751210d5edf6769d16c9008d178efd6f3ba4e3a0013ac9edb31ce370f75bba6d26308cea517962fd703ed2a72774a1615971fde02335ec080a66a516e2ba35fd0fb48b7d7e6046ea20c8d8865f90618d4301c4c080614aa257009cffa26c1b0a23cc96a14eeb063987450f6b622711b7749fbcb80ac7c0e293db0e7c24aab0ad914d0e0098344a75259b0dd51c2dfcb5a0ebd7900f6528db0e74585792dc146b95d49060f8c0b09c'),
	('01a2d78c-906f-9952-8f62-5fa74573ff04', 'user-1', 'turn-done', '\x0191e09b9b2d2b82875110067a1d3e7c54016dfd756b189c7e60194a0423570455468f61053a3c927b99323bc12d95cb9ef12edb5b9d325269f18c1cb39a0f2344e147b460901023c61d31a7dbca26c4a6ce3bebc568dd9bf925ae1aa032726a998dfe70221831ea'),
	('01a2d78c-9097-a049-40df-aec248d1aada', 'user-1', 'turn-done', '\x01df7997f5929ba26da64dae2a0e3ba5ee41127c7df5d1ea51fd85b2690bd391131c234b2fa0d8cdf84b4eed875f9b1db88065af01091ca93a8f46776251ff9c71b95e482fa82a6b5a8b7998d532d56d17dde24651a2642f00bdd321750e2740b36ffb5fc4b2e06003e97f1ad18b66057b08b29f8f29d4e05461c14324174400dd91814672b67de6433de29d9302ce21a4d3c434000df3fede0e387eb9638f0cfc7fba200d774b219b649b6bf0577ee7d927f343d4fd2dc3e491ac782414f7721e679412aaa5ae2db7'),
	('01a2d78c-90dd-e917-6eae-6e4304750201', 'user-1', 'turn-done', '\x01884a4e2fbff2197f16a65481655da1623affcb9193798112cff541e3c172d95866b410b2222f4bfd103cf8c3b1af16d53560a486b29f303adb71082c04aa57f4713e585446b41b26bbf0a2be3c5bda8c92dbf51c0d985dedb06c463e71083480b4eaa944372479'),
	('01a2d78c-9102-6cba-9a77-cf84eb04c1a6', 'user-1', 'turn-done', '\x0114186c0e2a68575fbd2e9fcb3f9e48945826570a53d7238c41ef8011d6ea1d743e5fa62ac27b205821e0469dc29b9975807dec72a2c2e0084b10f41ff4ed009bb24352a01e1697970e1b9616d10200c4aebc24e2259f6296afeb56127821acee54830e4ad8362571adb715968f75f63d8b1a975ea42ca8afdcab1d4f7bf8f053d4c352d98ab11d921fb4e7a569797c10cbcea1853dababed0fcd0865d8e0bab8a2c8172d25c99109c46c8701df5fb0765dcb7701e021711050125704eef788a67d3076a1bca37662'),
	('01a2d78c-9231-b51a-7317-20b5b1018e74', 'user-1', 'turn-done', '\x0151499a3ebc33b1861416f27191d2201dc53264bdbadd6653331349cb94c76ce39998f05f98580b955139b876081187ec53f230588f0fe156865aec3bdd47f79005257899f29130c55278212c773ae33ee4a5cc05e2b71c6216b20f9c2a41dc7abf0f02e9e934391e'),
	('01a2d78c-9246-fdd4-c246-167d10e26799', 'user-1', 'turn-done', '\x01124a2d77b4b3e358abbc6d52662c84c9d5d09879c1f3cfded2f3a8f86518c8aae2a2e0166e3ab579b5eac6cba50548ed21ea7655cf31558b13108e19183dfb2b9a4547862c73b6cc34c742df4ad0ea5e2af9701a4858617f3ea29050199b6e761d60161a97e5cfecef41d39131d60e325b95b6e8dcc656c4192f5c74406e4f2c95ec9bd9e6aacda2506101563628384c1b0d2efc466eaa0f3c9f645a299eefd1cc9430fc60f9f3be559650eeda178071a1326431659d5119bddc4e434f57da966fbe6d7fb536e25e8f'),
	('01a2d78c-92ad-edea-3545-2cbb7c6b28e0', 'user-1', 'turn-done', '\x013d8d5aec5d74cde9fc49dc52d410a0a3f0eb90e95adf033859dfe6d844ac49b7bd7c89695bd6c2150fbdbff414a9cf3178c0ee5fcb5ccb63e86b2638862144fca5619af4006b2778f2f72c645bfd2fc46a7401314b3b4c05e80683c2c1aaa55768212e6f77f1fe89'),
	('01a2d78c-92d8-d9b0-0744-c36c66a29ed4', 'user-1', 'turn-done', '\x010a43e153713c29caa717ab7dbd85ee16ddc717f24603a334c93f68ebf8958d1f9b82b99eef943ac28b65b8d8bdbeb9bf8a318a57fde17072a2f9282a09c34f8c238d680de2444096656374c0bc2459713d00c9749adc2d48a7451c8aac558d0113d1d5acdca8eff5f435fdd4f731bcdaa767e7505f2a12733a77b57ec78425d43930bca89d09ff6bbc646d6035d9f1792723f0509adda1afbcfe20e864a50578fd80aa90b93c84f4fb56396bef18a3942b4bf5042c4483b73f3cd057550378bac9e9b0834193680f4a'),
	('01a2d78c-9328-8cce-9363-c314631277ad', 'user-1', 'turn-done', '\x01e7387e8b7950429907be9f6496cbdf166b53e409034c156d7c38c515ba1a88897c9b2d204da543b33df88ef117d581da0d72ae1d328d1bf0b5f211398767cdff98634159b852de64016ae167ff8ece01abdf9b8d30be36b0507dd6ae0017896125b9e249fd7a91aa'),
	('01a2d78c-9340-b8e0-4530-d97e12e891c0', 'user-1', 'turn-done', '\x01950c957061db7fb999e0a139821b1acecede36466fa0432ab0bda27d806b04191135c11ed5b1f8edc4fad57620c6d491d19f9bb1bb3b3fbbae8a15e3d812c3b12cfda7ed97eba6884c9129a738162c532e7e85e121a50d1519efb6cd0b32597278eb21fd7f6cfd1dca4ed9088a7b24c9ca3c9aac27300eb80b7bc74e14da946f2f4adc109449b1acaa2d56055d527b15257fa0d4c3c4e1176cbebdfc330bb427ad19ba61f952373a60891b5845fa5201a3b6f540e8e5fedc76cbb1d7f93424b2bb5597c87311e843d3'),
	('01a2d78c-9385-6a71-a3c9-fff2a8cfb487', 'user-1', 'turn-done', '\x0119c110570d8e4867cae962b1445ced340b9c272e50d49aa90f2b173d65a121929b645e112b77b43abd0638bf3aa3cfc17d8a823db34b667b30ce5dd4f9fba1d8e4b1ad1c8eb80e3268bf6704ecd446d4cfd85a4214f49bddb36194c846f5c7deacaf9bd609867395'),
	('01a2d78c-9398-c3b3-95bc-8ef0e485c3df', 'user-1', 'turn-done', '\x016811e67ca374d2eb3f5b2d412a275643157189937e18451744c3a267c5d11825ec8b2487b224f22bccd5a6f73f6301282eadfec940d23dffc177770f5fb322971a81ceaa04db7306b0589e1343ff630e13cb9727689bcb4794ee8b1f3b0bea5d46e3c4898feb61fc39b3b744661bf897e16b0bc93f3012915115aeffacff3d1a0abd7d521d2b1db87c096c430776489d27685ade2f2527acdf55fe8e0d2c53b2c77996654b17a65ededb1c887930424b4cd256a7cca37b78cb30308c52fa5dc7d09dd27a2b5d68f503'),
	('01a2d78c-940d-d5ad-7d0c-5092c289fb9b', 'user-1', 'turn-done', '\x01a23b8041f3c7e64237e7c37971c1f0d8d80e2af5b2a78558394d7e159ce7bdfbb3b81197c76e061032af627919fa95f733785105e6e712b80f869dfe5ff9d462df15758e7991c66eb0ede3a91998e5ce3fa3551b122700e9197a47c17f01c56cba28819765599815'),
	('01a2d78c-9434-3940-ea03-4bd1274d740c', 'user-1', 'turn-done', '\x0117eb351e94907727b4e11813f496dda078531bf68e67b439c1e5c4d22f3666c4ef9f2b0697add9507bafc1bdc482bb0281c37d826209ca2062e419d59edb73f5cf36f32d5a6e3c78e5172343a68f18a63df3c967fe375d5dca81f1b8e8ac98a933810c238a9b789e0bcdc568bec668808d54a654a4de860b091dd90b85ff3c310b04bd7fe98e0fd0cfcbd5babb04a9962be5edb461f325925909eea210c12d60ba39367628d6fbb4dee08952bde427f1d1b419ef42598fb261b9bd9981ab4a58c705a9f890ab358721'),
	('01a2d78c-9514-2dc2-be72-dfa100eed369', 'user-1', 'turn-done', '\x01760fd71f9929e8325cacab71ed544ef4ce2849858b73570b7f2aa3b2f9ba2fbe2f62819e2aa380c236671b9f79b2284f8e44329115be6c0310b7236d0d26e40d21cb10a76ad0e366a579c2351f3e99eda160524db2a161b12e63766d8e4c1ae034ddf5663614073e'),
	('01a2d78c-952a-ca41-0dba-0b015a535089', 'user-1', 'turn-done', '\x01ce450120f37235fbc34edbcebf7d16d0b00e47fee30502aa92fa5992a2e4f0a86cf8ea603d3b1985ab8e02a7b2b3c51540a8fcaa3845cf7fb6793c161c01453cc6802a99ba1289fbe159f1b64c4f6bc58f15f96bcd02bd7b52f2d521e395e6fa9c04f063f68bf09b8497d0e7558fd9b6da40d854ebe6c9c8363d7d9f4559d3cb4b3614637dd6e62c9af29744fac9f479e8409b350342057524a28c48bc83dc2de1c9a6d43542b1c903729f918020470ce7f04a63c1a07cddaaa2536cbb36e7da8bfa6787c20aa45b12'),
	('01a2d78c-9574-874d-cde8-1242348d2040', 'user-1', 'turn-done', '\x01fc703c6c64975df47acdc3455159755199cbf769a01186f9ae7cc22a94c49c668625cada332c505d58f53bb984665c0f991ba6f9f04cc3bb606bceee7086e4f63a087aebc6fbfa8d4e467f6f47be3b39f642afb876a2ca999bd89df02ab1d5f7231c10b149ac0092'),
	('01a2d78c-9582-1bc9-af53-177a4882e4ad', 'user-1', 'turn-done', '\x015977060cc7d8e9ab1fad05a9e580eff301d81ed0cb227d2a2370e563a77622fab0a4c9bbe1c72415d5f0926f246c0ce4a24488d77b0e176976c23ed9e433cb23875585f96ad9fba32ff43fb8d8d402d39fecfb15f5f121033a51f6dfad5100e1fc6fbddd9fa17ac0b9ced33d74cbc4ddc7e77fd7ef059c96a71ca4b98cda102db52797c51b1429a92216858ad264f51acde8172baa5aaddfbcb0cf3eff8d9a5d8160c01326ee1c23e43c04579dcb1387d5884c88ee4c0c4cf5a3d32b764ab271391eb0c2673e775a89'),
	('01a2d78c-95ea-6ff8-9b7e-6027516cdf73', 'user-1', 'turn-done', '\x011feb76f4d658c2ac48e7e405e8fbe49190ecd3b759ac861607d9879e2c67b536f4acb70f1d958c608c4de2620fb7c8831752f5c908da6dd2e2203ae459ac339c8971c51a7fad5f8e2a6870d14e57eb21a30d1974b02a47da344545756bef8aca4b6112d8ef04150b'),
	('01a2d78c-9604-7d98-0c2f-15bb4f465681', 'user-1', 'turn-done', '\x0119dcde011afca0236569f21a9a219271c69c5534a0cd07d1f4b58954c8c8b78de8db5e2088ff376ec844c7fd0fc5c04779ee318fde90cc9635fd2a959831f5aea36074073c806e7f910f5c4f70e2849a2fea771e305747479fdd3285eba238b91f8527ff6920ea8df638a3f7e009d63806d63dfdaef39d1aa71d1189a98af6ccbd03d3f2ac74f8011dd45fdb30c5369d340f94a15ea94b0db1d7e867bf1679ff2127211161b975dfb7edfcc8872a5b583cc6b86660000747c26176393bae12d7ff615a05b0ba6cd86f'),
	('01a2d78c-9664-ef78-a690-26fa52acd163', 'user-1', 'turn-done', '\x01dfdd4a232af9874bfe55c2072cdc5b3b3455beabe2dbd645d0a9dcd3606918d75ef177b01f1a7384bfbf9fb4253d92547b9a3ef3dbf3a0b242ebe8f68e6e9fc7523a3b1688822d1f0703dad5d62820ac99a54604872c4520cc3c377252f510ebebc92e62aea05f89'),
	('01a2d78c-967b-36fe-32c0-6c69e6856f0f', 'user-1', 'turn-done', '\x014094600ae57c07e1984aec2869205a3671b7bdc2d93d109a60b2ce841c04bbea9b86890e5ba9c0a491f94c24717c4649880a94724a569581f0866eed8fad249b53fd877a72faabf5a6855c0be8a435c71cb91ff140b2f3ec49add120ad46dd36947042bb4c4d4f0e9b03193188f96b64fa794265b44c857a4c53098216f6d28be21b4a8f3fef74b9f5a901ae609790465cdc835155203aa40b5035a1f7aca972f538ec6ee4a2646941ccc289ccc2b4afc10b716d61549261ca2be362d389e43a08df61f5b7507236ff'),
	('01a2d78c-96df-d6a0-6f83-1458fd45551a', 'user-1', 'turn-done', '\x01dd7264a50fae1b7c5ad426f263fdb68b11fa38244d6a66c947d69568aab51d92939f5f723ca2f935b5097ac4b2b32551bc8dea454b9bf2f92a9cb81923beb36de1e5375d1626ad9b305839cf6ca7d0b3d673daf528fcd753f7ad2c475ecd315c994789e9bdeeebeb'),
	('01a2d78c-96fe-bafa-f347-2b545385519c', 'user-1', 'turn-done', '\x014a3bf9102e7416d897edc9dd10c9b0ea66c7389f8cba15f5ae8071384d584bb81e40c59aafb4cd1c5b91647dd408dce1296bf2f38fe8ed371f69f5c2f5f145dee3d6d6aadac22163d72cef0294ccbddb7c9483132963632ba7a804842803ab3e2ac5d20bbe744b389ed8706b7bed690e9a125b65c6ed4927db15cdd6f45a79212f04a0a648506f626dc6efecbd760a9c156683bf55d391e3c33253c50f62e348d1d4917f0e0f0439ded4a36d038f32cd1b7e8dabb5a4fe8be955671787a51c7aa0717b578ef0b5fe64'),
	('01a2d78c-97a6-c1e0-22ca-88b37929234b', 'user-1', 'turn-done', '\x017f8df2238301f222074b56b959c1c47d4c66b75ca2292526250dff5654c63277f473e1eb936131590af82b7108858dda0696c0c6d9509533f965c84352152045f914cdc4b67b228a4d7c2a66799f53bd674339029dc7db1d43d98529bbddbc069bc8bc4e1d971385'),
	('01a2d78c-97bc-6ffd-19dd-e86a652ab764', 'user-1', 'turn-done', '\x018ad905bd62ebd3da2ead133ea979144c54fca1c4a1e79e23842c35fd4bbc48817023cca461a0a4418fccb3df0b0c108f5e89e739833d6f3dd9e3dacd48b312f8946447618abda4ae67551fd4151f8c46ef07942feb153e786034b295a46fcb2a16d24265bb2737f20f0e4696056a17671a2eb8afaaf30cd632762f2b5f891656e60d8000458ef237fcff06a509aa0e492f3b4532e82bab431c9897b2ddaeab9564e615b662a0116536c9eff46830981b9804c95819109e65b91fee302b62a70f1aad66c318be853979'),
	('01a2d78c-981d-e2f9-db0a-d336c0e70fa8', 'user-1', 'turn-done', '\x0165c11bfcada507e0ff56686c65d7f175ca73631c8341edc73361d435e967c86ed4d08ae60f7e4c12b94823f62a66652acfa3a864e881f343639c596c920df81beb9bcc6045399c01e9000100245728c957aacb72c522bd7ec270b2ad6bfa36e4ace43bc26a2408'),
	('01a2d78c-9838-3221-920b-0b3cd0188b76', 'user-1', 'turn-done', '\x0162d4e1e194d62ad577e208623701233da7be5f97c4a8879e410b3c227f4926c5c0273baefa8ae97855c6848434f5487ad48d894746fb9d3ee7ace94a812eaa4d43a22f9a7d57c3f8828ed5caf6f6ee12c6b06c8020595dbbaf2c7c4f6e5e96f44cb4b713231fe261053a30238cf547de03a9d4d0adea9609111e807983cd1877b7419137b730d996d7975df5338af14fa6373837f1447633d90c3238f397df27778862f8720489e1eadec72fbedc852eb2eabecffebaa37e964cc9d334c46465a3eb237024'),
	('01a2d78c-98f2-5aa1-ab61-5716ec1a4510', 'user-1', 'turn-done', '\x01c9476173ffa3d1d244c990cb50aede55ddb297f09ca1eb0e3d45cdc46731beddff8a28f09d8c17bd287c4abddedbe947a28304e60c0ba8e5ba2b8f015a406ca66cbdc2e67b4d30'),
	('01a2d78c-98f2-e3da-0ff7-468c97e7f72d', 'user-1', 'turn-done', '\x0182ccaad98b1b0fe8c5f226f7790da506b5d25f85f2457ec0056c7cc835b98ac1e6f0e8125915a081c390184d6ae5fc266d775d78dc5a259b85c8e065a73082eb8bb11e9c25cdd8fadd4a74957e5f141382614dcd587dd421be42c13a683ddee13ccc191b298075e2aacb9366aff54287'),
	('01a2d78c-9978-d216-b01e-e6797e6d1b81', 'user-1', 'turn-done', '\x01c23c0e3cee01d62d8d9635865071dea5c7148e50b3697e28f3e2849e3ddce8448581de992c04b0658672a002e3c7d9e7a3353d3d1d85473cf89f867fcf95f205301824ecbce7479f45d7296c8c067c83839352be2180079f48872908fecbbc4fa0047519e665fa49e5dafc399942d983c95c9e2561af5b129c4121ac36c912533ecf985f426dcfc4b1b7637bac325aeaa1f8c993c7b9272bf71e49e29bcd76910afcf0f2385d846d01e1d832fb13da4979269c909c38f7bd19282901d9abb450e899c0669e411a7f121489955f07111cb19b'),
	('01a2d78c-99f5-86f7-d363-914754baf14a', 'user-1', 'turn-done', '\x01bf98e53b72a555940bab32ce56949e2349aa8c2a6b3bf94c356cd2c7366f84127aa3d53d1a661786932d0f45af54cf48de359615cc5b72fc75c04b15d59a961a4d9b629d1e88302c7aa79c1c4f17c912d7bc6d95213c546a6dce533257f0f7512b55e94a98c41417fde55c618022ac79700d'),
	('01a2d78c-99f5-ecce-2c2c-9c2e0ac693ea', 'user-1', 'turn-done', '\x01331b98bc6d5d46c049976066767f483d7b0673267b5db260283f4a1aa5883f2990c09c971f202c5376b797fe5ef4d488002864734b2775ac471c000a2ca9eb943e5f80d03ae8604ba6'),
	('01a2d78c-9a94-db31-4daa-6ae6c0f42b1c', 'user-1', 'turn-done', '\x0155ff41d9b9d476643b8b3d5c9d439e49dc4289debe9429130390d392d56610a9136ad347f026a79bf2529d2bdc4b43dfb4ae056c7473a909f872cac8ce6c3cb7ba3f84d4db76d7d59000de2ed349f6b7c958b1b90d892935eee4538a451a2e5d672dcc036ed9ebc2b665676bdcfbf6edebdca3dce5929d639c57f2a0a46a03a772e82f98fa44ec4184fbaa008ae744c55b4f6d43fea1b67768bb3d1099bccea28bc728cb4cc085d33c1f28e6e6683d229cc555a1bef036887042589066fcc917dcf7546542c8b2a377ef50954e28609399cc986b'),
	('01a2d78c-9add-732e-e2ae-8e6b4458282f', 'user-1', 'turn-done', '\x013890cc7a9e0a3a1786c9f2db891f3697ed4d81e00e09db4a154b9741cfba0becc105ce6b11f23bfe758e480eaa73b2c0c8a932ef3df585a3cefe83cc75e18ff53998d6bdd72d4768bb7a08b0be5e9025bf45324de6765409f5ee4d1fff20e7bf9e0cf8ada1dc033b5406'),
	('01a2d78c-9add-a713-ca6e-f2a011604c6e', 'user-1', 'turn-done', '\x01990e975b776b5fc294c572af3c66e6346179fa1f7ab8dc08e2a6bde0cee2b94cfecd63b98ab681f59d7a7858eb6a19fcfabdde8b3ceca7ccba5e3c8da9ccc45721'),
	('01a2d78c-9d5c-6607-df8d-a90537c34ff2', 'user-1', 'turn-open', '\x01f27b5e9c0b34641516e7a0de40bfc4419a506c15563e433821836cddeacbad46ded72600ca3ae5c6bd6a3af6ce8a2cb673feaab4345a8986b921f4ea9929'),
	('01a2d78c-9d7c-fc75-927d-715691eac054', 'user-1', 'turn-open', '\x017d5d48a653b3c4d958a28633f9648d4a96d2ace5806f8d92ba122a9b21b16bea493572e852c0bc335fc626aab5b5beb6b8290b0023ef8478db081885add38445f6003979aeb43e5bd182a1d4605c015266eb62903643be15d8e125c4eb060ee4cbd16e8f42aec7c2ee3d'),
	('01a2d78c-9dfc-34ac-f272-d853622ff7ea', 'user-1', 'turn-open', '\x01b407e2b78a14b28eea0ccaa5ed4be09995478e2818cd5b088ccaf3bed1788fbfa9dd80b10ee86f9268181be993162a07d658fc7e6982c80863816fb55d2895f5d4e279ac2349e68b7103eafa9d29de3e828313c0382c5c9fc9f14ec2b93acfe4301a2effdd03bb752cecb21b'),
	('01a2d78c-9ea9-62c3-9826-aed708272b8c', 'user-1', 'turn-waiting', '\x010080d26d55a8c6a6526fb3aaa1dfc5008f8621ea18d9830b2dd03e2482315bd13d12eae2b849d56218ddc36994d8f857adb6b9f7aea9b6e7c7f7320e8b9c'),
	('01a2d78c-9ed4-cbd5-3db0-66a1c0e06b25', 'user-1', 'turn-waiting', '\x01536911a19dbefa4c61ebf1a17220414985388b84afd0150196eacbb0d26827c36eb907fda0b47cc6074518723455064eac99e6e3589db6e3805ad667693e7b032cff8ad5ed6da3b9a73bc62d0a4fe10b878f83f58e7c964db4f5491a8645bb3609235977280b5defb5b1ab46ef'),
	('01a2d78c-9ed4-0d06-7fa2-a8d0fcae0d4d', 'user-1', 'turn-waiting', '\x0150ac35ec939ef27e9bb778283fe69668db8c515fe688df9349ebdc3aad91f04714e3a9974e6c95673e7e485297eb989e0e182d064cc1ee11ca4cf1fdfea10c2047a7a379'),
	('01a2d78c-9f58-1568-8c52-ae1ee3392322', 'user-1', 'turn-open', '\x014bb2c1dab316d37ae26692f49415760312ea30f9413a65c0cf0bb5a394a0acebc0bcd56b432ef70af997e54add19fa26b06cec96e6525d2b382b9dc5559378cb80de1b2f5a69e6545ed0ae28f9e4bd870e92f87a62eec79b114a5b78b956805a41a7528ea23f7e2d736ace05b213ed4a29f3227c651b6165b26412');


--
-- Data for Name: onceward_presence; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_presence VALUES
	('c43c96ed-c61a-4b41-847b-46406b69841e', 1798912647007);


--
-- Data for Name: onceward_projections; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_projections VALUES
	('calls', 1, 1, 'live', 139, 1798912647164, 'calls turns terms'),
	('activity', 1, 1, 'live', 139, 1798912647169, 'open minutes hours'),
	('merkle', 1, 1, 'live', 139, 1798912647171, 'tiles');


--
-- Data for Name: onceward_retiring_payloads; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: onceward_settings; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.onceward_settings VALUES
	('log', '\x6461746162617365'),
	('secret', '\x010976681451b89dc3d2c4f8048c773637434830097cd49d4bf7b3ded9de7c9cef44babaac68806be5673ec1afba1e0ca6411f8ca69d86dd06b08dae45cf45be4afa2b8a1b4c48a77c');


--
-- Name: onceward_migrations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.onceward_migrations_id_seq', 4, true);


--
-- Name: onceward_activity_v1_g1_hours onceward_activity_v1_g1_hours_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_activity_v1_g1_hours
    ADD CONSTRAINT onceward_activity_v1_g1_hours_pkey PRIMARY KEY (start);


--
-- Name: onceward_activity_v1_g1_minutes onceward_activity_v1_g1_minutes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_activity_v1_g1_minutes
    ADD CONSTRAINT onceward_activity_v1_g1_minutes_pkey PRIMARY KEY (start);


--
-- Name: onceward_activity_v1_g1_open onceward_activity_v1_g1_open_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_activity_v1_g1_open
    ADD CONSTRAINT onceward_activity_v1_g1_open_pkey PRIMARY KEY (id);


--
-- Name: onceward_calls_v1_g1_calls onceward_calls_v1_g1_calls_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_calls_v1_g1_calls
    ADD CONSTRAINT onceward_calls_v1_g1_calls_id_key UNIQUE (id);


--
-- Name: onceward_calls_v1_g1_calls onceward_calls_v1_g1_calls_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_calls_v1_g1_calls
    ADD CONSTRAINT onceward_calls_v1_g1_calls_pkey PRIMARY KEY (number);


--
-- Name: onceward_calls_v1_g1_terms onceward_calls_v1_g1_terms_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_calls_v1_g1_terms
    ADD CONSTRAINT onceward_calls_v1_g1_terms_pkey PRIMARY KEY (term);


--
-- Name: onceward_calls_v1_g1_turns onceward_calls_v1_g1_turns_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_calls_v1_g1_turns
    ADD CONSTRAINT onceward_calls_v1_g1_turns_pkey PRIMARY KEY (id);


--
-- Name: onceward_checkpoints onceward_checkpoints_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_checkpoints
    ADD CONSTRAINT onceward_checkpoints_pkey PRIMARY KEY (name);


--
-- Name: onceward_events onceward_events_by_stream; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_events
    ADD CONSTRAINT onceward_events_by_stream UNIQUE (stream, version);


--
-- Name: onceward_events onceward_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_events
    ADD CONSTRAINT onceward_events_pkey PRIMARY KEY ("position");


--
-- Name: onceward_head onceward_head_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_head
    ADD CONSTRAINT onceward_head_pkey PRIMARY KEY (one);


--
-- Name: onceward_merkle_v1_g1_tiles onceward_merkle_v1_g1_tiles_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_merkle_v1_g1_tiles
    ADD CONSTRAINT onceward_merkle_v1_g1_tiles_pkey PRIMARY KEY (id);


--
-- Name: onceward_merkle_v1_g1_tiles onceward_merkle_v1_g1_tiles_start_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_merkle_v1_g1_tiles
    ADD CONSTRAINT onceward_merkle_v1_g1_tiles_start_key UNIQUE (start);


--
-- Name: onceward_migrations onceward_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_migrations
    ADD CONSTRAINT onceward_migrations_pkey PRIMARY KEY (id);


--
-- Name: onceward_retiring_payloads onceward_payloads_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_retiring_payloads
    ADD CONSTRAINT onceward_payloads_pkey PRIMARY KEY (id);


--
-- Name: onceward_presence onceward_presence_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_presence
    ADD CONSTRAINT onceward_presence_pkey PRIMARY KEY (device);


--
-- Name: onceward_projections onceward_projections_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_projections
    ADD CONSTRAINT onceward_projections_pkey PRIMARY KEY (name, generation);


--
-- Name: onceward_payloads onceward_retiring_payloads_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_payloads
    ADD CONSTRAINT onceward_retiring_payloads_pkey PRIMARY KEY (id);


--
-- Name: onceward_settings onceward_settings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.onceward_settings
    ADD CONSTRAINT onceward_settings_pkey PRIMARY KEY (name);


--
-- Name: onceward_payloads_owner_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX onceward_payloads_owner_id_idx ON public.onceward_retiring_payloads USING btree (owner, id) WHERE (owner <> ''::text);


--
-- Name: onceward_projections_one_each; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX onceward_projections_one_each ON public.onceward_projections USING btree (name, version, state) WHERE (state = ANY (ARRAY['live'::text, 'building'::text]));


--
-- Name: onceward_retiring_payloads_owner_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX onceward_retiring_payloads_owner_id_idx ON public.onceward_payloads USING btree (owner, id) WHERE (owner <> ''::text);


--
-- PostgreSQL database dump complete
--


