// Drawing a picture, and moving about in it.

const LONGEST_LABEL = 40;
// Fitted smaller than this, a picture is dust; it then opens at its top instead.
const SMALLEST_OPENING_SCALE = 0.2;

function sizeBoxes(boxes) {
  const ruler = document.createElement("canvas").getContext("2d"),
    family = getComputedStyle(document.body).fontFamily;
  const widthOf = (text, font) => {
    ruler.font = `${font} ${family}`;
    return ruler.measureText(shortened(text, LONGEST_LABEL)).width;
  };
  for (const box of boxes) {
    box.width = Math.max(40, widthOf(box.label, "600 13px"), widthOf(box.caption, "11px")) + 20;
    box.height = box.caption ? 40 : 28;
  }
}

function curveThrough(points) {
  const at = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points.slice(1, -1).map((point, i) => `Q${at(point)} ${at(between(point, points[i + 2]))}`);
  return `M${at(points[0])}L${at(between(points[0], points[1]))}${bends.join("")}L${at(points.at(-1))}`;
}

function stripes({ shares, nodes, width, height }) {
  let x = -width / 2;
  return shares.map(({ count, colour }) => {
    const stripe = shape("rect", { x, y: -height / 2, width: (width * count) / nodes.length, height, fill: colour });
    x += (width * count) / nodes.length;
    return stripe;
  });
}

function boxShape(box) {
  const { width, height, shares } = box,
    x = -width / 2,
    y = -height / 2;
  const card = (shift) =>
    shape("rect", { class: "card", x: x + shift, y: y + shift, width, height, rx: 6, fill: shares.at(-1).colour });
  const classes = ["node", box.collapsed && "collapsed", box.critical && "critical"].filter(Boolean).join(" ");
  const mix =
    shares.length > 1 ? shares.map(({ count, name }) => `${number(count)} ${name || "other"}`).join(", ") : "";
  return shape(
    "g",
    { class: classes, transform: `translate(${box.x} ${box.y})`, tabindex: 0, role: "button" },
    shape("title", {}, [box.label, box.caption, mix].filter(Boolean).join("\n")),
    ...(box.collapsed ? [card(8), card(4)] : []),
    card(0),
    ...(mix ? [shape("g", { class: "stripes" }, ...stripes(box))] : []),
    shape("rect", { class: "ring", x: x - 1, y: y - 1, width: width + 2, height: height + 2, rx: 7 }),
    shape("text", { class: "label", y: box.caption ? -2 : 4.5 }, shortened(box.label, LONGEST_LABEL)),
    shape("text", { y: 13 }, shortened(box.caption, LONGEST_LABEL)),
  );
}

class Canvas {
  constructor(onChoose) {
    Object.assign(this, { onChoose, svg: byId("canvas"), scene: byId("scene"), x: 0, y: 0, scale: 1 });
    this.picture = { boxes: [], edges: [], width: 1, height: 1 };
    this.svg.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const { left, top } = this.size(),
          pixels = event.deltaY * (event.deltaMode ? 16 : 1);
        this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.clientX - left, event.clientY - top);
      },
      { passive: false },
    );
    this.svg.onpointerdown = (down) => this.drag(down);
    new ResizeObserver(() => this.untouched && this.open()).observe(byId("stage"));
  }

  size() {
    return this.svg.getBoundingClientRect();
  }

  drag(down) {
    const { x, y } = this;
    this.dragged = false;
    this.svg.onpointermove = (move) => {
      const dx = move.clientX - down.clientX,
        dy = move.clientY - down.clientY;
      if (!move.buttons || (!this.dragged && Math.hypot(dx, dy) < 4)) return;
      this.dragged = true;
      this.svg.setPointerCapture(down.pointerId);
      this.moveTo(x + dx, y + dy, this.scale);
    };
    this.svg.onpointerup = () => {
      this.svg.onpointermove = null;
    };
  }

  moveTo(x, y, scale) {
    Object.assign(this, { x, y, scale, untouched: false });
    this.scene.classList.toggle("far", scale < 0.7);
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  zoom(factor, x = this.size().width / 2, y = this.size().height / 2) {
    const scale = Math.min(4, Math.max(Math.min(this.scale, this.fittingScale() / 2), this.scale * factor)),
      ratio = scale / this.scale;
    this.moveTo(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  centreOn({ x, y }, scale) {
    this.moveTo(this.size().width / 2 - x * scale, this.size().height / 2 + 6 - y * scale, scale);
  }

  fittingScale() {
    const { width, height } = this.size();
    return Math.max(0.001, Math.min(1.25, (width - 40) / this.picture.width, (height - 52) / this.picture.height));
  }

  fit() {
    this.centreOn({ x: this.picture.width / 2, y: this.picture.height / 2 }, this.fittingScale());
  }

  open() {
    this.fit();
    if (this.scale < SMALLEST_OPENING_SCALE && this.picture.boxes.length) {
      const top = this.picture.boxes.reduce((a, b) => (b.y < a.y || (b.y === a.y && b.critical) ? b : a)),
        scale = 0.7;
      this.moveTo(this.size().width / 2 - top.x * scale, 50 - top.y * scale, scale);
    }
    this.untouched = true;
  }

  draw(picture) {
    this.picture = picture;
    for (const edge of picture.edges) {
      const attributes = { class: edge.critical ? "edge critical" : "edge", d: curveThrough(edge.points) };
      edge.shape = shape("path", attributes, shape("title", {}, counted(edge.count, "edge")));
    }
    for (const box of picture.boxes) {
      box.shape = boxShape(box);
      box.shape.onclick = () => this.onChoose(box);
      box.shape.onkeydown = (event) => ["Enter", " "].includes(event.key) && this.onChoose(box);
    }
    // Critical edges come first in the list, and belong on top.
    this.scene.replaceChildren(
      ...[...picture.edges]
        .reverse()
        .concat(picture.boxes)
        .map((each) => each.shape),
    );
    this.open();
  }

  boxOf(node) {
    return this.picture.boxes.find((box) => !box.collapsed && box.nodes[0] === node);
  }

  select(node) {
    const { boxes, edges } = this.picture,
      chosen = this.boxOf(node);
    for (const box of boxes) box.shape.classList.toggle("selected", box === chosen);
    for (const edge of edges)
      edge.shape.classList.toggle("adjacent", [boxes[edge.from], boxes[edge.to]].includes(chosen));
  }

  highlight(marks) {
    this.scene.classList.toggle("searching", Boolean(marks));
    for (const box of this.picture.boxes) {
      box.shape.classList.toggle("match", Boolean(marks) && box.nodes.some((node) => marks[node]));
    }
  }
}
