"""Whether a callback only follows links.

What it has yielded so far cannot tell: one that filters may be silent for a thousand pages. So its
source is read, and all that it yields or returns must plainly be requests.
"""

from __future__ import annotations

import ast
import inspect
import linecache
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType
from typing import Any

from scrapy import Request, Spider
from scrapy.spiders import CrawlSpider

_MAKE_REQUESTS = ("follow", "follow_all", "from_response", "from_curl")
_PASS_ON = ("list", "tuple", "iter", "sorted", "reversed", "islice", "next")
_ADD = ("append", "extend")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def callback_of(request: Request, spider: Spider) -> Any:
    """Return the user's own function for the response, or None."""
    callback = request.callback
    if isinstance(spider, CrawlSpider) and not callback:
        return spider.parse_start_url
    is_scrapys = getattr(callback, "__module__", "") == CrawlSpider.__module__
    if isinstance(spider, CrawlSpider) and is_scrapys and "rule" in request.meta:
        ruled = spider.rules[request.meta["rule"]].callback
        return getattr(spider, ruled) if isinstance(ruled, str) else ruled
    return callback or spider.parse


def function_of(callback: Any) -> Any:
    """Take off what binds or decorates it."""
    callback = callback and inspect.unwrap(callback)
    inner = getattr(callback, "__func__", None) or getattr(callback, "func", None)
    return function_of(inner) if inner else callback


@lru_cache(maxsize=256)
def only_follows_links(function: Any, spider: Any, within: tuple[Any, ...] = ()) -> bool:
    """Without its source, a function gets the benefit of the doubt."""
    if function is None or function in within:
        return True
    if not isinstance(function, FunctionType):
        return False
    definition = _definition(function)
    return not definition or _Outputs(function, definition, spider, within).are_requests()


def _definition(function: FunctionType) -> Any:
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    try:
        nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, _FUNCTIONS))
    except SyntaxError:  # The file has changed since it was imported.
        return None
    for node in nodes:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        if (first, getattr(node, "name", "<lambda>")) == (code.co_firstlineno, code.co_name):
            return node
    return None


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _FUNCTIONS):
            yield child
            yield from _own_nodes(child)


class _Outputs:
    def __init__(
        self, function: FunctionType, definition: Any, spider: type, within: tuple[Any, ...]
    ) -> None:
        self._function, self._spider, self._within = function, spider, (*within, function)
        self._definition, self._nodes = definition, [*_own_nodes(definition)]
        self._traced: set[str] = set()

    def are_requests(self) -> bool:
        if isinstance(self._definition, ast.Lambda):
            return self._holds_requests(self._definition.body)
        outputs = (n for n in self._nodes if isinstance(n, ast.Yield | ast.YieldFrom | ast.Return))
        return all(self._holds_requests(output.value) for output in outputs)

    def _holds_requests(self, node: ast.expr | None) -> bool:
        """Tell whether the expression is nothing, a request, or a collection of requests."""
        match node:
            case None | ast.Constant(value=None) | ast.Attribute(attr="request"):
                return True
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return all(map(self._holds_requests, parts))
            case ast.IfExp(body=one, orelse=other) | ast.BinOp(left=one, right=other):
                return self._holds_requests(one) and self._holds_requests(other)
            case ast.ListComp(elt=inner) | ast.GeneratorExp(elt=inner):
                return self._holds_requests(inner)
            case ast.Starred(value=inner) | ast.Await(value=inner) | ast.Subscript(value=inner):
                return self._holds_requests(inner)
            case ast.Name(id=name):
                return self._is_given_requests(name)
            case ast.Call(func=ast.Name(id="map"), args=[called, *_]):
                return self._gives_requests(called, [])
            case ast.Call(func=called, args=arguments):
                return self._gives_requests(called, arguments)
        return False

    def _is_given_requests(self, name: str) -> bool:
        if name in self._traced:
            return True
        self._traced.add(name)
        sources = [*self._sources_of(name)]
        return bool(sources) and all(map(self._holds_requests, sources))

    def _sources_of(self, name: str) -> Iterator[ast.expr | None]:
        def is_it(target: ast.expr) -> bool:
            return isinstance(target, ast.Name) and target.id == name

        for node in self._nodes:
            match node:
                case ast.Assign() if any(map(is_it, node.targets)):
                    yield node.value
                case ast.AnnAssign() | ast.AugAssign() | ast.NamedExpr() if is_it(node.target):
                    yield node.value
                case ast.For() | ast.AsyncFor() | ast.comprehension() if is_it(node.target):
                    yield node.iter
                case ast.Call(func=ast.Attribute(value=owner, attr=method)) if is_it(owner):
                    yield from node.args if method in _ADD else ()

    def _gives_requests(self, called: ast.expr, arguments: list[ast.expr]) -> bool:
        name = getattr(called, "attr", None) or getattr(called, "id", "")
        target = self._resolved(called)
        if name in _MAKE_REQUESTS and not self._is_on_spider(called):
            return True
        if name in _PASS_ON:
            return all(map(self._holds_requests, arguments[:1]))
        if isinstance(called, ast.Attribute) and name in ("replace", "copy"):
            return self._holds_requests(called.value)
        if isinstance(target, type) or target is None:
            return issubclass(target, Request) if target else name.endswith("Request")
        return only_follows_links(function_of(target), self._spider, self._within)

    def _is_on_spider(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Attribute) and self._resolved(node.value) is self._spider

    def _resolved(self, node: ast.expr) -> Any:
        """Return the class or function that a name stands for, without running any code."""
        match node:
            case ast.Name(id="self"):
                return self._spider
            case ast.Name(id=name):
                return self._function.__globals__.get(name)
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name):
                inherited = (function_of(vars(base).get(name)) for base in self._spider.__mro__)
                return next((f for f in inherited if f and f not in self._within), None)
            case ast.Attribute(value=owner, attr=name):
                return inspect.getattr_static(self._resolved(owner), name, None)
        return None
