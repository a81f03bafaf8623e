// Adds each target whose words have all the stems of the query. Its own ID finds a target first.
// This runs before the listener that starts Sphinx's search, and after its script has been read.
document.addEventListener("readystatechange", () => {
  const stemmer = new Stemmer();
  const stemsOf = (text) => new Set(splitQuery(text.toLowerCase()).map((word) => stemmer.stemWord(word)));
  const query = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();

  function score(terms, kind, title, text) {
    const id = title.toLowerCase().split(" ")[0];
    if (query.includes("-") && id.startsWith(query)) return id === query ? 1000 : 2;
    if (!terms.length || !text) return 0;
    const hasAll = (stems) => terms.every((term) => stems.has(term));
    const bonus = kind === "rule" ? 1 : 0;
    if (hasAll(stemsOf(title))) return 20 + bonus;
    if (!hasAll(stemsOf(text))) return 0;
    return bonus && text.toLowerCase().includes(query) ? 10 : 3; // a page that has the stems gets 5
  }

  const inPages = Search.performTermsSearch;
  Search.performTermsSearch = (terms, ...rest) => {
    const found = khfsTargets.map(([kind, page, anchor, title, text]) => {
      const points = score([...terms], kind, title, text);
      return [page, title, `#${anchor}`, kind, points, page, "object"];
    });
    return [...inPages(terms, ...rest), ...found.filter((result) => result[4])];
  };
}, { once: true });
