-- The audit table for event schema 1, shared by the Python and JavaScript Postgres sinks.
--
-- Each column is named after a field of the event, so a sink writes a batch with one statement
-- and one parameter, a JSON array of events:
--
--   insert into paritygate_audit
--   select * from jsonb_populate_recordset(null::paritygate_audit, $1::jsonb);
--
-- No column holds customer text. A missing row proves nothing: sinks drop events before they
-- would delay a customer.

create table if not exists paritygate_audit (
    schema      integer     not null,
    time        timestamptz not null,
    "check"     text        not null,
    side        text        not null,
    decision    text        not null,
    enforced    boolean     not null,
    blocked     boolean     not null,
    rules       text[]      not null,
    categories  text[]      not null,
    signals     text[]      not null,
    checked     text[]      not null,
    decided_by  text,
    reason      text,
    score       integer,
    policy      text        not null,
    runtime     text        not null,
    latency_us  bigint      not null,
    context     jsonb       not null,
    text_hash   text
);

alter table paritygate_audit add column if not exists policy_stale_seconds bigint;

create index if not exists paritygate_audit_time on paritygate_audit (time);

-- Supabase serves every table of the public schema over HTTP, to the roles `anon` and
-- `authenticated`. With row security on, only the table's owner can read it, and any role but those
-- two can write to it once it has `grant insert`.
alter table paritygate_audit enable row level security;

drop policy if exists paritygate_audit_insert on paritygate_audit;
create policy paritygate_audit_insert on paritygate_audit
    for insert with check (current_user not in ('anon', 'authenticated'));
