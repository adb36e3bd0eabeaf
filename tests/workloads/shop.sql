-- Inserts, an index, a join, grouping, sorting, strings and updates, in memory.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, note TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
INSERT INTO customers SELECT i, 'name' || i, 'city' || (i % 50) FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
INSERT INTO orders SELECT i, 1 + i * 7919 % 2000, i * 31 % 997 / 4.0, hex(i * i) FROM n;
CREATE INDEX by_customer ON orders(customer);
SELECT city, count(*), sum(amount) FROM orders JOIN customers ON customer = customers.id
GROUP BY city ORDER BY 3 DESC;
SELECT count(DISTINCT note) FROM orders WHERE note LIKE '%33%';
UPDATE orders SET amount = amount + 1 WHERE customer % 3 = 0;
DELETE FROM orders WHERE id % 5 = 0;
SELECT max(total) FROM (SELECT sum(amount) AS total FROM orders GROUP BY customer);
