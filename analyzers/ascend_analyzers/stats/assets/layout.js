// Where the boxes go. dagre runs in a worker, so that a graph it is slow on never blocks the page.

const LAYOUT_PATIENCE_MS = 6000;
const PART_GAP = 36;
let workerAddress, idleWorker, abandonLayout;

// Resolves to null if dagre fails or takes too long, or if another layout is asked for meanwhile.
function partsByDagre(boxes, edges) {
  abandonLayout?.();
  return new Promise((resolve) => {
    workerAddress ??= URL.createObjectURL(new Blob([byId("layout-source").textContent], { type: "text/javascript" }));
    const worker = idleWorker ?? new Worker(workerAddress);
    const finish = (parts) => {
      clearTimeout(timer);
      abandonLayout = null;
      if (parts) idleWorker = worker;
      else worker.terminate();
      resolve(parts);
    };
    idleWorker = null;
    abandonLayout = worker.onerror = () => finish(null);
    const timer = setTimeout(abandonLayout, LAYOUT_PATIENCE_MS);
    worker.onmessage = ({ data }) => finish(data);
    worker.postMessage({ boxes: boxes.map(({ width, height }) => ({ width, height })), edges });
  }).catch(() => null);
}

// A row for each level, and straight edges.
function partInRows(boxes, edges) {
  const levels = [...new Set(boxes.map((box) => box.level))].sort((a, b) => a - b);
  const ends = levels.map(() => 0),
    rowHeight = 130;
  const placed = boxes.map((box, index) => {
    const row = levels.indexOf(box.level),
      x = ends[row] + box.width / 2;
    ends[row] += box.width + 22;
    return { index, row, x, y: row * rowHeight + box.height / 2 };
  });
  const width = Math.max(...ends);
  for (const box of placed) box.x += (width - ends[box.row]) / 2;
  const port = (index, side) => ({ x: placed[index].x, y: placed[index].y + (side * boxes[index].height) / 2 });
  const lines = edges.map(({ from, to }, index) => ({ index, points: [port(from, 1), port(to, -1)] }));
  return { width, height: (levels.length - 1) * rowHeight + boxes[0].height, boxes: placed, edges: lines };
}

function shelve(parts, shelfWidth) {
  let x = 0,
    y = 0,
    width = 0,
    height = 0;
  const corners = parts.map((part) => {
    if (x && x + part.width > shelfWidth) [x, y] = [0, height + PART_GAP];
    const corner = { x, y };
    width = Math.max(width, x + part.width);
    height = Math.max(height, y + part.height);
    x += part.width + PART_GAP;
    return corner;
  });
  return { corners, width, height };
}

// Gives each box its centre and each edge its points. `aspect` is the width of the canvas over its height.
async function layOut(picture, aspect) {
  const { boxes, edges } = picture;
  const fromDagre = boxes.length ? await partsByDagre(boxes, edges) : [];
  const parts = fromDagre ?? [partInRows(boxes, edges)];
  let oneRow = 0,
    best = shelve(parts, 0);
  for (const part of parts) {
    const tried = shelve(parts, (oneRow += part.width + PART_GAP));
    if (Math.max(tried.width, tried.height * aspect) < Math.max(best.width, best.height * aspect)) best = tried;
  }
  parts.forEach((part, i) => {
    const moved = ({ x, y }) => ({ x: x + best.corners[i].x, y: y + best.corners[i].y });
    for (const box of part.boxes) Object.assign(boxes[box.index], moved(box));
    for (const edge of part.edges) edges[edge.index].points = edge.points.map(moved);
  });
  Object.assign(picture, { width: best.width, height: best.height, inRows: !fromDagre });
}
