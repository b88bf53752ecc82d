-- Both dialects take this. It has several parents, a bridge, a composite foreign key, a
-- nullable key, a self-reference, an empty table and a view.
CREATE TABLE regions (code VARCHAR(2) PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  email VARCHAR(40) NOT NULL,
  region VARCHAR(2) REFERENCES regions,
  referrer INTEGER REFERENCES customers (id) ON DELETE SET NULL,
  born DATE CHECK (born >= '1900-01-01'),
  active BOOLEAN NOT NULL DEFAULT TRUE
);
CREATE UNIQUE INDEX one_address ON customers (email);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers ON DELETE CASCADE,
  placed TIMESTAMP NOT NULL,
  total NUMERIC(8, 2) NOT NULL,
  status VARCHAR(10) NOT NULL CHECK (status IN ('new', 'paid')),
  CONSTRAINT sane CHECK (total BETWEEN -1 AND 1000)
);
CREATE INDEX by_customer ON orders (customer_id, placed DESC);
CREATE TABLE lines (order_id INTEGER REFERENCES orders, place INTEGER, weight DOUBLE PRECISION, PRIMARY KEY (order_id, place));
CREATE TABLE refunds (order_id INTEGER NOT NULL, place INTEGER NOT NULL, FOREIGN KEY (order_id, place) REFERENCES lines);
CREATE TABLE coupons (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers);
CREATE VIEW paid AS SELECT * FROM orders WHERE status = 'paid';
