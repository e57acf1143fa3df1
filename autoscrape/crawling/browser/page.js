// Runs in each rendered page before its own scripts.
(() => {
  const SHORT_TIMER = 3000;
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const timers = new Set();
  const addresses = new WeakMap(); // It has those of the cards that have no link.
  const [setTimer, clearTimer] = [window.setTimeout, window.clearTimeout];

  window.setTimeout = (task, delay, ...rest) => {
    if (typeof task !== "function" || delay > SHORT_TIMER) return setTimer(task, delay, ...rest);
    const timer = setTimer(() => (timers.delete(timer), task(...rest)), delay);
    timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), clearTimer(timer));

  // Frameworks spread their work over messages to themselves.
  let isBusy = false;
  const post = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function (...message) {
    isBusy = true;
    return post.apply(this, message);
  };

  const escape = (text) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

  // The same as routes.as_query.
  function address(href) {
    const [, route] = href.match(/#([/!]+[^/!].*)/) || [];
    if (!route || !URL.canParse(href, document.baseURI)) return href;
    const url = new URL(href, document.baseURI);
    const plain = url.origin + url.pathname + url.search;
    if (url.pathname !== location.pathname) return plain;
    const value = encodeURIComponent(url.hash.slice(1)).replaceAll("%2F", "/");
    return `${plain}${url.search ? "&" : "?"}_hash=${value}`;
  }

  // What the visitor sees: open shadow trees stand in their hosts, and slots are filled.
  function children(node) {
    const assigned = node.localName === "slot" ? node.assignedNodes({ flatten: true }) : [];
    return assigned.length ? assigned : [...(node.shadowRoot || node).childNodes];
  }

  // Rules that scripts insert, and those of shadow trees, are in no sheet that we could read.
  function look(element) {
    const style = getComputedStyle(element);
    const hidden = style.display === "none" ? ";display:none" : "";
    return hidden + (style.textDecorationLine.includes("through") ? ";text-decoration:line-through" : "");
  }

  function html(node) {
    if (node.nodeType === Node.TEXT_NODE) return escape(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const tag = node.localName;
    if (tag === "style" && node.getRootNode() !== document) return "";
    const attributes = Object.fromEntries([...node.attributes].map((a) => [a.name, a.value]));
    if (addresses.has(node)) attributes["data-href"] = address(addresses.get(node));
    if (tag === "a" && attributes.href) attributes.href = address(attributes.href);
    if (look(node)) attributes.style = (attributes.style || "") + look(node);
    const pairs = Object.entries(attributes).map(([name, value]) => ` ${name}="${escape(value)}"`);
    const content = ["script", "style"].includes(tag) ? node.textContent : children(node).map(html).join("");
    return `<${tag}${pairs.join("")}>` + (VOID.has(tag) ? "" : `${content}</${tag}>`);
  }

  function* elements(node) {
    for (const child of children(node)) {
      if (child.nodeType !== Node.ELEMENT_NODE) continue;
      yield child;
      yield* elements(child);
    }
  }

  function text(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    return ["script", "style", "title", "noscript"].includes(node.localName) ? "" : children(node).map(text).join("");
  }

  const squash = (words) => words.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

  window.__autoscrape = {
    elements: () => [...elements(document)],
    addresses,
    html: () => html(document.documentElement),
    isWaiting() {
      const wasBusy = isBusy;
      isBusy = false;
      return wasBusy || timers.size > 0;
    },
    shows(expected, leastText) {
      const shown = squash(text(document));
      return expected.length ? expected.some((words) => shown.includes(squash(words))) : shown.length >= leastText;
    },
  };
})();
