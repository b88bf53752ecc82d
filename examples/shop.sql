-- A made-up shop, to try Ebb on a database. No person or shop is behind it.
--
--     sqlite3 shop.sqlite < examples/shop.sql

CREATE TABLE products (
  id    INTEGER PRIMARY KEY,
  name  TEXT NOT NULL UNIQUE,
  price NUMERIC(8, 2) NOT NULL
);
CREATE TABLE customers (
  id        INTEGER PRIMARY KEY,
  name      TEXT NOT NULL,
  email     TEXT NOT NULL UNIQUE,
  segment   TEXT NOT NULL CHECK (segment IN ('home', 'trade')),
  signed_up DATE NOT NULL
);
CREATE TABLE orders (
  id          INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  ordered     DATE NOT NULL,
  total       NUMERIC(8, 2) NOT NULL
);
CREATE TABLE order_lines (
  order_id   INTEGER NOT NULL REFERENCES orders (id),
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity   INTEGER NOT NULL CHECK (quantity > 0),
  price      NUMERIC(8, 2) NOT NULL,
  PRIMARY KEY (order_id, product_id)
);

-- SQLite's random() takes no seed, so the numbers come from a Lehmer generator.
CREATE TEMP TABLE random AS
WITH RECURSIVE r (i, x) AS (VALUES (1, 20250106) UNION ALL SELECT i + 1, x * 48271 % 2147483647 FROM r WHERE i < 20000)
SELECT i, x FROM r;
CREATE INDEX temp.random_i ON random (i);

INSERT INTO products (name, price) VALUES
  ('tea', 6.25), ('coffee', 8.5), ('mug', 11), ('strainer', 4.75), ('teapot', 32), ('kettle', 58), ('grinder', 44.5), ('tray', 19);

INSERT INTO customers
SELECT i, given || ' ' || family, lower(given || '.' || family) || '@example.org',
       iif(x / 100 % 4 = 0, 'trade', 'home'), date('2024-01-01', (x / 400 % 365) || ' days')
FROM (SELECT i, x,
        '["Anna", "Carlos", "David", "Elena", "Fatima", "Grace", "Hugo", "Ivan", "James", "Julia", "Maria",
          "Nina", "Omar", "Priya", "Robert", "Sofia", "Thomas", "Wei", "Yusuf"]' ->> (i % 19) AS given,
        '["Brown", "Chen", "Garcia", "Khan", "Martin", "Novak", "Patel", "Rossi", "Silva", "Smith", "Weber"]' ->> (i % 11) AS family
      FROM random WHERE i <= 200);

-- Trade customers order more often, and more at a time.
INSERT INTO orders (customer_id, ordered, total)
SELECT c.id, date(signed_up, (x / 100 % 365) || ' days') AS ordered, 0
FROM customers AS c JOIN random ON i BETWEEN 200 + 10 * c.id AND 209 + 10 * c.id
WHERE x % 100 < iif(segment = 'trade', 60, 20)
ORDER BY ordered, i;

INSERT INTO order_lines
SELECT o.id, p.id, 1 + x / 100 % iif(segment = 'trade', 12, 2), price
FROM orders AS o JOIN customers AS c ON c.id = customer_id JOIN products AS p JOIN random ON i = 3000 + 8 * o.id + p.id
WHERE x % 100 < 40 / p.id OR p.id = 1 + o.id % 3;

UPDATE orders SET total = (SELECT sum(quantity * price) FROM order_lines WHERE order_id = orders.id);
