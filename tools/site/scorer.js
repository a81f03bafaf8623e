// How Sphinx ranks the results of a search: its usual weights, but an ID finds its own thing first.
var Scorer = {
  score([, title, , , score]) {
    const query = new URLSearchParams(location.search).get("q").trim().toLowerCase();
    const id = title.toLowerCase().split(" ")[0];
    return query.includes("-") && id === query ? 1000 : score;
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
