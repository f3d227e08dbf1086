// One finding, in the list and in full.

function changeBadge({ change }) {
  if (!change) return null;
  return change.status === "new" ? badge("new", "bad") : badge("in the baseline", "good");
}

function findingRow(finding) {
  const { section, topic, case_count, reasons } = finding;
  const facts = [section, topic, counted(case_count, "case"), reasons?.[0]];
  return element(
    "a.finding",
    attributes({ href: `#${finding.id}`, "data-id": finding.id }),
    scoreBadge(finding.score),
    element(
      "div",
      element("p", element("b", titleOf(finding)), " ", changeBadge(finding)),
      element("p", finding.description || `Case ${finding.lead}`),
      element("small.quiet", facts.filter(Boolean).join(" · ")),
    ),
  );
}

// A value is JSON text; a file in a string reads better with its lines apart.
const inLines = (value) =>
  value?.replace(/\\./g, (escape) => (escape === "\\n" ? "\\n\n" : escape)).replace(/\n"$/, '"');

function inputTable(fields) {
  const row = ([name, value]) =>
    element("tr", element("th", name), element("td.mono", inLines(value)));
  return table("input", null, element("tbody", Object.entries(fields).map(row)));
}

function standingOf(finding, group) {
  if (group.targets.some((name) => finding.targets.includes(name))) return ["bad", "suspect"];
  if (!finding.expected) return ["", ""];
  return group.allowed ? ["good", "as expected"] : ["warn", "not as expected"];
}

function answersTable(finding) {
  const differs = (group) => group.targets.some((name) => finding.differing.includes(name));
  const groups = [...finding.groups].sort((a, b) => differs(b) - differs(a));
  const titles = groups.map((group) => {
    const [tone, words] = standingOf(finding, group);
    return element(`th.${tone}`, group.targets.join(", "), element("small", words));
  });
  const names = new Set(groups.flatMap((group) => Object.keys(group.fields)));
  const rows = [...names].map((name) => {
    const values = groups.map((group) => group.fields[name]);
    const cells = values.map((value) => element("td.mono", value));
    return element(new Set(values).size > 1 ? "tr.differs" : "tr", element("th", name), cells);
  });
  return table("answers", ["", ...titles], element("tbody", rows));
}

function citeBlock(cite) {
  const name = cite.url ? link(cite.url, cite.section) : cite.section;
  return [element("p", name), cite.sentence && element("blockquote", cite.sentence)];
}

function modelBlock(analysis) {
  const score = `${analysis.verdict}, confidence ${analysis.confidence} of 10`;
  return element(
    "div.notice.model",
    element(
      "p.quiet",
      `A model's view (${analysis.model}) of case ${analysis.test_id}, which may be wrong: ${score}`,
    ),
    analysis.title && element("p", element("b", analysis.title)),
    element("p", analysis.comment),
  );
}

function notes(finding) {
  const note = (label) => (text) => element("p.notice", element("b", `${label}: `), text);
  const { change } = finding;
  return [
    finding.ranges?.length ? note("Ranges")(finding.ranges.join("; ")) : null,
    finding.published && note("Already published")(finding.published.join("; ")),
    finding.caveats?.map(note("Note")),
    change?.detail && note("Against the baseline")(change.detail),
    change && change.status !== "new" && note("Accepted because")(change.reason),
    finding.analysis && modelBlock(finding.analysis),
  ];
}

function findingDetail(finding) {
  const unnamed = finding.case_count - finding.test_ids.length;
  const answers =
    finding.expected &&
    element(
      "p",
      `Expected${finding.level && ` (${finding.level})`}: `,
      element("code", finding.expected),
    );
  return [
    element("a.back", attributes({ href: "#findings" }), "← All findings"),
    element("h2", titleOf(finding)),
    element("p", finding.description),
    element(
      "div.badges",
      badge(`score ${finding.score}`, finding.score >= 8 ? "bad" : ""),
      finding.reasons?.map((reason) => badge(reason)),
      changeBadge(finding),
      link(`#${finding.id}`, `#${finding.id}`),
    ),
    notes(finding),
    heading(`Case ${finding.lead}`, inputTable(finding.input)),
    heading("Answers", answers, answersTable(finding)),
    logBlocks(finding),
    heading("Exchange (> sent, < received)", exchangePanes(finding)),
    finding.cites.length > 0 && heading("Specification", finding.cites.map(citeBlock)),
    heading(
      "Run it again",
      element(
        "pre",
        `cornercase replay ${data.folder} ${finding.id} --target ${finding.differing[0]}`,
      ),
    ),
    heading(
      counted(finding.case_count, "case"),
      element("p.mono", finding.test_ids.join(", "), unnamed > 0 && ` and ${figure(unnamed)} more`),
    ),
  ];
}
