// The header, and the view that the address asks for.

const VIEWS = [
  { name: "findings", title: "Findings", filtered: true, render: findingsView },
  { name: "scorecard", title: "Scorecard", render: scorecardView },
  { name: "matrix", title: "Matrix", filtered: true, render: matrixView },
  data.chains.length > 0 && { name: "chains", title: "Chains", render: chainsView },
  data.progress.length > 0 && { name: "progress", title: "Progress", render: searchView },
  { name: "coverage", title: "Coverage", render: coverageView },
  data.limits.length > 0 && { name: "limits", title: "Limits", render: limitsView },
  data.baseline && { name: "baseline", title: "Baseline", render: baselineView },
  { name: "targets", title: "Targets", render: targetsView },
  { name: "terms", title: "Terms", render: termsView },
].filter(Boolean);

const isSearch = "tried" in data.run.counts;
const chosenView = () => VIEWS.find(({ name }) => name === address.place) ?? VIEWS[0];
let shownHref; // of the view with its filters, whichever finding is open

function showTabs(chosen) {
  VIEWS.forEach(({ name }, i) => {
    const tab = byId("tabs").children[i];
    tab.href = hrefTo(name);
    tab.setAttribute("aria-current", name === chosen.name);
  });
}

function show() {
  readAddress();
  const [view, findings] = [chosenView(), matchingFindings(address)];
  const hadFocus = byId("view").contains(document.activeElement);
  showTabs(view);
  showFilters(findings);
  byId("filters").hidden = !view.filtered;
  document.body.classList.toggle("chosen", address.place !== view.name);
  // The list stays as it is while the reader goes from one finding to another.
  if (shownHref !== hrefTo(view.name) || !findings.length)
    byId("view").replaceChildren(element("div", view.render(findings)));
  shownHref = hrefTo(view.name);
  if (byId("detail")) showDetail(findings);
  if (hadFocus && !byId("view").contains(document.activeElement))
    (byId("detail") ?? byId("view")).focus({ preventScroll: true });
  if (history.state) returnToPlace(history.state);
  else if (byId("view").getBoundingClientRect().top < 0) byId("tabs").scrollIntoView();
}

function showFunnel() {
  const { counts } = data.run;
  const stages = [
    [data.coverage.constraint_count || null, "constraints", "rules of the specification"],
    [counts.tried, "mutants", "cases that the search made up"],
    [counts.behaviours, "behaviours", "ways for the targets to answer"],
    [counts.cases_run ?? 0, "cases", isSearch ? "seeds and kept mutants" : "inputs at a rule's edge"],
    [counts.anomalies ?? 0, "anomalies", "cases with unlike or wrong answers"],
    [counts.findings ?? 0, "findings", "anomalies, grouped by cause"],
    [data.high_scores, "worth reporting", "findings that score 8 or more of 10"],
    [data.funnel?.at_threshold, `scored ${data.funnel?.threshold}+ by a model`],
    [data.funnel?.triaged, "after its triage"],
  ].filter(([count]) => count != null);
  const stage = ([count, name, meaning]) =>
    element(
      "li.card",
      element("b", figure(count)),
      " ",
      element("span", name),
      element("small.quiet", meaning),
    );
  byId("funnel").append(...stages.map(stage));
}

function showHeader() {
  const { options, started, status, version } = data.run;
  const suites = [options?.suites].flat().join(", ");
  const day = String(started ?? "").replace(/T(\d\d:\d\d).*Z/, " $1 UTC");
  const about = `${suites} on ${counted(data.targets.length, "target")}`;
  document.title = visible(`CornerCase: ${about}`);
  byId("about").append(visible(`${about} · ${day} · version ${version}`));
  const notices = [
    status !== "complete" &&
      (isSearch
        ? "The search was stopped early."
        : "The run was stopped early, and its findings are unconfirmed."),
    options?.shard_count > 1 && `This is shard ${options.shard} of ${options.shard_count}.`,
    ...data.targets.map(
      ({ name, error, set_aside }) =>
        (error && `The target ${name} was left out; see Targets.`) ||
        (set_aside && `The target ${name} was set aside: ${set_aside}.`),
    ),
    data.left_out.findings > 0 &&
      `This page holds the best ${figure(data.findings.length)} findings; findings.jsonl has all.`,
  ];
  byId("notices").append(...notices.filter(Boolean).map((text) => notice(text)));
  byId("tabs").append(...VIEWS.map(({ title }) => element("a", title)));
  showFunnel();
}

showHeader();
fillFilters();
keepRememberingPlace();
show();
addEventListener("popstate", show);
byId("filters").addEventListener("input", (event) => {
  takeFilters(event);
  show();
});
