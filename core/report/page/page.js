// The header, the filters, and which view the address asks for: #VIEW, or #FINDING-ID.

const SORTS_OF_FINDING = [
  ["All kinds", () => true],
  ["With a suspect", (finding) => finding.targets.length > 0],
  ["Breaks a MUST", (finding) => finding.level === "MUST"],
  ["Not already published", (finding) => !finding.published],
  data.baseline && ["New against the baseline", (finding) => finding.change.status === "new"],
  data.findings.some(({ analysis }) => analysis) && [
    "A bug, says the model",
    (finding) => finding.analysis?.verdict === "bug",
  ],
].filter(Boolean);

const VIEWS = [
  { name: "findings", title: "Findings", filtered: true, render: findingsView },
  { name: "matrix", title: "Matrix", filtered: true, render: matrixView },
  { name: "coverage", title: "Coverage", render: coverageView },
  data.limits.length > 0 && { name: "limits", title: "Limits", render: limitsView },
  data.baseline && { name: "baseline", title: "Baseline", render: baselineView },
  { name: "targets", title: "Targets", render: targetsView },
].filter(Boolean);

const findingsById = new Map(data.findings.map((finding) => [finding.id, finding]));
const chosenFinding = () => findingsById.get(location.hash.slice(1));
const chosenView = () => VIEWS.find(({ name }) => location.hash === `#${name}`) ?? VIEWS[0];
let shownView;

function searchText(finding) {
  const { id, description, section, reasons, test_ids, lead, ranges, input, analysis } = finding;
  const parts = [
    id,
    titleOf(finding),
    description,
    section,
    finding.topic,
    reasons,
    test_ids,
    lead,
    ranges,
    Object.values(input),
    analysis?.comment,
  ];
  return (finding.searchText ??= parts.flat().join("\n").toLowerCase());
}

function matchingFindings() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const target = byId("target").value;
  const least = Number(byId("score").value);
  const [, isOfSort] = SORTS_OF_FINDING[byId("sort-of").selectedIndex];
  return data.findings.filter(
    (finding) =>
      finding.score >= least &&
      (!target || finding.differing.includes(target)) &&
      isOfSort(finding) &&
      words.every((word) => searchText(finding).includes(word)),
  );
}

function findingsView(findings) {
  if (!findings.length && !chosenFinding()) {
    return element(
      "p.card",
      data.findings.length ? "No finding matches." : "This run has no findings.",
    );
  }
  const rows = element("div");
  const more = fillGradually(
    rows,
    findings,
    findingRow,
    Math.max(ROWS_AT_A_TIME, findings.indexOf(chosenFinding()) + 10),
  );
  return element(
    "div.panes",
    element("div.card", attributes({ id: "list" }), rows, more),
    element("article.card", attributes({ id: "detail" })),
  );
}

function showDetail() {
  const list = byId("list");
  document.body.classList.toggle("chosen", Boolean(chosenFinding()));
  const finding = list && (chosenFinding() ?? matchingFindings()[0]);
  if (!finding) return;
  byId("detail").replaceChildren(element("div", findingDetail(finding)));
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = list.querySelector(`[data-id="${finding.id}"]`);
  row?.setAttribute("aria-current", "true");
  if (row && (row.offsetTop < list.scrollTop || row.offsetTop > list.scrollTop + list.clientHeight))
    list.scrollTop = row.offsetTop;
  if (byId("detail").getBoundingClientRect().top < 0) byId("detail").scrollIntoView();
}

function showView() {
  shownView = chosenView();
  const findings = matchingFindings();
  const tab = (view) =>
    element(
      "a",
      attributes({ href: `#${view.name}`, ...(view === shownView && { "aria-current": "page" }) }),
      view.title,
    );
  byId("tabs").replaceChildren(...VIEWS.map(tab));
  byId("filters").hidden = !shownView.filtered;
  byId("matches").textContent =
    `${figure(findings.length)} of ${counted(data.findings.length, "finding")}`;
  byId("view").replaceChildren(element("div", shownView.render(findings)));
  showDetail();
}

function showFunnel() {
  const { counts } = data.run;
  const stages = [
    [Object.keys(data.coverage.constraints).length || null, "constraints"],
    [counts.cases_run ?? 0, "cases"],
    [counts.anomalies ?? 0, "anomalies"],
    [counts.findings ?? 0, "findings"],
    [data.high_scores, "scored 8 or more"],
    [data.funnel?.at_threshold, `scored ${data.funnel?.threshold}+ by a model`],
    [data.funnel?.triaged, "after its triage"],
  ].filter(([count]) => count != null);
  const most = Math.max(1, ...stages.map(([count]) => count));
  const bar = (count) => element("i", attributes({ style: `width: ${(100 * count) / most}%` }));
  byId("funnel").append(
    ...stages.map(([count, name]) =>
      element("li.card", element("b", figure(count)), element("span.quiet", name), bar(count)),
    ),
  );
}

function showHeader() {
  const { options, targets, counts, started, status, version } = data.run;
  const suites = [options.suites].flat().join(", ");
  byId("about").append(
    visible(
      `${suites} on ${counted(targets.length, "target")} · ${started ?? ""} · version ${version}`,
    ),
  );
  const notices = [
    status !== "complete" && "The run was stopped early, and its findings are unconfirmed.",
    options.shard_count > 1 && `This is shard ${options.shard} of ${options.shard_count}.`,
    ...targets.map(({ name, error }) => error && `The target ${name} was left out; see Targets.`),
    counts.findings > data.findings.length &&
      `This page holds the best ${figure(data.findings.length)} findings; findings.jsonl has all.`,
  ];
  byId("notices").append(...notices.filter(Boolean).map((text) => element("p.notice", text)));
  showFunnel();
}

function fillFilters() {
  const option = (value, text) => element("option", attributes({ value }), text);
  byId("target").append(
    option("", "All targets"),
    ...data.run.targets.map(({ name }) => option(name, name)),
  );
  byId("score").append(
    option(0, "Any score"),
    ...[3, 5, 8].map((least) => option(least, `Score ${least} or more`)),
  );
  byId("sort-of").append(...SORTS_OF_FINDING.map(([title]) => element("option", title)));
}

showHeader();
fillFilters();
showView();
byId("filters").addEventListener("input", showView);
addEventListener("hashchange", () =>
  chosenView() === shownView && byId("list") ? showDetail() : showView(),
);
