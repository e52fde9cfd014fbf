// The text beside the picture: figures, the legend, one node's details, and search results.

const MOST_LINKS = 8;

function showFigures({ name, origin, notes, columns, sections }) {
  byId("name").textContent = name;
  byId("origin").textContent = byId("origin").title = origin;
  byId("notes").replaceChildren(...notes.map((note) => element("p", {}, note)));
  const compared = columns.length > 1,
    cells = (texts) => texts.map((text) => element("td", {}, text));
  const rowsOf = ({ label, values, unit, detail }) => [
    compared
      ? element("tr", {}, element("th", {}, unit ? `${label} (${unit})` : label), ...cells(values))
      : element("tr", {}, element("th", {}, label), ...cells([`${values[0]} ${unit}`.trim()])),
    ...(detail
      ? [element("tr", {}, element("td", { class: "detail", colspan: 2 }, detail.replaceAll("->", "\u2192")))]
      : []),
  ];
  const heading = (title) =>
    element("tr", { class: "heading" }, element("th", {}, title), ...cells(compared ? columns : [""]));
  document.documentElement.classList.toggle("compared", compared);
  byId("figures").replaceChildren(
    element("table", {}, ...sections.flatMap(({ title, rows }) => [heading(title), ...rows.flatMap(rowsOf)])),
  );
}

function showLegend(graph) {
  const entries = graph.coreNames.flatMap((name, core) => {
    const swatch = element("i");
    swatch.style.background = graph.colours[core];
    return name || graph.coreNames.length > 1 ? [element("span", {}, swatch, name || "other")] : [];
  });
  if (graph.critical.length) entries.push(element("span", {}, element("i", { class: "critical" }), "critical path"));
  byId("legend").replaceChildren(...entries);
}

function nodeLinks(graph, nodes, title, page) {
  const links = Array.from(nodes.subarray(0, MOST_LINKS), (node) => link(graph.label(node), () => page.reveal(node)));
  if (nodes.length <= MOST_LINKS) return links;
  return [
    ...links,
    link(`Show all ${number(nodes.length)}`, () => page.show(title, Int32Array.from(new Set(nodes)).sort())),
  ];
}

function showDetails(graph, node, page) {
  const label = graph.label(node),
    place = graph.place(node),
    step = graph.steps[node];
  const facts = [
    ["Core type", graph.core(node)],
    ["Type", graph.group(node)],
    ["Cost", graph.costs && graph.cost(graph.costs[node])],
    ["Level", graph.levels[node] ? number(graph.levels[node]) : "on or behind a cycle"],
    ["Critical path", step && `step ${number(step)} of ${number(graph.critical.length)}`],
    ["Written at", place && `${place.path.split(/[\\/]/).at(-1)}:${place.line}`],
    ["Waits for", ...nodeLinks(graph, graph.predecessors(node), `Before ${label}`, page)],
    ["Followed by", ...nodeLinks(graph, graph.successors(node), `After ${label}`, page)],
  ];
  const rows = facts
    .filter(([, value]) => value)
    .map(([name, ...values]) => element("tr", {}, element("th", {}, name), element("td", {}, ...values)));
  byId("details").replaceChildren(
    element("h2", {}, label),
    element("table", {}, ...rows),
    link("Show its neighbourhood", () => page.showAround(node)),
  );
}

function showResults(graph, text, found, page) {
  const heading = element("h2", {}, found.length ? `${counted(found.length, "node")} found` : "No node found");
  byId("results").replaceChildren(...(text ? [heading, ...nodeLinks(graph, found, `\u201c${text}\u201d`, page)] : []));
}
