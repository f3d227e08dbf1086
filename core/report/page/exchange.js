// The recorded exchanges, side by side.

const DUMP_WIDTH = 16;

function readExchanges() {
  try {
    const lines = JSON.parse(byId("exchanges").textContent);
    return new Map(lines.map((line) => [`${line.target} ${line.test_id}`, line]));
  } catch {
    // The file was copied in unparsed, and the rest of the page can do without it.
    return new Map();
  }
}
const exchanges = readExchanges();

// A string with a character for each byte.
function octetsOf(bytes) {
  const octets =
    bytes.hex?.match(/../g).map((pair) => parseInt(pair, 16)) ?? new TextEncoder().encode(bytes);
  return Array.from(octets, (octet) => String.fromCharCode(octet)).join("");
}

const hexOf = (octet) => octet.charCodeAt(0).toString(16).padStart(2, "0");

function textLines(octets) {
  const named = { "\r": "\\r", "\n": "\\n", "\t": "\\t", "\\": "\\\\" };
  const escaped = (line) =>
    line.replace(/[^ -~]|\\/g, (octet) => named[octet] ?? `\\x${hexOf(octet)}`);
  return (octets.match(/[^\n]*\n|[^\n]+/g) ?? []).map(escaped);
}

function dumpLines(octets) {
  const rows = octets.match(new RegExp(`[^]{1,${DUMP_WIDTH}}`, "g"));
  return rows.map(
    (row) =>
      `${[...row]
        .map(hexOf)
        .join("")
        .replace(/..../g, "$& ")
        .padEnd(2.5 * DUMP_WIDTH)} ${row.replace(/[^ -~]/g, ".")}`,
  );
}

function entryLines(entry, numbered) {
  const sign = { sent: ">", received: "<" }[entry.event] ?? "*";
  const details = [entry.event, entry.text, entry.transport, entry.address, entry.port];
  const octets = entry.bytes ? octetsOf(entry.bytes) : "";
  // A few odd bytes are what a case is often about, and read best among their text.
  const isText = octets.replace(/[ -~\t-\r]/g, "").length * 5 <= octets.length;
  const lines = [
    sign === "*"
      ? [`${details.filter(Boolean).join(" ")}  (${(entry.at_us / 1000).toFixed(1)} ms)`]
      : [],
    isText ? textLines(octets) : dumpLines(octets),
    entry.cut ? ["(the rest is not recorded)"] : [],
  ].flat();
  const mark = `${numbered ? `${entry.channel ?? " "} ` : ""}${sign}`;
  return element(
    `span.${sign === ">" ? "sent" : ""}.${isText && octets ? "" : "unbroken"}`,
    lines.map((line) => `${mark} ${line}\n`).join(""),
  );
}

function exchangePane(finding, names, first) {
  const choice = element(
    "select",
    attributes({ "aria-label": "Whose exchange" }),
    names.map((name) => element("option", name)),
  );
  const text = element("pre");
  choice.onchange = () => {
    const { transcript } = exchanges.get(`${choice.value} ${finding.lead}`);
    const numbered = transcript.some(({ channel }) => channel > 0);
    text.replaceChildren(...transcript.map((entry) => entryLines(entry, numbered)));
  };
  choice.value = first;
  choice.onchange();
  return element("div", choice, text);
}

function exchangePanes(finding) {
  const all = finding.groups.flatMap((group) => group.targets);
  const names = all.filter((name) => exchanges.get(`${name} ${finding.lead}`)?.transcript?.length);
  if (!names.length)
    return element("p.quiet", "This page holds no exchange for the case; replay shows it.");
  const differs = (name) => finding.differing.includes(name);
  const pair = [names.find(differs), names.find((name) => !differs(name))].filter(Boolean);
  return element(
    "div.exchanges",
    pair.map((name) => exchangePane(finding, names, name)),
  );
}

// What the targets said as they crashed or refused the set-up.
function logBlocks(finding) {
  return finding.differing.map((name) => {
    const log = exchanges.get(`${name} ${finding.lead}`)?.log;
    return log && heading(`The log of ${name}`, element("pre.log", log));
  });
}
