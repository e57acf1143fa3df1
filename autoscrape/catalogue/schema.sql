-- The manual describes the public columns. Those after a "Private" comment are ours.
CREATE TABLE runs (id INTEGER PRIMARY KEY, started_at TEXT, ended_at TEXT, outcome TEXT);

CREATE TABLE site_runs (
    site TEXT, run INTEGER, origin TEXT, products INTEGER, complete INTEGER, trouble TEXT, at TEXT,
    -- Private. `serial` gives the order of writing, which overlapping runs do not share.
    serial INTEGER, token TEXT, setup TEXT, has_explored INTEGER, has_lied INTEGER,
    cards_mislead INTEGER,
    PRIMARY KEY (site, run)) WITHOUT ROWID;

CREATE TABLE products (
    id INTEGER PRIMARY KEY, site TEXT, key TEXT, url TEXT, variant TEXT, name TEXT, sku TEXT,
    gtin TEXT, price TEXT, currency TEXT, availability TEXT, page_url TEXT, origin TEXT,
    first_seen TEXT, last_run INTEGER, gone INTEGER DEFAULT 0, last_seen TEXT,
    regular_price TEXT, confidence REAL, brand TEXT, mpn TEXT, condition TEXT,
    tax_included INTEGER, stock_seen TEXT,
    -- Private.
    checked_at TEXT, missing_since TEXT, setup TEXT, is_untold INTEGER DEFAULT 0, watched_at TEXT,
    UNIQUE (site, key));

CREATE TABLE observations (
    id INTEGER PRIMARY KEY, product INTEGER, run INTEGER, at TEXT,
    price TEXT, regular_price TEXT, currency TEXT, availability TEXT, confidence REAL);
CREATE INDEX observations_by_product ON observations (product);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY, product INTEGER, site TEXT, run INTEGER, at TEXT, change TEXT,
    old TEXT, new TEXT, currency TEXT, confidence REAL, doubt TEXT);
CREATE INDEX changes_of_run ON changes (site, run);
CREATE INDEX changes_of_product ON changes (product);

CREATE TABLE articles (site TEXT, key TEXT, run INTEGER, PRIMARY KEY (site, key)) WITHOUT ROWID;

-- A 304 or an unchanged card lets a later night export the items of these pages.
CREATE TABLE pages (
    key TEXT PRIMARY KEY, site TEXT, read_at TEXT, price TEXT, availability TEXT,
    etag TEXT, modified TEXT, fingerprint TEXT, vary TEXT, items BLOB);
CREATE INDEX pages_of_site ON pages (site, read_at);

-- Each card led to a page, and had these looks when that was read.
CREATE TABLE cards (
    site TEXT, key TEXT, page TEXT, is_own INTEGER, looks TEXT, is_sold_out INTEGER, read_at TEXT,
    PRIMARY KEY (site, key)) WITHOUT ROWID;
CREATE INDEX cards_of_page ON cards (site, page);

-- These links led to lists or to no product. One that was not worth a request has no URL.
CREATE TABLE links (
    site TEXT, key TEXT, url TEXT, pages INTEGER, is_needed INTEGER, met_at TEXT, tried_at TEXT,
    PRIMARY KEY (site, key)) WITHOUT ROWID;

-- These pages were promised and never read, so what they show one day is not new.
CREATE TABLE unread (site TEXT, key TEXT, PRIMARY KEY (site, key)) WITHOUT ROWID;

-- These sites belong to runs that have not written them.
CREATE TABLE pending (site TEXT, origin TEXT, run INTEGER, PRIMARY KEY (site, origin)) WITHOUT ROWID;

-- The site was crawled on some day between these runs, and the product was not seen.
CREATE TABLE gaps (product INTEGER, after INTEGER, before INTEGER);
CREATE INDEX gaps_of_product ON gaps (product);

-- The user has said whether each offer is that product of the catalogue.
CREATE TABLE decisions (
    product_key TEXT, url TEXT, variant TEXT, is_same INTEGER,
    PRIMARY KEY (product_key, url, variant));

-- A line is emptied once it has been sent.
CREATE TABLE alerts (address TEXT, subject TEXT, line TEXT, PRIMARY KEY (address, subject));
