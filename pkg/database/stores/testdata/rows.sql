INSERT INTO regions VALUES ('EU', 'Europe'), ('AS', 'Asia');
INSERT INTO customers VALUES
  (1, 'a@example.org', 'EU', NULL, '1980-02-29', TRUE),
  (2, 'b@example.org', 'AS', 1, NULL, FALSE),
  (5, 'c@example.org', NULL, 1, '2001-12-31', TRUE);
INSERT INTO orders VALUES
  (10, 2, '2024-01-31 10:20:30', 12.5, 'paid'),
  (11, 2, '2024-02-13 00:00:00', 0.99, 'new'),
  (12, 5, '2024-03-14 23:59:59', 100, 'paid');
INSERT INTO lines VALUES (10, 1, 0.1), (10, 2, NULL), (12, 1, 1234567.125);
INSERT INTO refunds VALUES (10, 2), (12, 1);
