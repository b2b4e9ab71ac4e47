// Okabe and Ito's colours, with a symbol each, stay apart in grey print and for colour-blind readers.
const COLOURS = ["#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star"];
const FONT = { family: "Arial, Helvetica, sans-serif", size: 13, color: "#1a1a1a" };
const AXIS = { showline: true, mirror: true, ticks: "outside", linecolor: "#333", gridcolor: "#e6e6e6", zeroline: false };

// Plotly reads labels as HTML.
const text = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function config(filename) {
  const saveAs = (format, icon) => ({
    name: `Save as ${format.toUpperCase()}`,
    icon,
    click: (chart) => Plotly.downloadImage(chart, { format, filename, scale: format === "png" ? 3 : 1 }),
  });
  const modeBarButtons = [[saveAs("svg", Plotly.Icons.disk), saveAs("png", Plotly.Icons.camera)]];
  return { displaylogo: false, responsive: true, modeBarButtons };
}

/** Ticks at 1, 2 and 5 times the powers of ten, or as many of those as can be read. */
function rateTicks(rates) {
  const decades = Math.log10(Math.max(...rates) / Math.min(...rates));
  if (decades < 0.7) return {};
  const powers = Array.from({ length: 10 }, (_, n) => n - 7);
  const tickvals = powers.flatMap((power) => (decades > 2.2 ? [1] : [1, 2, 5]).map((digit) => Number(`${digit}e${power}`)));
  return { tickvals, ticktext: tickvals.map(String), tickangle: 0 };
}
