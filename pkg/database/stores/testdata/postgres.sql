CREATE SCHEMA sales;
CREATE TYPE sales.mood AS ENUM ('sad', 'it''s fine', 'NA');
CREATE DOMAIN positive AS numeric(6, 2) CHECK (VALUE > 0);
CREATE DOMAIN price AS positive NOT NULL CHECK (VALUE < 500);
CREATE SEQUENCE shared;
CREATE TYPE pair AS (a int, b int);
CREATE TABLE people (
  id smallint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, ticket bigint DEFAULT nextval('shared'), token uuid UNIQUE DEFAULT gen_random_uuid(),
  mood sales.mood NOT NULL DEFAULT 'sad', fee price, cash money, initials char(4), host inet, card macaddr,
  seen timestamptz, until date NOT NULL, wakes timetz, waited interval, score real NOT NULL,
  doc jsonb NOT NULL, tags text[], photo bytea, span int4range, bits bit(3), spot point, odd pair
);
CREATE TABLE sales.visits (id serial, day date, person smallint REFERENCES people, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE sales.early PARTITION OF sales.visits FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE sales.late PARTITION OF sales.visits DEFAULT;
COMMENT ON CONSTRAINT visits_person_fkey ON sales.visits IS 'who''s there';
CREATE MATERIALIZED VIEW everybody AS SELECT id FROM people;
