const echo = require("./echo.js");

// The default would close an idle connection while a busy host is still on its case.
require("http")
  .createServer({ keepAliveTimeout: 60000 }, echo)
  .on("connect", (request, socket) => {
    socket.on("error", () => {}).resume();
    socket.end("HTTP/1.1 501 Not Implemented\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
  })
  .listen(Number(process.argv[2]), "127.0.0.1");
