-- +goose Up
-- Times are Unix milliseconds. Columns named state, session and data are encrypted.
CREATE TABLE data_key (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    wrapped BLOB NOT NULL
);

CREATE TABLE api_keys (
    id         TEXT PRIMARY KEY,
    hash       BLOB NOT NULL UNIQUE,
    tenant     TEXT NOT NULL,
    name       TEXT NOT NULL,
    voice_only BOOLEAN NOT NULL,
    edit       BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE flows (
    version TEXT PRIMARY KEY,
    data    BLOB NOT NULL
);

CREATE TABLE threads (
    id           TEXT PRIMARY KEY,
    tenant       TEXT NOT NULL,
    user_id      TEXT NOT NULL,
    agent_id     TEXT NOT NULL,
    flow_version TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    status       TEXT NOT NULL,
    version      BIGINT NOT NULL,
    sequence     BIGINT NOT NULL,
    state        BLOB NOT NULL,
    session      BLOB NOT NULL
);
CREATE INDEX threads_by_owner ON threads (tenant, user_id, created_at, id);

-- Rows of these two tables are written and deleted only with their thread's row locked.
CREATE TABLE events (
    thread_id TEXT NOT NULL,
    sequence  BIGINT NOT NULL,
    run_id    TEXT NOT NULL,
    kind      TEXT NOT NULL,
    data      BLOB NOT NULL,
    PRIMARY KEY (thread_id, sequence)
) WITHOUT ROWID;

CREATE TABLE receipts (
    thread_id TEXT NOT NULL,
    name      TEXT NOT NULL,
    data      BLOB NOT NULL,
    PRIMARY KEY (thread_id, name)
) WITHOUT ROWID;
