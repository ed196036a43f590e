-- +goose Up
-- Columns named summary, pending, state and data are encrypted. Those that end in _hash are keyed hashes.
CREATE TABLE replicas (
    process TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL,
    stopped BOOLEAN NOT NULL
);

CREATE TABLE calls (
    call_key   TEXT PRIMARY KEY,
    tenant     TEXT NOT NULL,
    call_id    TEXT NOT NULL,
    agent_id   TEXT NOT NULL,
    listed     BOOLEAN NOT NULL,
    stage      BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    reason     TEXT NOT NULL,
    from_hash  TEXT NOT NULL,
    to_hash    TEXT NOT NULL,
    summary    BLOB NOT NULL,
    pending    BLOB NOT NULL
);
CREATE INDEX calls_by_time ON calls (tenant, started_at, call_key);
CREATE INDEX calls_by_id ON calls (tenant, call_id, started_at, call_key);
CREATE INDEX calls_by_agent ON calls (tenant, agent_id, started_at, call_key);
CREATE INDEX calls_by_reason ON calls (tenant, reason, started_at, call_key);
CREATE INDEX calls_by_from ON calls (tenant, from_hash, started_at, call_key);
CREATE INDEX calls_by_to ON calls (tenant, to_hash, started_at, call_key);
CREATE INDEX calls_by_end ON calls (ended_at) WHERE ended_at > 0;
CREATE INDEX calls_by_expiry ON calls (expires_at) WHERE expires_at > 0;

-- What a call needs in order to go on. It is written at every turn, and so is kept apart.
CREATE TABLE live_calls (
    name_hash  TEXT PRIMARY KEY,
    point_hash TEXT NOT NULL,
    call_key   TEXT NOT NULL UNIQUE,
    holder     TEXT NOT NULL,
    lease      TEXT NOT NULL,
    version    BIGINT NOT NULL,
    grace      BIGINT NOT NULL,
    closed_at  BIGINT NOT NULL,
    state      BLOB NOT NULL
);
CREATE INDEX live_calls_by_point ON live_calls (point_hash) WHERE point_hash <> '';
CREATE INDEX live_calls_by_holder ON live_calls (holder, closed_at);

-- A call has one record for each agent that it was with, in parts that start at an offset.
CREATE TABLE record_parts (
    call_key TEXT NOT NULL,
    leg      BIGINT NOT NULL,
    start    BIGINT NOT NULL,
    data     BLOB NOT NULL,
    PRIMARY KEY (call_key, leg, start)
);

CREATE TABLE outbox (
    call_key   TEXT NOT NULL,
    number     BIGINT NOT NULL,
    target     BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    data       BLOB NOT NULL,
    PRIMARY KEY (call_key, target, number)
);

CREATE TABLE intents (
    name_hash  TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX intents_by_expiry ON intents (expires_at);
