// Runs in each rendered page before its own scripts.
(() => {
  const SHORT_TIMER = 3000;
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const timers = new Set();
  const [setTimer, clearTimer] = [window.setTimeout, window.clearTimeout];

  window.setTimeout = (task, delay, ...rest) => {
    if (typeof task !== "function" || delay > SHORT_TIMER) return setTimer(task, delay, ...rest);
    const timer = setTimer(() => (timers.delete(timer), task(...rest)), delay);
    timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), clearTimer(timer));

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

  function isMoreButton(element, phrases) {
    if (!element.matches("button, [role=button], [onclick], a:not([href]), a[href^='#'], a[href^='javascript']")) return false;
    const text = element.textContent.trim().toLowerCase();
    const isNamed = /load.?more/i.test(element.id + element.className);
    const isWorded = text.length < 50 && phrases.some((phrase) => text.includes(phrase));
    return (isNamed || isWorded) && !element.disabled && element.getClientRects().length;
  }

  window.__autoscrape = {
    isWaiting: () => timers.size > 0,
    html: () => html(document.documentElement),
    links: () => [...elements(document)].filter((element) => element.localName === "a").length,
    askForMore(phrases) {
      const all = [...elements(document)];
      all.findLast((element) => element.localName === "a" && element.querySelector("img"))?.scrollIntoView();
      window.scrollTo(0, document.documentElement.scrollHeight);
      window.dispatchEvent(new Event("scroll"));
      all.findLast((element) => isMoreButton(element, phrases))?.click();
    },
  };
})();
