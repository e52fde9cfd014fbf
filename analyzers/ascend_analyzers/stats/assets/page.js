// What the page shows now, and what the controls do to it.

const NEIGHBOURHOOD = 24;
const reports = JSON.parse(byId("graphs").textContent);
const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : null;

class Page {
  // Counts requests, so that slow work can tell that a later request has overtaken it.
  turn = 0;
  canvas = new Canvas((box) => this.choose(box));

  async load(report) {
    const turn = this.begin(),
      controls = document.querySelector("main");
    controls.inert = true;
    for (const id of ["details", "results"]) byId(id).replaceChildren();
    showFigures(report);
    const graph = await unpack(report.header, report.nodes);
    await breathe();
    if (turn !== this.turn) return;
    Object.assign(this, { graph, trail: [], selected: null, marks: null, found: [] });
    controls.inert = false;
    byId("search").value = "";
    byId("critical").hidden = !graph.critical.length;
    showLegend(graph);
    this.drawCharts();
    await this.enter(0, "Whole graph", graph.all);
  }

  begin() {
    byId("stage").setAttribute("aria-busy", true);
    byId("status").textContent = "Laying out\u2026";
    return ++this.turn;
  }

  drawCharts() {
    if (this.graph) drawCharts(this.graph, (title, members) => this.show(title, members));
  }
  show(title, members) {
    return this.enter(1, title, members);
  }

  enter(depth, title, members, mode) {
    this.trail.splice(depth, Infinity, { title, members, mode });
    return this.draw();
  }

  async draw() {
    const turn = this.begin(),
      { members, mode } = this.trail.at(-1),
      { width, height } = this.canvas.size();
    const picture = await pictureOf(this.graph, members, mode);
    if (turn !== this.turn) return;
    sizeBoxes(picture.boxes);
    await layOut(picture, width / height || 1);
    if (turn !== this.turn) return;
    this.canvas.draw(picture);
    this.canvas.select(this.selected);
    this.canvas.highlight(this.marks);
    this.describe(picture, members);
    byId("stage").setAttribute("aria-busy", false);
  }

  describe({ mode, boxes, edgesLeftOut, inRows }, members) {
    const steps = this.trail.map((view, i) =>
      link(shortened(view.title, 40), () => this.enter(i, view.title, view.members, view.mode)),
    );
    steps.at(-1).disabled = true;
    byId("trail").replaceChildren(...(steps.length > 1 ? steps : []));
    byId("mode").value = mode;
    byId("mode").querySelector("[value=nodes]").disabled = members.length > MOST_NODES;
    byId("status").textContent = [
      counted(members.length, "node"),
      boxes.some((box) => box.collapsed) && "click a stack to open it",
      edgesLeftOut && `${counted(edgesLeftOut, "edge")} not drawn`,
      inRows && "drawn in plain rows, as the layout did not finish",
    ]
      .filter(Boolean)
      .join(" \u00b7 ");
  }

  choose(box) {
    if (box.collapsed) return this.enter(this.trail.length, box.label, box.nodes);
    const place = this.graph.place(box.nodes[0]);
    this.select(box.nodes[0]);
    if (place) editor?.postMessage({ type: "open", ...place });
  }

  select(node) {
    this.selected = node;
    this.canvas.select(node);
    showDetails(this.graph, node, this);
  }

  showAround(node) {
    return this.show(`Around ${this.graph.label(node)}`, this.graph.around(node, NEIGHBOURHOOD));
  }

  async reveal(node) {
    this.select(node);
    if (!this.canvas.boxOf(node)) await this.showAround(node);
    const box = this.canvas.boxOf(node);
    if (box) this.canvas.centreOn(box, Math.max(this.canvas.scale, 0.9));
  }

  search() {
    const text = byId("search").value.trim(),
      marks = text ? this.graph.search(text) : null;
    Object.assign(this, { marks, found: marks ? this.graph.all.filter((node) => marks[node]) : [] });
    this.canvas.highlight(marks);
    showResults(this.graph, text, this.found, this);
  }

  revealNextFound() {
    this.search();
    if (this.found.length) this.reveal(this.found[(this.found.indexOf(this.selected) + 1) % this.found.length]);
  }
}

function debounced(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 150);
  };
}

const page = new Page();
addEventListener("unhandledrejection", ({ reason }) => {
  byId("status").textContent = `Cannot draw the graph: ${reason}`;
});
addEventListener(
  "resize",
  debounced(() => page.drawCharts()),
);
byId("mode").append(...Object.entries(MODES).map(([value, { name }]) => element("option", { value }, name)));
byId("mode").onchange = ({ target }) => {
  page.trail.at(-1).mode = target.value;
  page.draw();
};
byId("picker").append(...reports.map(({ choice }) => element("option", {}, choice)));
byId("picker").hidden = reports.length < 2;
byId("picker").onchange = ({ target }) => page.load(reports[target.selectedIndex]);
byId("search").oninput = debounced(() => page.search());
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter") page.revealNextFound();
};
byId("critical").onclick = () => page.show("Critical path", page.graph.critical);
byId("zoom-in").onclick = () => page.canvas.zoom(1.4);
byId("zoom-out").onclick = () => page.canvas.zoom(1 / 1.4);
byId("fit").onclick = () => page.canvas.fit();
page.load(reports[0]);
