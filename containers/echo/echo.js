// The echo application of the http-stream and http2 drivers, for Node.
const hex = (text) => Buffer.from(text, "latin1").toString("hex");

module.exports = function echo(request, response) {
  const parts = [];
  request.on("data", (part) => parts.push(part));
  request.on("end", () => {
    // Over HTTP/2, a request that was reset ends too.
    if (request.aborted) return;
    const body = Buffer.concat(parts);
    // The raw lines of HTTP/2 are its frames' own, with cookies not yet joined.
    const lines =
      request.httpVersionMajor === 2
        ? Object.entries(request.headers).flatMap(([name, value]) => [name, String(value)])
        : request.rawHeaders;
    const fields = lines.map((text, i) => (i % 2 ? "=" : ",") + hex(text));
    const content = Buffer.alloc(request.url === "/content" ? 20000 : 0);
    response.writeHead(200, {
      "Echo-Method": hex(request.method),
      "Echo-Target": hex(request.url ?? ""),
      "Echo-Length": body.length,
      "Echo-Body": body.subarray(0, 1024).toString("hex"),
      "Echo-Fields": fields.join("").slice(1),
      "Content-Length": content.length,
    });
    response.end(content);
  });
};
