const data = JSON.parse(document.getElementById("data").textContent);
const conditions = [...new Set([data.anchor, ...data.stimuli.map((row) => row.condition)])];

const label = (metric) => metric.id.toUpperCase() + (metric.unit ? ` (${metric.unit})` : "");

/** For each condition that has any, the scene's stimuli with `part` of a metric's score, from the lowest rate up. */
function series(scene, metric, part) {
  const scored = data.stimuli.filter((row) => row.scene === scene && row.scores[metric.id]?.[part] != null);
  return conditions
    .map((condition) => scored.filter((row) => row.condition === condition).sort((a, b) => a.bpp - b.bpp))
    .filter((rows) => rows.length);
}

function drawCurves(parent, scene, metric) {
  const traces = series(scene, metric, "value").map((rows) => {
    const index = conditions.indexOf(rows[0].condition);
    return {
      name: text(rows[0].condition),
      x: rows.map((row) => row.bpp),
      y: rows.map((row) => row.scores[metric.id].value),
      text: rows.map((row) => text(row.stimulus)),
      mode: "lines+markers",
      line: { color: COLOURS[index % COLOURS.length], width: 1.8 },
      marker: { symbol: SYMBOLS[index % SYMBOLS.length], size: 8 },
      hovertemplate: "%{text}<br>%{x:.4g} bpp, %{y:.5g}<extra></extra>",
    };
  });
  if (!traces.length) return;
  const chart = parent.appendChild(document.createElement("div"));
  // A legend that would cover the curves goes under them, and the chart grows by its height.
  const crowded = traces.length > 3 || traces.some((trace) => trace.name.length > 16);
  const below = crowded ? 20 * traces.length + 20 : 0;
  chart.style.height = `${320 + below}px`;
  const legend = crowded
    ? { x: -0.15, xanchor: "left", y: -0.28, yanchor: "top" }
    : { x: 0.98, xanchor: "right", y: metric.higher_is_better ? 0.03 : 0.97, bgcolor: "rgba(255,255,255,0.7)" };
  const layout = {
    font: FONT,
    title: { text: text(scene), font: { size: 13 } },
    margin: { l: 70, r: 15, t: 35, b: 55 + below, autoexpand: !crowded },
    showlegend: true,
    legend,
    xaxis: { ...AXIS, title: { text: "Rate (bpp)" }, type: "log", ...rateTicks(traces.flatMap((trace) => trace.x)) },
    yaxis: { ...AXIS, title: { text: label(metric) }, automargin: true },
  };
  Plotly.newPlot(chart, traces, layout, config(`${scene} ${metric.id}`));
}

function drawMaps(element, scene, metric) {
  const groups = series(scene, metric, "per_view");
  element.hidden = !groups.length;
  if (!groups.length) return;
  const across = Math.min(4, Math.max(...groups.map((rows) => rows.length)));
  const lines = groups.flatMap((rows) =>
    Array.from({ length: Math.ceil(rows.length / across) }, (_, line) => rows.slice(line * across, (line + 1) * across)),
  );
  const grid = groups[0][0].scores[metric.id].per_view;
  const [panel, gap, side] = [275, 65, 165];
  const mapHeight = Math.round(Math.min(side, Math.max(70, (side * grid.length) / grid[0].length)));
  const [width, height] = [panel * across, (mapHeight + gap) * lines.length];
  const layout = { font: { ...FONT, size: 11 }, width, height, margin: { l: 0, r: 0, t: 0, b: 0 }, annotations: [] };
  const traces = [];
  lines.forEach((rows, line) =>
    rows.forEach((row, place) => {
      const n = traces.length ? traces.length + 1 : "";
      const [left, top] = [(place * panel + 30) / width, 1 - (line * (mapHeight + gap) + 36) / height];
      const [right, bottom] = [left + side / width, top - mapHeight / height];
      const axis = (count) => ({ fixedrange: true, zeroline: false, showgrid: false, tick0: 0, dtick: Math.ceil(count / 5) });
      layout[`xaxis${n}`] = { ...axis(grid[0].length), domain: [left, right], anchor: `y${n}` };
      layout[`yaxis${n}`] = { ...axis(grid.length), domain: [bottom, top], anchor: `x${n}`, autorange: "reversed" };
      layout.annotations.push({
        text: `<b>${text(row.stimulus)}</b><br>${row.bpp.toPrecision(3)} bpp, ${label(metric)}`,
        x: left, y: top, xref: "paper", yref: "paper", xanchor: "left", yanchor: "bottom", align: "left", showarrow: false,
      });
      traces.push({
        type: "heatmap", z: row.scores[metric.id].per_view, xaxis: `x${n}`, yaxis: `y${n}`,
        colorscale: "Viridis", reversescale: !metric.higher_is_better,
        colorbar: { x: right, y: top, yanchor: "top", len: top - bottom, thickness: 9, xpad: 5, ypad: 0, outlinewidth: 0, nticks: 5 },
        hovertemplate: "row %{y}, column %{x}: %{z:.5g}<extra></extra>",
      });
    }),
  );
  Plotly.newPlot(element, traces, layout, { ...config(`${scene} ${metric.id} by view`), responsive: false });
}

const choice = document.getElementById("map-metric");
const viewMetrics = data.metrics.filter((metric) => !metric.whole_field);
function drawAllMaps() {
  for (const element of document.querySelectorAll("[data-maps]")) {
    drawMaps(element, data.scenes[element.dataset.maps], viewMetrics[choice.selectedIndex]);
  }
}

for (const element of document.querySelectorAll("[data-curves]")) {
  for (const metric of data.metrics) drawCurves(element, data.scenes[element.dataset.curves], metric);
}
drawAllMaps();
choice?.addEventListener("change", drawAllMaps);
