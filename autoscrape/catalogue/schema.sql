CREATE TABLE runs (id INTEGER PRIMARY KEY, started_at TEXT, ended_at TEXT, outcome TEXT);
CREATE TABLE site_runs (
    site TEXT, run INTEGER, origin TEXT, products INTEGER, complete INTEGER,
    PRIMARY KEY (site, run)) WITHOUT ROWID;
CREATE TABLE products (
    id INTEGER PRIMARY KEY, site TEXT, key TEXT, url TEXT, variant TEXT, name TEXT, sku TEXT,
    gtin TEXT, price TEXT, currency TEXT, availability TEXT, page_url TEXT, origin TEXT,
    first_seen TEXT, last_run INTEGER, gone INTEGER DEFAULT 0, held_price TEXT, held_currency TEXT,
    UNIQUE (site, key));
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, product INTEGER, site TEXT, run INTEGER, at TEXT, change TEXT,
    old TEXT, new TEXT, currency TEXT);
CREATE INDEX changes_by_run ON changes (site, run);
CREATE INDEX changes_by_product ON changes (product);
CREATE TABLE pages (key TEXT PRIMARY KEY, etag TEXT, modified TEXT, fingerprint TEXT, items BLOB);
CREATE TABLE sightings (
    site TEXT, run INTEGER, key TEXT, url TEXT, variant TEXT, name TEXT, sku TEXT, gtin TEXT,
    price TEXT, currency TEXT, availability TEXT, page_url TEXT, at TEXT,
    PRIMARY KEY (site, run, key)) WITHOUT ROWID;
CREATE TABLE fates (
    site TEXT, run INTEGER, page TEXT, moved_to TEXT, PRIMARY KEY (site, run, page)) WITHOUT ROWID;
