"""What class names and ids tell about a node."""

from __future__ import annotations

import re
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, Implementation

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_MAX_LENGTH = 200
# A hint gathers the many spellings of one idea, so that a rare spelling counts too.
# An underscore is the edge of a word.
_HINTS = {
    "price": "price _prc_ preis prix precio preco prezzo _cena prijs fiyat amount money kakaku "
    "_cost",
    "old": "_old _was_ _before_ _prev_ previous _rrp _msrp _uvp _mrp retail consumer _market_ "
    "_org_ _orig strike compare crossed through listprice list_price wasprice price_list_ barre "
    "_risc tachado streich",
    "regular": "regular _reg_ normal standard",
    "sale": "sale special current final _now_ _new_ _our actual _sell_ selling _offer_ reduced",
    "save": "save saving discount percent badge",
    "aside": "ship deliver instalment installment parcel financ month _unit _per_ point "
    "reward coupon",
    "subscription": "subsc selling_plan autoship",
    "name": "title name heading headline _ttl_ _tit_ subject",
    "product": "_prod product _pdp goods _item _prd artikel",
    "main": "_main primary detail summary _info essential",
    "buy": "addto add_to _buy purchase _atc_ addcart add_cart",
    "basket": "minicart _cart_ basket checkout _bag_",
    "related": "relate relation recomm _rec_ _recs_ upsell up_sell crosssell cross_sell similar "
    "_also recent viewed suggest popular trending ranking bestsell accessor sponsor readmore "
    "read_more",
    "slider": "carousel slide swiper slick _owl",
    "card": "_card _tile teaser thumb",
    "grid": "grid listing _list_ result catalog collection products category",
    "nav": "_nav menu dropdown toolbar",
    "crumb": "crumb topicpath pankuzu _location_ _path_",
    "header": "header masthead topbar top_bar",
    "footer": "footer copyright",
    "side": "sidebar _aside _side_ widget _rail",
    "popup": "modal popup pop_up dialog overlay drawer tooltip cookie consent sticky",
    "spoken": "sr_only visually_hidden visuallyhidden screen_reader offscreen _seo _blind",
    "logo": "logo site_title site_name",
    "review": "review rating testimonial",
    "variant": "variant variation option swatch _sizes_ size_sel size_list size_pick",
    "stock": "stock availab soldout sold_out inventory",
    "gone": "soldout sold_out outofstock out_of_stock unavailable not_available nostock no_stock "
    "_oos_",
    "sku": "_sku _code _mpn _model _ref_ reference item_n itemn product_id product_nu part_n "
    "article_n",
    "brand": "brand vendor manufactur maker designer",
    "description": "descr _desc_ overview excerpt",
    "pager": "pagin pager paging page_num page_nav page_link page_item page_list _pages_ pagenav",
    "next": "next forward",
    "previous": "_prev_ previous _last_ _first_",
    "current": "current _active selected _on_",
    "disabled": "disabled inactive",
    "filter": "filter facet refine _sort",
    "body": "prose wysiwyg "
    + " ".join(
        owner + gap + part
        for owner in ("article", "post", "entry", "story", "news", "blog", "rich")
        for part in ("body", "content", "text", "txt", "view")
        for gap in ("", "_")
    ),
    "article": "article _post_ entry story _news _blog",
    "author": "author byline by_line writer reporter journalist contributor _autor",
    "date": "_date _time publish posted pubdate",
    "updated": "updat modif",
    "meta": "_meta _tag_ _tags_ _bio_",
    "comment": "comment _reply disqus respond",
    "share": "share sharing social _sns_ follow",
    "caption": "caption credit figure photo gallery _image _img_",
    "advert": "_ad_ _ads_ advert promo banner newsletter subscri _cta_ signup sign_up paywall",
    "toc": "_toc_ table_of_contents",
}
_MEANINGS = [hint for hint, spellings in _HINTS.items() for _ in spellings.split()]
_SPELLINGS = AhoCorasick(" ".join(_HINTS.values()).split(), implementation=Implementation.DFA)


@lru_cache(maxsize=8192)
def read_names(names: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The hints in a class attribute; and those hints with its words, a dot before each."""
    words = "_".join(_WORD.findall(names, 0, _MAX_LENGTH)).lower()
    if not words:
        return (), ()
    dotted = tuple(dict.fromkeys(("." + words.replace("_", " .")).split()))
    if matches := _SPELLINGS.find_matches_as_indexes(f"_{words}_", overlapping=True):
        hints = tuple({_MEANINGS[match[0]]: None for match in matches})
        return hints, hints + dotted
    return (), dotted
