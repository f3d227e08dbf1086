// How a search went: its counts, plotted over time.

const PLOT = { width: 420, height: 200, left: 58, right: 14, top: 12, bottom: 26 };

function drawn(tag, values, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(values)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function plot(title, points) {
  const most = (axis) => points.reduce((sofar, point) => Math.max(sofar, point[axis]), 1);
  const [seconds, top] = [most(0), most(1)];
  const x = (time) => PLOT.left + (time / seconds) * (PLOT.width - PLOT.left - PLOT.right);
  const y = (count) => PLOT.top + (1 - count / top) * (PLOT.height - PLOT.top - PLOT.bottom);
  const label = (left, baseline, anchor, text) =>
    drawn("text", { x: left, y: baseline, "text-anchor": anchor }, text);
  const latest = figure(Math.round(points.at(-1)[1]));
  return element(
    "figure.card",
    element("figcaption", element("b", latest), ` ${title}`),
    drawn(
      "svg",
      { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${title} over time` },
      drawn("path", { class: "axes", d: `M${x(0)},${y(top)}V${y(0)}H${x(seconds)}` }),
      drawn("polyline", { points: points.map(([time, count]) => `${x(time)},${y(count)}`).join(" ") }),
      label(x(0) - 6, y(top) + 8, "end", figure(Math.round(top))),
      label(x(0) - 6, y(0), "end", "0"),
      label(x(seconds), PLOT.height - 8, "end", `${figure(Math.round(seconds))} s`),
    ),
  );
}

function searchView() {
  const series = (count) => data.progress.map((at) => [Number(at.seconds) || 0, Number(count(at)) || 0]);
  return [
    remark(
      `The search made mutants of ${counted(data.run.counts.seeds, "seed")}. `,
      "A behaviour is one way for all the targets together to answer. ",
      "While that line still rises, more time is likely to find more.",
    ),
    element(
      "div.plots",
      plot("mutants tried", series(({ tried }) => tried)),
      plot("mutants a second, on average", series(({ tried, seconds }) => seconds && tried / seconds)),
      plot("behaviours", series(({ behaviours }) => behaviours)),
      plot("findings", series(({ findings }) => findings)),
    ),
  ];
}
