-- The tables of format 1 have the prefix `old_` here. Its stored pages are left behind, since
-- they are only a cache and no later release trusts them.
INSERT INTO runs SELECT * FROM old_runs;

INSERT INTO site_runs (site, run, origin, products, complete, trouble, at, serial, has_explored)
SELECT site, run, origin, products, complete,
       CASE WHEN NOT complete THEN 'pages were left' END,
       coalesce(ended_at, started_at), run, complete
FROM old_site_runs LEFT JOIN old_runs ON id = run;

INSERT INTO products (
    id, site, key, url, variant, name, sku, gtin, price, currency, availability, page_url, origin,
    first_seen, last_run, gone, last_seen)
SELECT p.id, site, key, url, variant, name, sku, gtin, price, currency, availability, page_url,
       origin, first_seen, last_run, gone, max(first_seen, coalesce(started_at, ''))
FROM old_products p LEFT JOIN old_runs r ON r.id = last_run;

INSERT INTO changes SELECT *, NULL, NULL FROM old_changes;

-- Format 1 kept only changes. A value at any moment is what its next change began from, or
-- what its last one led to, or else the product's.
WITH moments AS (
    SELECT id AS product, NULL AS run, first_seen AS at, 0 AS change FROM products
    UNION ALL
    SELECT product, run, max(at), max(id) FROM changes WHERE change != 'gone' GROUP BY product, run
),
sources AS (
    SELECT m.*,
        (SELECT max(id) FROM changes c WHERE c.product = m.product AND c.run = m.run
         AND c.change IN ('price', 'new')) AS own,
        (SELECT min(id) FROM changes c WHERE c.product = m.product AND c.id > m.change
         AND c.change IN ('price', 'gone')) AS next,
        (SELECT old FROM changes c WHERE c.product = m.product AND c.id > m.change
         AND c.change = 'stock' ORDER BY id LIMIT 1) AS stock
    FROM moments m
)
INSERT INTO observations (product, run, at, price, currency, availability)
SELECT s.product, s.run, s.at, coalesce(own.new, next.old, p.price),
       coalesce(own.currency, next.currency, p.currency), coalesce(s.stock, p.availability)
FROM sources s JOIN products p ON p.id = s.product
LEFT JOIN changes own ON own.id = s.own LEFT JOIN changes next ON next.id = s.next
WHERE s.change OR NOT EXISTS (SELECT 1 FROM changes c WHERE c.product = p.id AND c.at <= s.at)
ORDER BY s.product, s.change;

-- A price that was held back had been seen. The next run reports it, if it still holds.
INSERT INTO observations (product, run, at, price, currency, availability)
SELECT p.id, p.last_run, p.last_seen, held_price, held_currency, p.availability
FROM old_products JOIN products p USING (id) WHERE held_price IS NOT NULL;
