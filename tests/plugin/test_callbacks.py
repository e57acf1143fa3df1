"""Telling a callback that only follows links from one that may have items of its own."""

import functools

import pytest
import scrapy
from scrapy import Request
from scrapy.spiders import CrawlSpider, Rule

from autoscrape.plugin.callbacks import callback_of, function_of, only_follows_links


def logged(method):
    @functools.wraps(method)
    def wrapper(*arguments):
        return method(*arguments)

    return wrapper


def request_to(url):
    return Request(url, meta={"depth": 1})


class Base(scrapy.Spider):
    def links_inherited(self, response):
        yield from response.follow_all(css="a")


class Examples(Base):
    def links_nothing(self, response):
        self.logger.info({"seen": response.url})

    def links_inherited(self, response):
        yield from super().links_inherited(response)

    @logged
    def links_in_a_loop(self, response):
        for request in self.links_in_a_list(response):
            yield request.replace(priority=1)

    def links_in_a_list(self, response):
        found = [request_to(url) for url in response.css("a::attr(href)").getall()]
        found.append(scrapy.FormRequest(response.url, formdata={"page": "2"}))
        return found if found else None

    async def links_mapped(self, response):
        return list(map(response.follow, response.css("a")))

    def items_filtered(self, response):
        if "vase" in response.text:
            yield {"url": response.url}

    def items_from_a_helper(self, response):
        yield from response.follow_all(css="a")
        yield from self.items_filtered(response)

    def items_in_a_list(self, response):
        found = [response.follow("/")]
        found.append(scrapy.Item())
        return found

    def items_passed_on(self, response, item):
        return item

    def items_loaded(self, response):
        return self.loader(response).load_item()


@pytest.mark.parametrize("name", [n for n in vars(Examples) if n.startswith(("links", "items"))])
def test_a_callbacks_source_tells_what_it_yields(name):
    callback = functools.partial(getattr(Examples("examples"), name))
    assert only_follows_links(function_of(callback), Examples) == name.startswith("links")


def test_a_wrapper_around_a_bound_method_is_taken_off():
    wrapper = functools.wraps(Examples("examples").items_filtered)(lambda response: None)
    assert function_of(wrapper) is Examples.items_filtered


def test_a_crawl_spiders_rule_names_the_callback():
    class Ruled(CrawlSpider, Examples):
        rules = (Rule(), Rule(callback="items_filtered"))

    spider = Ruled("ruled")
    requests = (Request("http://a.example", spider._callback, meta={"rule": n}) for n in (0, 1))
    assert [callback_of(request, spider) for request in requests] == [None, spider.items_filtered]
