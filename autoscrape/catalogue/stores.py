"""A store of a mall, whose earlier runs were recorded under the mall's host."""

from __future__ import annotations

import sqlite3

from autoscrape.urls.site import Site


def take_over_from_mall(db: sqlite3.Connection, store: Site) -> None:
    """On its first run a store gets its products, with their past."""
    mall = store.host
    if db.execute("SELECT 1 FROM site_runs WHERE site = ?", [store]).fetchone():
        return
    products = db.execute("SELECT id, page_url FROM products WHERE site = ?", [mall]).fetchall()
    own = [(store, product) for product, url in products if store.names(url or "")]
    db.executemany("UPDATE products SET site = ? WHERE id = ?", own)
    others = db.execute("SELECT 1 FROM site_runs WHERE site > ? AND site < ?", mall.range_of_stores)
    # Runs that merged several stores' goods cannot tell what is new in one of them.
    if own and len(own) == len(products) and not others.fetchone():
        for table in ("site_runs", "changes", "unread"):
            db.execute(f"UPDATE {table} SET site = ? WHERE site = ?", (store, mall))
