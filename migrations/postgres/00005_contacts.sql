-- +goose Up

-- adapters/postgres/presence.go explains these. seen is when the node last heard from
-- any device, and round counts its writes.
CREATE TABLE onceward_nodes (
    id    text COLLATE "C" PRIMARY KEY,
    round bigint NOT NULL,
    seen  bigint NOT NULL
) WITH (fillfactor = 10);

-- A row says that the device is in touch with the node.
CREATE TABLE onceward_contacts (
    device text COLLATE "C",
    node   text COLLATE "C",
    PRIMARY KEY (device, node)
);
