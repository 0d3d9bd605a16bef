// Fills the page from its data. The command joins the modules into one script by leaving out the
// lines that start with `import`, so each import takes one line, and top-level names are unique.
import { element, find } from "./dom.js";
import { Playback } from "./playback.js";
import { Plot } from "./plot.js";
import { Timeline } from "./timeline.js";

/** @type {import("./data.js").Report} */
const report = JSON.parse(find("script", "data").text);
const timeline = new Timeline(report.start, report.duration);

document.title = `${report.title} – Kinelet`;
find("h1", "title").textContent = report.title;
for (const [id, lines] of Object.entries({
  fault: report.fault ? [report.fault] : [],
  warnings: report.warnings.map((warning) => `warning: ${warning}`),
})) {
  Object.assign(find("pre", id), { textContent: lines.join("\n"), hidden: lines.length === 0 });
}
for (const [label, text] of [...report.facts, ["made by", `kinelet ${report.version}`]]) {
  find("dl", "facts").append(element("dt", "", label), element("dd", "", text));
}

for (const section of new Set(report.plots.map((plot) => plot.section))) {
  const plots = report.plots.filter((plot) => plot.section === section);
  const figures = element("div", "", ...plots.map((plot) => new Plot(plot, timeline).figure));
  const details = element("details", "", element("summary", "", section), figures);
  details.open = true;
  find("div", "plots").append(details);
}
const stretch = Math.max(...report.plots.flatMap((plot) => plot.series.map((it) => it.stretch)));
if (stretch > 2) {
  find("p", "help").append(
    ` Lines keep the lowest and highest of every ${stretch} samples; a value is that of the nearest one kept.`,
  );
}

if (report.playback) {
  find("section", "stage").hidden = false;
  document.querySelector("main")?.classList.add("staged");
  new Playback(report.playback, timeline);
}
// What went wrong is at the end.
if (report.fault) timeline.seek(report.duration);
