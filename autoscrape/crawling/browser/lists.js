// Works a list as a visitor would. It runs after page.js.
(() => {
  const CONTROL = "button, [role=button], [onclick], a:not([href]), a[href=''], a[href='#'], a[href^='javascript']";
  const OFF = "[disabled], [aria-disabled=true], .disabled, [class*=carousel], [class*=slider], [class*=swiper]";
  const AMOUNT = /\p{Sc}\s?\d|\d\s?[\p{Sc}円원元]|\d[.,]\d\d(?!\d)/u;
  const MAX_LABEL = 50, MAX_CARD = 400; // These are in characters.
  const TO_NAVIGATE = 300, TO_COME_BACK = 2000, POLL = 20; // These are in milliseconds.
  const { elements } = __autoscrape;
  const met = new Set();
  const label = (element) => element.textContent.trim().toLowerCase();
  const names = (element) => ["id", "class", "rel", "title", "aria-label"].map((name) => element.getAttribute(name)).join(" ");
  const isPointed = (element) => Boolean(element) && getComputedStyle(element).cursor === "pointer";
  const isClickable = (element) => isPointed(element) && !isPointed(element.parentElement) && !element.closest("a");

  function controls() {
    const all = elements().filter((element) => element.matches(CONTROL) || isClickable(element));
    return all.filter((e) => label(e).length < MAX_LABEL && e.getClientRects().length && !e.closest(OFF));
  }

  // A card's sizes count up too, but stand before the last price.
  function isBelowCards(element) {
    const last = elements().findLast((e) => !e.children.length && AMOUNT.test(e.textContent) && !e.closest("footer, script"));
    const isAfter = last && last.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
    return isAfter || element.closest("[class*=pagin i], [class*=pager i], [aria-label*=pagin i]");
  }

  function unlinkedCards() {
    const isCard = (e) => label(e).length < MAX_CARD && e.children.length && AMOUNT.test(e.textContent);
    const isBox = (e) => !e.closest("a, button, form, [data-href]") && !e.querySelector("a[href]");
    const mayLead = (e) => e.onclick || e.matches("[role=link]") || isClickable(e);
    const boxes = elements().filter((e) => mayLead(e) && isCard(e) && isBox(e));
    return boxes.filter((box) => !boxes.some((inner) => inner !== box && box.contains(inner)));
  }

  async function until(isDone, limit) {
    const end = Date.now() + limit;
    while (!isDone() && Date.now() < end) await new Promise((wake) => setTimeout(wake, POLL));
  }

  // The navigation is called off. A router that has drawn its page anyway is told to go back.
  async function destination(box) {
    let url;
    const callOff = (event) => ((url ??= event.destination.url), event.preventDefault());
    navigation.addEventListener("navigate", callOff);
    box.click();
    await until(() => url, TO_NAVIGATE);
    await new Promise((wake) => setTimeout(wake, POLL));
    navigation.removeEventListener("navigate", callOff);
    if (!box.isConnected) {
      dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
      await until(() => unlinkedCards().length, TO_COME_BACK);
    }
    return url;
  }

  let turns = 1;
  Object.assign(__autoscrape, {
    hasNews() {
      const before = met.size;
      for (const e of elements()) {
        if (e.matches("a, img, h2, h3, h4")) met.add(e.getAttribute("href") ?? e.getAttribute("src") ?? label(e));
      }
      for (const card of unlinkedCards()) met.add(label(card));
      return met.size > before;
    },
    askForMore(phrases) {
      elements().findLast((element) => element.localName === "a" && element.querySelector("img"))?.scrollIntoView();
      window.scrollTo(0, document.documentElement.scrollHeight);
      window.dispatchEvent(new Event("scroll"));
      const isMore = (e) => /load.?more/i.test(names(e)) || phrases.some((phrase) => label(e).includes(phrase));
      controls().findLast(isMore)?.click();
      return true;
    },
    turnPage(phrases) {
      const words = (e) => label(e).replace(/[^\p{L} ]/gu, "").trim();
      const isNext = (e) => /next/i.test(names(e)) || /^[>›»→❯]$/.test(label(e)) || phrases.includes(words(e));
      const all = controls();
      const named = all.filter(isNext);
      const control = named.find(isBelowCards) ?? all.find((e) => label(e) === `${turns + 1}` && isBelowCards(e)) ?? named.at(-1);
      control?.click();
      turns += 1;
      return Boolean(control);
    },
    async findAddresses(limit) {
      const [end, found] = [Date.now() + limit, new Map()];
      const labels = unlinkedCards().map(label);
      for (const [index, key] of labels.length > 1 ? labels.entries() : []) {
        const box = unlinkedCards()[index];
        const url = box && label(box) === key && Date.now() < end && (await destination(box));
        if (!url) break;
        found.set(index, url);
      }
      for (const [index, box] of unlinkedCards().entries()) {
        box.setAttribute("role", "link");
        if (found.has(index) && label(box) === labels[index]) __autoscrape.addresses.set(box, found.get(index));
      }
    },
  });
})();
